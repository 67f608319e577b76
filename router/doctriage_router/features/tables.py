"""Tables: runs of rows whose cells line up, with their headings, columns and records."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from doctriage_router.features.rows import VALUES, Cell, Kind, Row
from doctriage_router.features.vocabulary import roles_in

_LONGEST_GAP = 5
_LONGEST_PAGE_GAP = 20
_MOST_COLUMNS = 200
_SLACK = 2.0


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
    """`before` are the rows just above it, `between` the other rows among its records."""

    before: list[Row]
    heading: list[Row]
    records: list[Row]
    columns: list[Column]
    titles: list[Row]
    continuations: list[Row]
    between: list[Row]


def tables_in(rows: list[Row]) -> list[Table]:
    tables = []
    floor = 0
    for run in _runs(rows):
        tables.append(_table(rows, run, floor))
        floor = run[-1] + 1
    return tables


def overlapped(columns: list[Column], cell: Cell) -> range:
    """The indexes of the columns that a cell stands in."""
    first = bisect_right(columns, cell.left - _SLACK, key=lambda column: column.right)
    return range(first, bisect_left(columns, cell.right + _SLACK, key=lambda column: column.left))


def _runs(rows: list[Row]) -> Iterator[list[int]]:
    """The indexes of each run of rows that could be one table's records."""
    run: list[int] = []
    for index, row in enumerate(rows):
        if not _is_tabular(rows, index):
            continue
        if run and not _continues(rows, run, index):
            if _is_table(rows, run):
                yield run
            run = []
        if len(row.cells) <= _MOST_COLUMNS:
            run.append(index)
    if run and _is_table(rows, run):
        yield run


def _is_tabular(rows: list[Row], index: int) -> bool:
    row = rows[index]
    if row.form == "values":
        return len(row.cells) > 2 or row.cells[-1].kind == "amount" or _is_like_above(rows, index)
    return row.form == "words" and len(row.cells) > 2 and _is_like_above(rows, index)


def _is_like_above(rows: list[Row], index: int) -> bool:
    """Without figures to show it, a record is known by repeating the cells of the row above."""
    row, above = rows[index], rows[index - 1]
    if not index or len(above.cells) != len(row.cells) or above.form not in ("words", "values"):
        return False
    if row.form == "words":
        return not _names_columns(row) and _aligned(row, above)
    kinds = [cell.kind for cell in row.cells]
    return _names_columns(above) or kinds == [cell.kind for cell in above.cells]


def _names_columns(row: Row) -> bool:
    return row.form == "words" and sum(bool(roles_in(cell.text)) for cell in row.cells) > 1


def _aligned(a: Row, b: Row) -> bool:
    """Whether most cells of the shorter row start or end where a cell of the other does."""
    fewer, more = sorted((a.cells, b.cells), key=len)
    matched = at = 0
    for cell in fewer:
        while at < len(more) - 1 and more[at].right < cell.left:
            at += 1
        other = more[at]
        matched += other.left <= cell.right and cell.left <= other.right
    return 3 * matched >= 2 * len(fewer)


def _continues(rows: list[Row], run: list[int], index: int) -> bool:
    row, last = rows[index], rows[run[-1]]
    gap = index - run[-1] - 1
    if not gap:
        return row.grid == last.grid
    if gap > (_LONGEST_GAP if row.page == last.page else _LONGEST_PAGE_GAP):
        return False
    above = {each.text for each in rows[max(run[0] - 4, 0) : run[0]]}
    for each in rows[run[-1] + 1 : index]:
        if each.form == "words" and len(each.cells) >= max(len(row.cells) - 1, 3):
            words = each.text.split()
            return any(words == text.split() for text in above)
    if len(row.cells) == 2 < len(last.cells) and rows[run[-1] + 1].form == "total":
        return False
    return _aligned(row, last)


def _is_table(rows: list[Row], run: list[int]) -> bool:
    first = run[0]
    if len(run) == 1:
        return any(map(_names_columns, rows[max(first - 2, 0) : first]))
    if all(len(rows[index].cells) == 2 for index in run):
        return len(run) > 2 and (not first or rows[first - 1].form != "total")
    return len(run) > 2 or rows[first].form == "values"


def _table(rows: list[Row], run: list[int], floor: int) -> Table:
    records = _records([rows[index] for index in run])
    columns = _columns(records)
    top = _heading_at(rows, run[0], floor, columns)
    heading = rows[top.start : top.stop]
    _name(columns, heading)
    opening = rows[top.stop : run[0]] if heading else []
    before = rows[max(top.start - 3, floor) : top.start]
    starts = set(records)
    between = [row for row in rows[run[0] : run[-1] + 1] if row not in starts]
    leads = opening[-1:] or before[-1:]
    titles, continuations = _sort_between(rows[run[0] : run[-1] + 2], records, leads, heading)
    if opening and not continuations:
        titles = titles or opening[-1:]
    return Table(before, heading, records, columns, titles, continuations, opening + between)


def _records(rows: list[Row]) -> list[Row]:
    """The rows that begin a record: not second lines, which alternate or hold few cells."""
    shapes = [[cell.kind in VALUES for cell in row.cells] for row in rows]
    turns = sum(a == c != b for a, b, c in zip(shapes, shapes[1:], shapes[2:], strict=False))
    if len(rows) > 5 and turns >= 0.8 * (len(rows) - 2):
        return rows[::2]
    width = _usual_width(rows)
    ends = median_low(row.cells[-1].left for row in rows if len(row.cells) == width)
    return [row for row in rows if 2 * len(row.cells) > width or row.cells[-1].right >= ends]


def _usual_width(rows: list[Row]) -> int:
    """The most cells that a fair share of the rows have."""
    widths = Counter(len(row.cells) for row in rows)
    common = max(widths.values())
    return max(width for width, count in widths.items() if 8 * count >= common)


def _columns(records: list[Row]) -> list[Column]:
    width = _usual_width(records)
    full = [row.cells for row in records if len(row.cells) == width]
    columns = [
        Column(
            median_low([cell.left for cell in cells]),
            median_low([cell.right for cell in cells]),
            [None] * len(records),
        )
        for cells in zip(*full, strict=True)
    ]
    for at, row in enumerate(records):
        if len(row.cells) == width:
            for column, cell in zip(columns, row.cells, strict=True):
                column.cells[at] = cell
            continue
        for cell in row.cells:
            if under := overlapped(columns, cell):
                columns[under[0]].cells[at] = cell
    for column in columns:
        kinds = Counter(cell.kind for cell in column.cells if cell and cell.kind != "mark")
        column.kind = max(kinds, key=kinds.__getitem__, default="mark")
    return columns


def _heading_at(rows: list[Row], first: int, floor: int, columns: list[Column]) -> range:
    """The rows of words above the first record that name its columns; empty if none do."""
    for index in range(first - 1, max(first - 5, floor - 1), -1):
        if _could_head(rows[index], (len(columns) + 1) // 2):
            tiered = index > floor and _could_head(rows[index - 1], 2)
            return range(index - (tiered and rows[index - 1].grid == rows[index].grid), index + 1)
    return range(first, first)


def _could_head(row: Row, cells: int) -> bool:
    if len(row.cells) < max(cells, 2):
        return False
    if row.form == "pair":
        return all(cell.text.endswith(":") for cell in row.cells)
    return row.form == "words" or 2 * sum(cell.kind in VALUES for cell in row.cells) < cells


def _name(columns: list[Column], heading: list[Row]) -> None:
    for row in heading:
        in_step = len(row.cells) == len(columns) and not row.grid
        for at, cell in enumerate(row.cells):
            for index in [at] if in_step else overlapped(columns, cell) or _nearest(columns, cell):
                columns[index].heading = f"{columns[index].heading} {cell.text}".lstrip()


def _nearest(columns: list[Column], cell: Cell) -> list[int]:
    """A heading may be set to one side of its column, and its figures to the other."""
    gaps = [max(column.left - cell.right, cell.left - column.right) for column in columns]
    return [gaps.index(min(gaps))] if min(gaps) < 45 else []


def _sort_between(
    rows: list[Row], records: list[Row], leads: list[Row], heading: list[Row]
) -> tuple[list[Row], list[Row]]:
    """Other rows among the records are titles of the records below, or go on from the one above.

    A title looks like the row that leads the first record, or is set apart from the record above.
    """
    starts, repeats = set(records), {tuple(row.text.split()) for row in heading}
    lead_styles = {_style(row) for row in leads}
    titles: list[Row] = []
    continuations: list[Row] = []
    marks = [at for at, row in enumerate(rows) if row in starts]
    for above, below in pairwise(marks):
        if below == above + 1 or rows[above].page != rows[below].page:
            continue
        gap = [
            row
            for row in rows[above + 1 : below]
            if row.form != "total" and tuple(row.text.split()) not in repeats
        ]
        if gap and (_style(gap[-1]) in lead_styles or _is_set_apart(gap[-1], rows[below])):
            titles.append(gap.pop())
        continuations += gap[:1]
    if len(titles) > max(0.75 * len(records), 2) or len(titles) == len(records) - 1 > 1:
        return [], titles + continuations
    if continuations and _style(rows[-1]) == _style(continuations[-1]):
        continuations.append(rows[-1])
    return [*leads, *titles] if titles else [], continuations


def _style(row: Row) -> tuple[object, ...]:
    cell = row.cells[0]
    opens = row.text.lstrip("| ")[:1]
    case = "upper" if cell.text.isupper() else "lower" if opens.islower() else ""
    ornament = "" if opens.isalnum() else opens
    return round(cell.left / 4), len(row.cells), row.label, case, ornament, cell.kind == "text"


def _is_set_apart(row: Row, below: Row) -> bool:
    return row.apart and (not below.apart or row.grid != below.grid)
