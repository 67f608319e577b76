"""Word's DOCX, with its headers, footers, notes and text boxes, and tracked changes accepted."""

import math
import re
from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.grid import stacked_grid
from doctriage_workers.readers.xml import Element, parse

BODY = re.compile(r"word/document\d*\.xml")

_PARTS = (
    re.compile(r"word/header\d*\.xml"),
    BODY,
    re.compile(r"word/(?:footnotes|endnotes|footer\d*)\.xml"),
)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# By their codes in Wingdings, and the minus in Symbol.
_SYMBOLS = {
    "F0FE": "☒",
    "F0FD": "☒",
    "F078": "☒",
    "F0FC": "✓",
    "F0A8": "☐",
    "F06F": "☐",
    "F02D": "-",
}
_TEXT = "{*}t"
_OFF = ("0", "false", "off")
_MAX_SPAN = 63
_FEW_WORDS = 50
# 15% of a page, in Word's unit of 914,400 to the inch.
_LARGE_PICTURE = 0.15 * 8.3 * 11.7 * 914_400**2


def read(archive: ZipFile) -> Content:
    names = [name for part in _PARTS for name in sorted(archive.namelist()) if part.fullmatch(name)]
    texts = (_text(parse(archive.read(name)), bool(BODY.fullmatch(name))) for name in names)
    # The first page, even pages and each section often have copies of one header.
    return Content("\n\n".join(dict.fromkeys(filter(None, texts))))


def _text(root: Element, is_body: bool) -> str:
    if root.find(".//{*}altChunk") is not None:
        raise Unreadable("the DOCX holds a part that only Word converts: open it and save it again")
    _drop_unseen(root)
    _spell_out(root)
    _part_raised(root)
    _lift_boxes(root)
    text = "\n".join(_blocks(root)).strip("\n")
    if is_body and len(text.split(maxsplit=_FEW_WORDS)) < _FEW_WORDS and _has_large_picture(root):
        raise Unreadable("the DOCX is mostly a picture, which is not read: save it as PDF")
    return text


def _drop_unseen(root: Element) -> None:
    marks = {"vanish": "r", "del": "tr", "showingPlcHdr": "sdt"}
    for name, owner in marks.items():
        for element in list(_marked(root, name, owner)):
            element.tag = "unseen"
    # A Fallback repeats a text box for older programs, and `tabs` holds tabs that are no text.
    names = ("del", "moveFrom", "Fallback", "tabs", "unseen", "rPrChange", "pPrChange")
    etree.strip_elements(root, *("{*}" + name for name in names))


def _marked(root: Element, name: str, owner: str) -> Iterator[Element]:
    """The elements of the owner's name in whose properties this one is switched on."""
    for mark in root.iter("{*}" + name):
        element = _up(_up(mark))
        if element.tag.endswith("}" + owner) and _value(mark) not in _OFF:
            yield element


def _spell_out(root: Element) -> None:
    """Makes text of all that is shown without being text."""
    for name, character in _CHARACTERS.items():
        for element in list(root.iter("{*}" + name)):
            _write(element, character)
    for symbol in list(root.iter("{*}sym")):
        _write(symbol, _SYMBOLS.get(_value(symbol, "char").upper(), " "))
    for box in list(root.iter("{*}checkBox")):
        states = [*box.iter("{*}checked"), *box.iter("{*}default")]
        _write(box, "☒ " if states and _value(states[0]) not in _OFF else "☐ ")
    for choice in list(root.iter("{*}ddList")):
        chosen = next((int(_value(result) or 0) for result in choice.iter("{*}result")), 0)
        _write(choice, "".join(map(_value, choice.findall("{*}listEntry")[chosen : chosen + 1])))
    for number in list(root.iter("{*}numId")):
        _write(number, "" if _value(number) == "0" else "- ")
    for run in (*_marked(root, "strike", "r"), *_marked(root, "dstrike", "r")):
        for text in run.iter(_TEXT):
            text.text = f" ~~{text.text}~~ " if (text.text or "").strip() else text.text


def _part_raised(root: Element) -> None:
    """Raised cents, or the number of a footnote, are no further digits of a figure."""
    for run in _marked(root, "vertAlign", "r"):
        first, before = run.find(_TEXT), next(run.itersiblings("{*}r", preceding=True), None)
        if first is not None and before is not None:
            is_raised = _value(next(run.iter("{*}vertAlign"))) == "superscript"
            if is_raised and re.fullmatch(r"\d\d", _inline(before)[-1:] + _inline(run)[:1]):
                first.text = f" {first.text}"


def _lift_boxes(root: Element) -> None:
    """A text box's paragraphs go before the paragraph that it hangs on."""
    for box in list(root.iter("{*}txbxContent")):
        for anchor in box.iterancestors("{*}p"):
            anchor.addprevious(box)
            break


def _blocks(parent: Element) -> list[str]:
    """The lines of its paragraphs and tables, through wrappers such as content controls."""
    lines: list[str] = []
    for block in parent:
        tag = block.tag
        if tag.endswith("}p"):
            lines += _inline(block).rstrip().split("\n")
        elif tag.endswith("}tbl"):
            lines += stacked_grid(map(_cells, _within(block, "}tr")))
        elif not tag.endswith("Pr"):
            lines += _blocks(block)
    return lines


def _inline(element: Element) -> str:
    return "".join([text.text or "" for text in element.iter(_TEXT)])


def _within(parent: Element, ending: str) -> Iterator[Element]:
    for child in parent:
        if child.tag.endswith(ending):
            yield child
        else:
            yield from _within(child, ending)


def _cells(row: Element) -> list[list[str]]:
    is_even = next(row.iter("{*}gridSpan", "{*}gridBefore"), None) is None
    cells: list[list[str]] = [] if is_even else [[]] * _count(row, "{*}trPr/{*}gridBefore")
    for cell in _within(row, "}tc"):
        cells.append(list(filter(None, _blocks(cell))))
        if not is_even:
            cells += [[]] * (_count(cell, "{*}tcPr/{*}gridSpan") - 1)
    return cells


def _count(element: Element, path: str) -> int:
    found = element.find(path)
    return 0 if found is None else min(int(_value(found) or 0), _MAX_SPAN)


def _has_large_picture(root: Element) -> bool:
    """Among the text, unlike a letterhead, which floats behind it."""
    extents = root.iterfind(".//{*}inline/{*}extent")
    sizes = (math.prod(int(each.get(side, 0)) for side in ("cx", "cy")) for each in extents)
    return any(size > _LARGE_PICTURE for size in sizes)


def _write(element: Element, text: str) -> None:
    element.tag, element.text = "t", text


def _up(element: Element) -> Element:
    parent = element.getparent()
    return element if parent is None else parent


def _value(element: Element, name: str = "val") -> str:
    return next((str(text) for key, text in element.items() if str(key).endswith("}" + name)), "")
