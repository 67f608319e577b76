"""Tables, with their headings, columns and records."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from operator import attrgetter
from statistics import median_low

from doctriage_router.features.asides import sort_asides
from doctriage_router.features.rows import VALUES, Cell, Kind, Row
from doctriage_router.features.runs import HEADING_REACH, runs_in, usual_width

_SLACK = 2.0
_NEAR = 45.0
_ROWS_BEFORE = 3
_RECORDS_TRIED = 40
_REGULAR = 0.6
_LEFT, _RIGHT = attrgetter("left"), attrgetter("right")


@dataclass(slots=True)
class Column:
    """`cells` has an entry for each record of the table: None where it leaves the column empty."""

    left: float
    right: float
    cells: list[Cell | None]
    kind: Kind = "text"
    heading: str = ""


@dataclass(slots=True)
class Table:
    """`rows` are all of its rows, from the heading on; `before` are the few just above it."""

    before: list[Row]
    rows: list[Row]
    heading: list[Row]
    records: list[Row]
    columns: list[Column]
    titles: list[Row]
    continuations: list[Row]

    def covered_by(self, cell: Cell) -> int:
        """How many columns a cell stands in."""
        return len(_overlapped(self.columns, cell))

    @property
    def is_regular(self) -> bool:
        """Whether most records keep to the columns, as two tables side by side do not."""
        tried = self.records[:_RECORDS_TRIED]
        kept = sum(all(self.covered_by(cell) == 1 for cell in row.cells) for row in tried)
        return kept >= _REGULAR * len(tried)


def tables_in(rows: list[Row]) -> list[Table]:
    tables = []
    floor = 0
    for run in runs_in(rows):
        tables.append(_table(rows, run, floor))
        floor = run[-1] + 1
    return tables


def _overlapped(columns: list[Column], cell: Cell) -> range:
    """The indexes of the columns that a cell stands in."""
    first = bisect_right(columns, cell.left - _SLACK, key=_RIGHT)
    return range(first, bisect_left(columns, cell.right + _SLACK, key=_LEFT))


def _table(rows: list[Row], run: list[int], floor: int) -> Table:
    records = _records([rows[index] for index in run])
    columns = _columns(records)
    top = _heading_at(rows, run[0], floor, columns)
    heading = rows[top.start : top.stop]
    _name(columns, heading)
    before = rows[max(top.start - _ROWS_BEFORE, floor) : top.start]
    body = rows[top.stop : run[-1] + 2]
    titles, continuations = sort_asides(body, records, before, heading)
    end = run[-1] + 1
    if continuations and continuations[-1] is body[-1]:
        while end < len(rows) and not rows[end].apart and _is_indented(rows[end], records[-1]):
            end += 1
    own = rows[top.start : end] + continuations[-1:]
    return Table(before, own, heading, records, columns, titles, continuations)


def _is_indented(row: Row, record: Row) -> bool:
    inside = row.cells[0].left > record.cells[0].right
    return inside and row.form != "total" and len(row.cells) < len(record.cells)


def _records(rows: list[Row]) -> list[Row]:
    """The rows that begin a record: not second lines, which alternate or hold few cells."""
    if len(rows) > 3 and _alternate(rows[:_RECORDS_TRIED]):
        return rows[::2]
    width = usual_width(rows)
    ends = median_low([row.cells[-1].left for row in rows if len(row.cells) == width])
    return [row for row in rows if 2 * len(row.cells) > width or row.cells[-1].right >= ends]


def _alternate(rows: list[Row]) -> bool:
    """Whether every second row holds other kinds of cell, a blank or dittoed first one aside."""
    shapes = [[cell.kind in VALUES for cell in row.cells] for row in rows]
    first, second = shapes[:2]
    if second[1:] == first[len(first) - len(second) + 1 :]:
        return False
    return all(shape == (second if at % 2 else first) for at, shape in enumerate(shapes))


def _columns(records: list[Row]) -> list[Column]:
    width = usual_width(records)
    full = [row.cells for row in records if len(row.cells) == width]
    columns = [
        Column(median_low(map(_LEFT, cells)), median_low(map(_RIGHT, cells)), [])
        for cells in zip(*full, strict=True)
    ]
    placed = [row.cells if len(row.cells) == width else _place(columns, row) for row in records]
    for column, cells in zip(columns, zip(*placed, strict=True), strict=True):
        column.cells = list(cells)
        kinds = [cell.kind for cell in cells if cell and cell.kind != "mark"]
        column.kind = max(dict.fromkeys(kinds), key=kinds.count, default="mark")
    return columns


def _place(columns: list[Column], row: Row) -> list[Cell | None]:
    cells: list[Cell | None] = [None] * len(columns)
    for cell in row.cells:
        if under := _overlapped(columns, cell):
            cells[under[0]] = cell
    return cells


def _heading_at(rows: list[Row], first: int, floor: int, columns: list[Column]) -> range:
    """The rows above the first record that name its columns: the widest, and any that adjoin it."""
    reach = range(first - 1, max(first - HEADING_REACH, floor) - 1, -1)
    able = [at for at in reach if _could_head(rows[at], len(columns) // 2)]
    if not able:
        return range(first, first)
    main = max(able, key=lambda at: min(len(rows[at].cells), len(columns)))
    start, stop = main, main + 1
    if main > floor and _could_head(upper := rows[main - 1], 2):
        start -= upper.grid == rows[main].grid and (upper.grid or not rows[main].apart)
    for at in range(main + 1, first):
        if _is_lower_tier(rows[at], rows[main]):
            stop = at + 1
    return range(start, stop)


def _could_head(row: Row, cells: int) -> bool:
    if len(row.cells) < max(cells, 2):
        return False
    if row.form == "pair":
        return all(cell.text.endswith(":") for cell in row.cells)
    if row.form == "values":
        return all(cell.kind != "amount" for cell in row.cells) and (
            2 * sum(cell.kind in VALUES for cell in row.cells) < len(row.cells)
        )
    return row.form == "words"


def _is_lower_tier(row: Row, heading: Row) -> bool:
    """Whether a row goes on with the headings above it, and is no title of the records."""
    if row.form == "words":
        first = row.cells[0]
        return len(row.cells) > 2 or first.kind != "text" or not any(map(str.isdigit, first.text))
    lone = " " not in row.text and row.form == "text" and not row.apart
    return lone and row.cells[0].left >= heading.cells[1].left - _SLACK


def _name(columns: list[Column], heading: list[Row]) -> None:
    for row in heading:
        in_step = len(row.cells) == len(columns) and not row.grid
        for at, cell in enumerate(row.cells):
            under = _overlapped(columns, cell) or _nearest(columns, cell)
            for index in [at] if in_step and at in _widened(under) else under:
                columns[index].heading = f"{columns[index].heading} {cell.text}".lstrip()


def _widened(under: range) -> range:
    return range(under.start - 1, under.stop + 1)


def _nearest(columns: list[Column], cell: Cell) -> range:
    """A heading may be set to one side of its column, and its figures to the other."""
    gaps = [max(column.left - cell.right, cell.left - column.right) for column in columns]
    at = gaps.index(min(gaps))
    return range(at, at + (gaps[at] < _NEAR))
