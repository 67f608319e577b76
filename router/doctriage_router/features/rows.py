"""Lines as rows of cells, each cell with its kind and its place across the page."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

from msgspec import Struct

from doctriage_router.features.vocabulary import CURRENCIES, TAX, TOTAL
from doctriage_shared.content import Content, Line

Kind: TypeAlias = Literal["date", "amount", "number", "code", "mark", "text"]
Form: TypeAlias = Literal["values", "words", "pair", "total", "text"]

FIGURES = frozenset({"amount", "number"})
VALUES = FIGURES | {"date", "code"}

_GRID_COLUMN = 100.0
_LONGEST_VALUE = 40
_LONGEST_LABEL = 50

_MONEY = rf"(?:[$€£¥₽₹₴]|{CURRENCIES.replace(' ', '|')}|RM|Rs\.?)"
_UNIT = r"(?: ?(?:[%$€£¥₽₹₴°]|[^\W\d_]{1,5}(?:/[^\W\d_]{1,3})?[.²³]?))?"
_MONTH = r"[^\W\d_]{3,10}\.?"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[APap][Mm])?"
DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?"
    rf"|\d\d?\.?[ -](?:de )?{_MONTH}[ -](?:de )?(?:19|20)\d\d|\d\d?-{_MONTH}-\d\d"
    rf"|{_MONTH} \d\d?, \d{{4}}"
)
_KIND = re.compile(
    rf"(?P<date>(?:{DATE})(?:[ T]{_TIME})?|{_TIME}|\d\d/\d\d)"
    rf"|(?P<amount>[-−+(]?(?:{_MONEY} ?-?\d[\d.,' \xa0\u202f]*"
    rf"|\d[\d.,' \xa0\u202f]*[.,]\d\d?{_UNIT})[-)]?)"
    rf"|(?P<number>[-−+(<>]?(?:\d{{1,3}}(?:[.,' \xa0\u202f]\d{{3}})+|\d+(?:[.,]\d+)?)\.?{_UNIT}\)?)"
    r"|(?P<code>(?=\S*\d)[\w#][\w./#*-]*)"
    r"|(?P<mark>[\W_]+)"
)
_RULE = re.compile(r"[-=_+|:*~.─-╿\s]*")
_PAIR = re.compile(r"[-*•\s]{0,40}([^\W\d_][^:：|\t]{0,48}?)[ *]{0,3}(?::(?![^\s*])|：)")
_ORNAMENT = re.compile(r"\*\*|^#{1,6} ")
_BAR = re.compile(r"(?<!\\)\|")
_DIGIT = re.compile(r"\d")


class Cell(Struct, gc=False):
    text: str
    kind: Kind
    left: float
    right: float


@dataclass(slots=True, eq=False)
class Row:
    """A line that says something. `apart` is whether a blank line or a rule comes before it.

    Its `form` is cells with `values` among them, cells of `words` only, a labelled `pair`, a
    `total`, or one run of `text`.
    """

    number: int
    page: int
    text: str
    cells: list[Cell]
    form: Form
    label: str | None
    grid: bool
    apart: bool


def rows_of(content: Content) -> list[Row]:
    rows = []
    apart = True
    for line in content.lines:
        text = line.text.strip()
        grid = text.startswith("|") and text.count("|") > 1
        cells = [] if _RULE.fullmatch(text) else _grid_cells(text) if grid else _spaced_cells(line)
        if cells:
            label = _label(cells)
            form = _form(cells, label)
            rows.append(Row(line.number, line.page, text, cells, form, label, grid, apart))
        apart = not cells
    return rows


def kind_of(text: str) -> Kind:
    found = _KIND.fullmatch(text) if len(text) <= _LONGEST_VALUE else None
    return cast(Kind, found.lastgroup) if found else "text"


def _cell(text: str, left: float, right: float) -> Cell:
    if "*" in text or "#" in text:
        text = _ORNAMENT.sub("", text) or text
    return Cell(text, kind_of(text), left, right)


def _grid_cells(text: str) -> list[Cell]:
    return [
        _cell(written, index * _GRID_COLUMN, (index + 0.5) * _GRID_COLUMN)
        for index, part in enumerate(_BAR.split(text)[1:])
        if (written := part.strip())
    ]


def _spaced_cells(line: Line) -> list[Cell]:
    return [_cell(piece.text, piece.left, piece.right) for piece in line.segments]


def _label(cells: list[Cell]) -> str | None:
    """The label of a line such as "Date: 1 May". A row of figures has none, colon or not."""
    first = cells[0].text
    if ":" not in first and "：" not in first:
        return None
    if sum(cell.kind in VALUES for cell in cells) > sum(":" in cell.text for cell in cells):
        return None
    found = _PAIR.match(first)
    return found[1] if found else None


def _form(cells: list[Cell], label: str | None) -> Form:
    first, last = cells[0].text, cells[-1].text
    names_total = len(first) <= _LONGEST_LABEL and (
        TOTAL.search(first) or (len(cells) <= 3 and TAX.search(first))
    )
    if names_total and (_DIGIT.search(last) or _DIGIT.search(first)):
        return "total"
    if label:
        return "pair"
    if len(cells) == 1:
        return "text"
    return "values" if any(cell.kind in VALUES for cell in cells) else "words"
