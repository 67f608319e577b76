"""Lines as rows of cells, each cell with its kind and its place across the page."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

from msgspec import Struct

from doctriage_router.features.vocabulary import CURRENCIES, TAX, TOTAL
from doctriage_shared.content import CHAR_WIDTH, Content, Line

Kind: TypeAlias = Literal["date", "amount", "number", "product", "code", "mark", "text"]
Form: TypeAlias = Literal["values", "words", "pair", "total", "text"]

FIGURES = frozenset({"amount", "number", "product"})
VALUES = FIGURES | {"date", "code"}

_GRID_COLUMN = 100.0
_LONGEST_VALUE = 40
_LONGEST_LABEL = 50
_LONGEST_PAIR = 200

_WHOLE = r"(?:\d{1,3}(?:[.,' \xa0\u202f]\d{3})+|\d+)"
_MONEY = rf"(?:[A-Z]{{0,2}}[$€£¥₽₹₴]|{CURRENCIES.replace(' ', '|')}|RM|Rs\.?)"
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
    rf"|(?P<amount>[-−+(]?(?:{_MONEY} ?-?{_WHOLE}(?:[.,]\d+)?|{_WHOLE}[.,]\d\d?{_UNIT})[-)]?)"
    rf"|(?P<number>[-−+(<>]?{_WHOLE}(?:[.,]\d+)?\.?{_UNIT}\)?)"
    rf"|(?P<product>[\d.,]+{_UNIT} ?[x×@*à] ?{_MONEY}? ?{_WHOLE}[.,]\d\d{_UNIT})"
    r"|(?P<code>(?=\S*\d)[\w#][\w./#*-]*)"
    r"|(?P<mark>[\W_]+)"
)
# The commonest cells, which `_KIND` reaches only after every form of date.
_PLAIN = re.compile(r"(?P<amount>\d+[.,]\d\d)|(?P<number>\d+)")
_RULE = re.compile(r"[-=_+|:*~.─-╿\s]*")
_PAIR = re.compile(r"[-*•\s]{0,40}([^\W\d_][^:：|\t]{0,48}?)[ *]{0,3}(?::(?![^\s*])|：)")
_ORNAMENT = re.compile(r"\*\*|^#{1,6} ")
_BAR = re.compile(r"(?<!\\)\|")
_YEAR = re.compile(r"(?:19|20)\d\d")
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
        if _RULE.fullmatch(text):
            apart = True
            continue
        parts = _delimited(line.text)
        grid = bool(parts)
        cells = _grid_cells(parts) if grid else _spaced_cells(line, text)
        if cells:
            label = _label(cells)
            form = _form(cells, label)
            rows.append(Row(line.number, line.page, text, cells, form, label, grid, apart))
        apart = not cells
    return rows


def value_of(row: Row) -> str:
    """What follows the label of a pair."""
    value = row.cells[0].text.replace("：", ":").partition(":")[2].strip(" *")
    return value or "".join(cell.text.lstrip(": ") for cell in row.cells[1:2])


def kind_of(text: str) -> Kind:
    if text.isalpha():
        return "text"
    if len(text) > _LONGEST_VALUE:
        return "text"
    found = _PLAIN.fullmatch(text) or _KIND.fullmatch(text)
    return cast(Kind, found.lastgroup) if found else "text"


def _cell(text: str, left: float, right: float) -> Cell:
    if "*" in text or "#" in text:
        text = _ORNAMENT.sub("", text) or text
    return Cell(text, kind_of(text), left, right)


def _delimited(text: str) -> list[str]:
    """The parts of a line whose cells stand between bars, tabs or bare semicolons."""
    if "|" in text and text.count("|") > 1:
        return _BAR.split(text.strip().removeprefix("|").removesuffix("|"))
    if "\t" in text and text.strip().count("\t") > 1:
        return text.split("\t")
    if ";" in text and text.count(";") > 1 and "; " not in text and "  " not in text:
        return text.split(";")
    return []


def _grid_cells(parts: list[str]) -> list[Cell]:
    cells: list[Cell] = []
    # Where cells are padded, two bars with nothing between them widen the cell before.
    padded = parts[0].startswith(" ")
    for index, part in enumerate(parts):
        right = (index + 0.5) * _GRID_COLUMN
        if written := part.strip():
            cells.append(_cell(written, index * _GRID_COLUMN, right))
        elif padded and cells and not part:
            cells[-1].right = right
    return cells


def _spaced_cells(line: Line, text: str) -> list[Cell]:
    if not line.boxes and "  " not in text and "\t" not in text and "|" not in text:
        left = line.text.index(text[0]) * CHAR_WIDTH
        return [_cell(text, left, left + len(text) * CHAR_WIDTH)]
    return [_cell(piece.text, piece.left, piece.right) for piece in line.segments]


def _label(cells: list[Cell]) -> str | None:
    """The label of a line such as "Date: 1 May". A row of figures has none, colon or not."""
    first = cells[0].text
    if len(cells) > 1 and cells[1].text.startswith(":"):
        return first
    if (":" not in first and "：" not in first) or len(first) > _LONGEST_PAIR:
        return None
    if sum([(cell.kind in VALUES) - (":" in cell.text) for cell in cells]) > 0:
        return None
    found = _PAIR.match(first)
    return found[1] if found else None


def _states_total(cells: list[Cell]) -> bool:
    first = cells[0].text
    if len(first) > _LONGEST_LABEL or not (_DIGIT.search(cells[-1].text) or _DIGIT.search(first)):
        return False
    return TOTAL.search(first) or (len(cells) <= 3 and TAX.search(first))


def _form(cells: list[Cell], label: str | None) -> Form:
    if _states_total(cells):
        return "total"
    if label:
        return "pair"
    if len(cells) == 1:
        return "text"
    values = [cell.text for cell in cells if cell.kind in VALUES]
    # Years and days head columns as words do.
    periods = len(values) > 1 and (
        all(map(_YEAR.fullmatch, values))
        or all(cell.kind == "date" and ":" not in cell.text for cell in cells)
    )
    return "values" if values and not periods else "words"
