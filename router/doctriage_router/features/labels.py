"""The feature of values that nothing names."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import FIGURES, VALUES, Row
from doctriage_router.features.vocabulary import TAX, TOTAL, roles_in
from doctriage_shared.records import Feature

_FEWEST_BARE = 2
_LONGEST_LABEL_WORDS = 4


def unlabeled(outline: Outline) -> Feature:
    """Columns without headings, and values that stand with no word to say what they are."""
    rows = [row for row, count in _bare_values(outline.outside) for _ in range(count)]
    headed = {len(table.columns) for table in outline.tables if table.heading}
    for table in outline.tables:
        # Beside one figure, the row's own words are its label.
        if not table.heading and len(table.columns) > 2 and len(table.columns) not in headed:
            rows += table.records
        elif table.columns[0].kind == "text":
            rows += (row for row in table.records if all(c.kind in FIGURES for c in row.cells))
    if not outline.running_heading:
        rows += (row for row in outline.running if _ends_in_bare_figures(row))
    return graded(len(rows), _FEWEST_BARE, rows)


def _bare_values(rows: list[Row]) -> Iterator[tuple[Row, int]]:
    for above, row in pairwise([None, *rows]):
        if row is None or row.cells[0].kind == "text":
            continue
        if above and above.number + 1 == row.number and _labels_next(above, row):
            continue
        leading = takewhile(lambda cell: cell.kind != "text", row.cells)
        yield row, sum(cell.kind in VALUES and len(cell.text) > 3 for cell in leading)


def _labels_next(above: Row, row: Row) -> bool:
    last = above.cells[-1].text
    if above.form == "words" or last.endswith(":"):
        return True
    short = last.count(" ") < _LONGEST_LABEL_WORDS and len(row.cells) == 1
    return short and bool(roles_in(last) or TOTAL.search(last) or TAX.search(last))


def _ends_in_bare_figures(row: Row) -> bool:
    """A sentence ends in words or a full stop; a row with its gaps lost ends in its figures."""
    return row.text[-1].isdigit() and not row.text.startswith(("-", "•"))
