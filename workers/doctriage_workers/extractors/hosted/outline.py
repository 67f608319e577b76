"""A long text's lines, told apart into rows and the headings that give them their meaning."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

MAX_LINE_CHARS = 1_000
MAX_HEADING_CHARS = 240
TOP_LINES = 15
RECENT_HEADINGS = 12
LOOK_BACK_LINES = 5_000

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_WORD = re.compile(r"[^\s|;]+")
_DIGITS = re.compile(r"\d+")
_BREAKS = (re.compile(r".*(?:[.!?]\s|[。！？])", re.DOTALL), re.compile(r".*\s", re.DOTALL))


class Entry(NamedTuple):
    """A line, or a piece of a very long one. `cells` counts its columns, or else its words."""

    start: int
    end: int
    cells: int
    role: Literal["blank", "row", "columns", "heading", "prose"]


class Outline:
    """The entries cover the text exactly. A row is about as wide as most lines with figures."""

    def __init__(self, text: str) -> None:
        self.text = text
        spans = list(_spans(text))
        lines = [text[start:end] for start, end in spans]
        figures = [bool(_DIGITS.search(line)) for line in lines]
        widths, in_columns = _widths(lines, figures)
        common = Counter(n for n, has in zip(widths, figures, strict=True) if has and n > 1)
        usual = common.most_common(1)[0][0] if common else 0
        self.entries: list[Entry] = []
        for number, (span, width) in enumerate(zip(spans, widths, strict=True)):
            entry = Entry(*span, width, "heading" if width else "blank")
            if width > 1 and 3 * width > 2 * usual:
                # Without figures, only the first of a run of like lines names the columns.
                follows = in_columns and number > 0 and widths[number - 1] == width
                is_row = figures[number] or (follows and not figures[number - 1])
                entry = entry._replace(role="row" if is_row else "columns")
            if entry.role != "row" and len(" ".join(lines[number].split())) > MAX_HEADING_CHARS:
                entry = entry._replace(role="prose")
            self.entries.append(entry)

    def headings_before(self, first: int) -> str:
        """The document's top lines, and the latest heading of each sort, in their own order."""
        chosen = {*self._top(first), *self._recent(first)}
        return "\n".join(dict.fromkeys(map(self._line, sorted(chosen))))

    def _top(self, first: int) -> list[int]:
        top = [n for n in range(min(first, 4 * TOP_LINES)) if self.entries[n].cells]
        return [n for n in top[:TOP_LINES] if self.entries[n].role in ("heading", "columns")]

    def _recent(self, first: int) -> Iterator[int]:
        """A heading such as "Unit 12" supersedes "Unit 7"."""
        seen: set[tuple[str, int]] = set()
        has_columns = False
        for number in range(first - 1, max(first - LOOK_BACK_LINES, 0) - 1, -1):
            entry = self.entries[number]
            if entry.role == "columns" and not has_columns:
                has_columns = True
                yield number
            elif entry.role in ("heading", "columns") and len(seen) < RECENT_HEADINGS:
                words = _DIGITS.sub("0", self._line(number)).split()
                if (sort := (words[0], min(len(words), 3))) not in seen:
                    seen.add(sort)
                    yield number

    def _line(self, number: int) -> str:
        entry = self.entries[number]
        return self.text[entry.start : entry.end].rstrip()


def _widths(lines: list[str], figures: list[bool]) -> tuple[list[int], bool]:
    """Each line's cells, or its words in a text that shows no column gaps."""
    cells = [len(_CELL.findall(line)) for line in lines]
    gapped = sum(has and count > 1 for count, has in zip(cells, figures, strict=True))
    if 3 * gapped >= sum(figures):
        return cells, True
    return [len(_WORD.findall(line)) for line in lines], False


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(text):
        start, end = line.span()
        while end - start > MAX_LINE_CHARS:
            earliest, latest = start + MAX_LINE_CHARS // 4, start + MAX_LINE_CHARS
            breaks = (pattern.match(text, earliest, latest) for pattern in _BREAKS)
            cut = next((found.end() for found in breaks if found), latest)
            yield start, cut
            start = cut
        yield start, end
