"""What an XLSX holds beside its values: number formats, text boxes, headers and footers."""

import html
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from zipfile import ZipFile

from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.number_formats import NumberFormat, parse_format
from doctriage_workers.readers.xml import Element, parse

BOOK = "xl/workbook.xml"

_STYLES = "xl/styles.xml"
_BUILT_IN = {"9": "0%", "10": "0.00%"} | dict.fromkeys(
    ("2", "4", "7", "8", "39", "40", "43", "44"), "0.00"
)
# A sheet can be hundreds of megabytes, so it is searched, not parsed.
_FORMULA = re.compile(
    rb'<c r="(\w+)"([^<>]*)><f(?:[^<>]*/>|[^<>]*>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>'
)
_STYLED = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"(?: t="n")? s="(\d+)"(?: t="n")?>')
_MARGIN = re.compile(rb"<odd(Header|Footer)[^<>]*>([^<]*)<")
_MARGIN_CODE = re.compile(r'&(?:(?P<section>[LCR])|(?P<ampersand>&)|"[^"]*"|K[\w+-]{6}|\d+|\w)')


class Dressing(NamedTuple):
    """A sheet's `formats` by row and column, and the lines `above` and `below` its cells."""

    formats: dict[int, dict[int, NumberFormat]]
    above: list[str]
    below: list[str]


class Xlsx:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = set(archive.namelist())
        book, targets = parse(archive.read(BOOK)), self._targets(BOOK)
        self._sheets = {
            sheet.get("name"): targets.get(str(id))
            for sheet in book.iter("{*}sheet")
            for key, id in sheet.items()
            if str(key).endswith("}id")
        }
        recalculated = (each.get("fullCalcOnLoad") for each in book.iter("{*}calcPr"))
        self._was_never_opened = any(flag in ("1", "true") for flag in recalculated)
        self._formats = dict(self._styles()) if _STYLES in self._names else {}

    def dressing(self, name: str) -> Dressing:
        path = self._sheets.get(name)
        if path is None:
            return Dressing({}, [], [])
        sheet = self._archive.read(path)
        self._check_calculated(sheet)
        margins = dict(_MARGIN.findall(sheet, max(sheet.rfind(b"</sheetData>"), 0)))
        above, below = (_margin_lines(margins.get(side, b"")) for side in (b"Header", b"Footer"))
        return Dressing(self._formatted(sheet), above + list(self._boxes(path)), below)

    def _targets(self, path: str) -> dict[str, str]:
        """The parts that a part refers to, by their ids."""
        folder, name = posixpath.split(path)
        if (relations := f"{folder}/_rels/{name}.rels") not in self._names:
            return {}
        paths = {
            each.get("Id", ""): posixpath.join(folder, each.get("Target", ""))
            for each in parse(self._archive.read(relations))
        }
        named = {id: posixpath.normpath(path).lstrip("/") for id, path in paths.items()}
        return {id: path for id, path in named.items() if path in self._names}

    def _styles(self) -> Iterator[tuple[bytes, NumberFormat]]:
        root = parse(self._archive.read(_STYLES))
        own = root.iterfind("{*}numFmts/{*}numFmt")
        codes = _BUILT_IN | {each.get("numFmtId", ""): each.get("formatCode", "") for each in own}
        formats = {id: parse_format(code) for id, code in codes.items()}
        for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            if format := formats.get(style.get("numFmtId", "")):
                yield b"%d" % number, format

    def _formatted(self, sheet: bytes) -> dict[int, dict[int, NumberFormat]]:
        found: dict[int, dict[int, NumberFormat]] = {}
        for letters, row, style in _STYLED.findall(sheet) if self._formats else ():
            if format := self._formats.get(style):
                found.setdefault(int(row) - 1, {})[_column(letters)] = format
        return found

    def _check_calculated(self, sheet: bytes) -> None:
        """Programs write formulas without their results, or with 0 for every one."""
        formulas = _FORMULA.findall(sheet) if b"</f>" in sheet else []
        # A formula whose result is the empty string has t="str".
        cells = [cell for cell, kind, result in formulas if not result and b't="str"' not in kind]
        if self._was_never_opened and all(result == b"0" for _, _, result in formulas):
            cells = [cell for cell, _, _ in formulas]
        if cells:
            raise Unreadable(
                f"the formula in cell {cells[0].decode()} has no saved result: "
                "open the file in a spreadsheet program and save it"
            )

    def _boxes(self, path: str) -> Iterator[str]:
        for target in self._targets(path).values():
            if re.fullmatch(r"xl/drawings/[^/]*\.xml", target):
                paragraphs = parse(self._archive.read(target)).iterfind(".//{*}txBody/{*}p")
                yield from filter(None, map(_paragraph, paragraphs))


def _paragraph(paragraph: Element) -> str:
    return "".join(part.text or " " for part in paragraph.iter("{*}t", "{*}br")).strip()


def _margin_lines(written: bytes) -> list[str]:
    """Its left, middle and right parts, without the codes for fonts and page numbers."""
    text = _MARGIN_CODE.sub(
        lambda code: "\n" if code["section"] else code["ampersand"] or "",
        html.unescape(written.decode(errors="replace")),
    )
    return [line.strip() for line in text.splitlines() if line.strip()]


@cache
def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1])) - 1
