"""Word's DOCX, with its headers, footers, notes and text boxes, and tracked changes accepted."""

import re
from collections.abc import Iterator
from zipfile import ZipFile

from doctriage_shared.content import Content
from doctriage_workers.readers.grid import stacked_grid
from doctriage_workers.readers.xml import Element, name_of, parse

BODY = re.compile(r"word/document\d*\.xml")

_PARTS = (
    re.compile(r"word/header\d*\.xml"),
    BODY,
    re.compile(r"word/(?:footnotes|endnotes|footer\d*)\.xml"),
)
# A Fallback repeats a text box for older programs, and the properties hold tabs that are no text.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")
_MAX_SPAN = 63


def read(archive: ZipFile) -> Content:
    names = [name for part in _PARTS for name in sorted(archive.namelist()) if part.fullmatch(name)]
    texts = ("\n".join(_blocks(parse(archive.read(name)))).strip("\n") for name in names)
    # The first page, even pages and each section often have copies of one header.
    return Content("\n\n".join(dict.fromkeys(filter(None, texts))))


def _blocks(parent: Element) -> Iterator[str]:
    for block in _within(parent, "p", "tbl"):
        if name_of(block) == "tbl":
            yield from _table(block)
        else:
            bullet = "- " if _setting(block, "pPr/numPr/numId") not in (None, "0") else ""
            yield from (bullet + "".join(_runs(block))).rstrip().split("\n")


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through wrappers such as content controls."""
    for child in parent:
        name = name_of(child)
        if name in names:
            yield child
        elif name not in _UNSEEN and (
            name != "r" or _setting(child, "rPr/vanish") in (None, *_OFF)
        ):
            yield from _within(child, *names)


def _runs(paragraph: Element) -> Iterator[str]:
    for part in _within(paragraph, "t", "txbxContent", *_CHARACTERS):
        name = name_of(part)
        if name == "txbxContent":
            yield "\n".join([*_blocks(part), ""])
        else:
            yield _CHARACTERS.get(name) or part.text or ""


def _table(table: Element) -> list[str]:
    if table.find(".//{*}tbl") is not None:
        # A table that holds tables only arranges the page.
        return [line for cell in _within(table, "tc") for line in _blocks(cell)]
    rows = (row for row in _within(table, "tr") if _setting(row, "trPr/del") is None)
    return stacked_grid(map(_cells, rows))


def _cells(row: Element) -> list[list[str]]:
    cells: list[list[str]] = [[]] * _count(row, "trPr/gridBefore")
    for cell in _within(row, "tc"):
        cells.append([line for line in _blocks(cell) if line])
        cells += [[]] * (_count(cell, "tcPr/gridSpan") - 1)
    return cells


def _count(element: Element, path: str) -> int:
    return min(int(_setting(element, path) or 0), _MAX_SPAN)


def _setting(element: Element, path: str) -> str | None:
    """The `val` of the property at this path: "" if it has none, and None if it is absent."""
    found = element.find("/".join("{*}" + step for step in path.split("/")))
    if found is None:
        return None
    return next((str(value) for name, value in found.items() if str(name).endswith("}val")), "")
