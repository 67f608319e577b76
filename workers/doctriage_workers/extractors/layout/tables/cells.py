"""A document's lines as rows of cells, each with its place and the shape of its text."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple, TypeAlias

from doctriage_shared.content import LINE_HEIGHT, Content, Line, Piece
from doctriage_shared.values import find_numbers, is_placeholder
from doctriage_shared.values.months import month_number

Shape: TypeAlias = Literal["number", "date", "code", "text", "mixed", "blank"]
"""A code is one word with digits, and mixed text several. A blank is like "N/A" or "see below"."""

TYPED = frozenset({"number", "date", "code"})
MAX_CELLS = 500
_CODES = "EUR|USD|GBP|CHF|CAD|AUD|SEK|NOK|DKK|PLN|CZK|RM"
CURRENCY = rf"(?:[A-Z]{{0,2}}[$€£¥₹₽₺₩₪￥]|{_CODES}|kr\.?|zł|Kč|Fr\.)"
DITTO = frozenset({'"', "''", "〃", "”", "ditto", "dito", "idem"})
PRODUCT = re.compile(rf"\d[\d.,]* [x×@] (?:{CURRENCY} ?)?\d[\d.,]*(?: ?{CURRENCY})?")

# Far enough apart that a cell is never taken for its neighbour's.
_GRID_PITCH = 10_000.0
_LONGEST_VALUE = 40
_START = attrgetter("start")
_NINES = str.maketrans("012345678", "9" * 9)
_NUMBER = re.compile(
    rf"[-−–+(]? ?(?:(?:{CURRENCY}|[x×@]) ?)?[-−–(]?(?:9+(?:[.,'’]9+|\s999)*|[.,]9+)(?:[.,]-+)?\)?"
    rf"(?: ?(?:{CURRENCY}|[%x×*円])| [^\W\d]{{1,7}}[.²³]?| [A-Z]99| ?(?:kg|h|m|l))?"
    r"(?:/\w{1,5}\.?)?[-)]?"
)
_TIME = r"(?:[ T,]+99?:99(?::99)?(?: ?[AaPp][Mm])?)?"
_DATE = re.compile(
    rf"(?:99?([./-])99?\1(?:99|9999)|9999[./年-]99?[./月-]99?日?|99/99|99\.99\.){_TIME}"
)
_NAMED_DATE = re.compile(
    r"(?:99?(?:st|nd|rd|th|er|\.)?[ -]?(?:de )?([^\W\d]{3,12})\.?|([^\W\d]{3,12})\.? 99?(?:\w\w)?)"
    rf"(?:,?[ -]?(?:de )?(?:99|9999))?{_TIME}"
)
_ELSEWHERE = re.compile(
    r"^(?:see|See|siehe|voir|ver|vedi|zie) [a-z]+(?: [a-z]+)?$"
    r"|^(?:\w+ )?[Nn]ot (?:supplied|provided|available|recorded)\b"
)
_RULE = re.compile(r"[-=_~*+:|#.\s─━═┼┬┴├┤┌┐└┘│—–]*")
_LONE_CURRENCY = re.compile(CURRENCY)
_BAR = re.compile(r"(?<!\\)[|│]")
_LEADER = re.compile(r" ?(?<![._…])(?:[._…] ?){4,}")


class Cell(NamedTuple):
    """`start` is the offset of its text in the document, and is -1 in a grid."""

    text: str
    left: float
    right: float
    shape: Shape
    start: int = -1


@dataclass(slots=True, eq=False)
class Row:
    """The cells of a line, or of the part of it that lies in one lane.

    One that `is_reworded` has words of ours, and can only be a heading.
    """

    line: Line
    cells: list[Cell]
    top: float
    bottom: float
    is_reworded: bool = False

    @property
    def text(self) -> str:
        return "  ".join([cell.text for cell in self.cells])

    @property
    def in_grid(self) -> bool:
        return self.cells[0].start < 0

    @property
    def has_figures(self) -> bool:
        return any(cell.shape not in ("text", "blank") for cell in self.cells)

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def words(self, cell: Cell) -> list[Cell]:
        """A cell's words. Those of a grid have no places of their own."""
        if cell.start < 0 or " " not in cell.text:
            return [cell]
        words = self.line.words
        first = bisect_left(words, cell.start, key=_START)
        end = bisect_left(words, cell.start + len(cell.text), first, key=_START)
        return [_cell(word) for word in words[first:end]] or [cell]

    def gap_after(self, above: "Row") -> float:
        """The space between two rows, endless across a page break."""
        return self.top - above.bottom if self.line.page == above.line.page else float("inf")

    def follows(self, above: "Row") -> bool:
        """Whether this is the very next line, with no blank line or rule between."""
        gap = self.gap_after(above)
        return -self.height < gap < 0.9 * self.height and self.line.number == above.line.number + 1


def shape_of(text: str) -> Shape:
    if len(text) > _LONGEST_VALUE:
        return "mixed" if "9" in text.translate(_NINES) else "text"
    return _shape(text.translate(_NINES))


@lru_cache(maxsize=8192)
def _shape(nines: str) -> Shape:
    if "9" not in nines:
        is_blank = is_placeholder(nines) or nines in DITTO or _ELSEWHERE.search(nines)
        return "blank" if is_blank else "text"
    if _DATE.fullmatch(nines):
        return "date"
    if (named := _NAMED_DATE.fullmatch(nines)) and month_number(named[1] or named[2]):
        return "date"
    if _NUMBER.fullmatch(nines):
        return "number"
    return "mixed" if " " in nines and not PRODUCT.fullmatch(nines) else "code"


def number_in(text: str, decimal: str | None) -> float | None:
    found = next(find_numbers(text, decimal), None)
    return found.readings[0] if found else None


def joined(cells: Sequence[Cell]) -> Cell:
    if len(cells) == 1:
        return cells[0]
    text = " ".join([cell.text for cell in cells])
    return Cell(text, cells[0].left, cells[-1].right, shape_of(text), cells[0].start)


def overlap(a: Cell, b: Cell) -> float:
    """The width that two cells share; if negative, the distance between them."""
    return min(a.right, b.right) - max(a.left, b.left)


def rows_of(content: Content) -> list[Row]:
    """Every line that says something. Rules are left out, and take no height."""
    rows = []
    rules = 0
    for line, texts in _with_grids(content.lines):
        if _RULE.fullmatch(line.text):
            rules += bool(line.text.strip())
            continue
        cells = _grid_cells(texts) if texts else _printed_cells(line)
        if line.boxes:
            top, bottom = line.boxes[0].top, line.boxes[0].bottom
        else:
            top = (line.number - rules) * LINE_HEIGHT
            bottom = top + LINE_HEIGHT
        if cells:
            rows.append(Row(line, cells[:MAX_CELLS], top, bottom))
    return rows


def _with_grids(lines: list[Line]) -> Iterator[tuple[Line, list[str] | None]]:
    """Each line, with its cells' texts if bars or tabs divide it and its neighbours."""
    for mark, group in groupby(lines, key=_divider):
        run = list(group)
        even = len({line.text.count(mark) for line in run}) == 1
        for line in run:
            text = line.text.strip()
            if mark == "\t":
                yield line, line.text.split("\t") if even else re.split("\t+", text)
            elif mark and (text[0] == mark or (even and len(run) > 1)):
                yield line, _BAR.split(text.removeprefix(mark))
            else:
                yield line, None


def _divider(line: Line) -> str:
    return "" if line.boxes else next((mark for mark in "|│\t" if mark in line.text), "")


def _grid_cells(texts: list[str]) -> list[Cell]:
    plain = (text.strip().strip("*`").replace("<br>", " ").replace("\\|", "|") for text in texts)
    return [
        Cell(text, at * _GRID_PITCH, at * _GRID_PITCH + 1, shape_of(text))
        for at, text in enumerate(plain)
        if text
    ]


def _printed_cells(line: Line) -> list[Cell]:
    cells: list[Cell] = []
    for segment in line.segments[: MAX_CELLS + 1]:
        for cell in _without_leaders(segment):
            if cells and _is_its_currency(cells[-1], cell):
                cell = joined([cells.pop(), cell])
            cells.append(cell)
    return cells


def _is_its_currency(a: Cell, b: Cell) -> bool:
    """Accountants set the sign apart from its figure."""
    sign, figure = (a, b) if b.shape == "number" else (b, a)
    if len(sign.text) > 2 or figure.shape != "number" or not _LONE_CURRENCY.fullmatch(sign.text):
        return False
    return sign is a or (sign.text in "€złKč" and b.left - a.right < 2 * LINE_HEIGHT)


def _without_leaders(segment: Piece) -> list[Cell]:
    """A segment's cells: a row of dots that leads to a figure divides it."""
    text = segment.text
    leader = _LEADER.search(text) if ".." in text or ". ." in text or "__" in text else None
    if not leader:
        return [_cell(segment)]
    width = (segment.right - segment.left) / len(text)
    start, end = leader.span()
    before = segment._replace(text=text[:start], right=segment.left + start * width)
    after = segment._replace(
        text=text[end:], start=segment.start + end, left=segment.left + end * width
    )
    return [_cell(piece) for piece in (before, after) if piece.text]


def _cell(piece: Piece) -> Cell:
    text = piece.text.replace("**", "") or piece.text
    return Cell(text, piece.left, piece.right, shape_of(text), piece.start)
