"""A document that is an outline of `name: value` lines, as XML is once read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from doctriage_shared.content import Content

_LINE = re.compile(r"( *)([^\s:|]{1,80}):(?: (.*))?")
_BEGINS = re.compile(r"[^\s:|]{1,80}:\n [^\s:|]{1,80}:")


@dataclass(slots=True, eq=False)
class Element:
    """`path` has the names from the root down to its own. One that `has_grid` lists records."""

    path: tuple[str, ...]
    value: str
    line: int
    children: list["Element"] = field(default_factory=list)
    has_grid: bool = False

    def descendants(self) -> Iterator["Element"]:
        waiting = self.children[::-1]
        while waiting:
            yield (element := waiting.pop())
            waiting += reversed(element.children)


def outline_of(content: Content) -> list[Element]:
    """Every element in reading order, or none if the document is no outline."""
    if content.boxes or not _BEGINS.match(content.text):
        return []
    elements: list[Element] = []
    open_ones: list[Element] = []
    for line in content.lines:
        if line.text.startswith("|"):
            elements[-1].has_grid = True
        elif found := _LINE.fullmatch(line.text):
            del open_ones[len(found[1]) :]
            above = open_ones[-1].path if open_ones else ()
            elements.append(Element((*above, found[2]), found[3] or "", line.number))
            for parent in open_ones[-1:]:
                parent.children.append(elements[-1])
            open_ones.append(elements[-1])
        elif line.text:
            return []
    return elements
