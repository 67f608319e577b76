"""Runs of rows whose cells line up, and so could be the records of one table."""

from collections import Counter
from collections.abc import Iterator

from doctriage_router.features.rows import Row
from doctriage_router.features.vocabulary import roles_in

HEADING_REACH = 6

_SHORT_GAP = 4
_LONG_GAP = 25
_MOST_COLUMNS = 200


def runs_in(rows: list[Row]) -> Iterator[list[int]]:
    """The indexes of each run's rows."""
    run: list[int] = []
    widest = None
    for index, row in enumerate(rows):
        if len(row.cells) < 2 or not _is_tabular(rows, index):
            continue
        if widest and not _continues(rows, run, widest, index):
            # A stray line between two records ends nothing.
            if len(row.cells) < len(widest.cells) and _resumes(rows, run, widest, index):
                continue
            yield from _table_in(rows, run)
            run, widest = [], None
        run.append(index)
        if not widest or len(row.cells) >= len(widest.cells):
            widest = row
    if run:
        yield from _table_in(rows, run)


def usual_width(rows: list[Row]) -> int:
    """The most cells that a fair share of the rows have."""
    lengths = [len(row.cells) for row in rows]
    if len(set(lengths)) == 1:
        return lengths[0]
    widths = Counter(lengths)
    common = max(widths.values())
    return max(width for width, count in widths.items() if 8 * count >= common)


def names_columns(row: Row) -> bool:
    return row.form == "words" and sum(bool(roles_in(cell.text)) for cell in row.cells) > 1


def _is_tabular(rows: list[Row], index: int) -> bool:
    row = rows[index]
    if len(row.cells) > _MOST_COLUMNS:
        return False
    if row.form == "values":
        priced = row.cells[-1].kind in ("amount", "product")
        return len(row.cells) > 2 or priced or _is_like_above(rows, index)
    return row.form == "words" and len(row.cells) > 2 and _is_like_above(rows, index)


def _is_like_above(rows: list[Row], index: int) -> bool:
    """Without figures to show it, a record is known by repeating the cells of the row above."""
    row, above = rows[index], rows[index - 1]
    if not index or above.form not in ("words", "values"):
        return False
    if row.form == "words":
        alike = len(above.cells) == len(row.cells) or (row.grid and above.grid)
        below = rows[min(index + 1, len(rows) - 1)]
        heads = above.form == "words" and below.form == "values" and not below.apart
        return alike and not heads and not names_columns(row) and _aligned(row, above)
    kinds = [cell.kind for cell in row.cells]
    if above.form == "words":
        return len(above.cells) == len(kinds) and (row.grid or names_columns(above))
    return kinds == [cell.kind for cell in above.cells[-len(kinds) :]] and (
        len(kinds) == len(above.cells) or (not row.apart and _aligned(row, above))
    )


def _aligned(a: Row, b: Row) -> bool:
    """Whether most cells of the shorter row stand under a cell of the other."""
    fewer, more = sorted((a.cells, b.cells), key=len)
    matched = at = 0
    for cell in fewer:
        while at < len(more) - 1 and more[at].right < cell.left:
            at += 1
        matched += more[at].left <= cell.right and cell.left <= more[at].right
    return 3 * matched >= 2 * len(fewer)


def _continues(rows: list[Row], run: list[int], widest: Row, index: int) -> bool:
    row, last = rows[index], rows[run[-1]]
    gap = rows[run[-1] + 1 : min(index, run[-1] + _LONG_GAP + 2)]
    if row.grid != last.grid or len(gap) > _LONG_GAP:
        return False
    if not gap:
        return not row.apart or _aligned(row, widest)
    heads = [each for each in gap if _heads(each, row)]
    if heads:
        above = rows[max(run[0] - HEADING_REACH, 0) : run[0]]
        return any(each.text.split() == head.text.split() for each in above for head in heads)
    if len(gap) > _SHORT_GAP or any(each.form == "total" for each in gap):
        return 3 * len(row.cells) > 2 * len(widest.cells) > 4 and _aligned(row, widest)
    return _aligned(row, widest)


def _heads(words: Row, row: Row) -> bool:
    return words.form == "words" and len(words.cells) >= max(len(row.cells) - 1, 3)


def _resumes(rows: list[Row], run: list[int], widest: Row, index: int) -> bool:
    return any(
        rows[later].form == "values"
        and len(rows[later].cells) == len(widest.cells)
        and _continues(rows, run, widest, later)
        for later in range(index + 1, min(run[-1] + _LONG_GAP, len(rows)))
    )


def _table_in(rows: list[Row], run: list[int]) -> Iterator[list[int]]:
    """The run less the narrow rows at its ends, which are labels and totals, if it is a table."""
    width = usual_width([rows[index] for index in run])
    wide = [at for at, index in enumerate(run) if 2 * len(rows[index].cells) > width]
    last = wide[-1]
    while last + 1 < len(run) and _goes_on(rows, run[last], run[last + 1]):
        last += 1
    run = run[wide[0] : last + 1]
    if _is_table(rows, run, width):
        yield run


def _goes_on(rows: list[Row], record: int, index: int) -> bool:
    return index == record + 1 and not rows[index].apart


def _is_table(rows: list[Row], run: list[int], width: int) -> bool:
    first = run[0]
    above = rows[max(first - HEADING_REACH, 0) : first]
    if rows[first].form == "values" and any(map(names_columns, above)):
        return True
    if width == 2:
        return len(run) > 2 and not (above and above[-1].form == "total")
    priced = sum(any(cell.kind == "amount" for cell in rows[index].cells) for index in run[:2])
    return len(run) > 2 or priced == 2 or (len(run) == 2 and rows[first].grid)
