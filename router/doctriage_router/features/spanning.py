"""The feature of cells that do not keep to one column and one row."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import FIGURES, Row
from doctriage_router.features.tables import Table
from doctriage_router.features.vocabulary import WORD
from doctriage_shared.records import Feature

_WIDEST_COLUMN = 100.0
_MIDWAY = 0.15

_DITTO = re.compile(r"""-?(?:["″〃”„»]|''|,,|//)-?|ditto|dito|do\.|dto\.|idem|то же""", re.I)
_PHRASE = re.compile(r"[^\W\d_]{2},? [^\W\d_]")


def spanning(outline: Outline) -> Feature:
    """Cells that run over several columns, or that hold for the rows below them."""
    rows = [
        row
        for table in outline.tables
        for row in (*_across(table), *_over_figures(table), *_down(table))
    ]
    return graded(len(rows), 1, rows)


def _across(table: Table) -> Iterator[Row]:
    wide = [
        row
        for row in table.records
        if len(row.cells) < len(table.columns)
        and any(table.covered_by(cell) > 1 and WORD.search(cell.text) for cell in row.cells)
    ]
    if wide and table.is_regular:
        yield from wide
    for upper, lower in pairwise(table.heading):
        if _groups(upper, lower):
            yield upper


def _over_figures(table: Table) -> Iterator[Row]:
    """Words in place of a figure, with the next figure missing: a grid keeps no more of a span."""
    for column, following in pairwise(table.columns):
        if following.kind in FIGURES and None in following.cells:
            cells = list(zip(table.records, column.cells, following.cells, strict=True))
            usual = [len(cell.text) for _, cell, rest in cells if cell and rest]
            # Among names, only a much longer phrase stands out.
            least = 1.5 * max(usual, default=0) if column.kind == "text" else 0
            for row, cell, rest in cells:
                if cell and not rest and len(cell.text) > least and _PHRASE.search(cell.text):
                    yield row


def _groups(upper: Row, lower: Row) -> bool:
    """Whether a heading is merged over lower ones in a grid, or is printed midway above two."""
    if upper.grid:
        return len(upper.cells) < len(lower.cells)
    middles = [(cell.left + cell.right) / 2 for cell in lower.cells]
    for cell in upper.cells:
        middle = (cell.left + cell.right) / 2
        at = bisect(middles, middle)
        if 0 < at < len(middles):
            left, right = middles[at - 1 : at + 1]
            near = right - left < _WIDEST_COLUMN
            if near and abs(middle - (left + right) / 2) < _MIDWAY * (right - left):
                return True
    return False


def _down(table: Table) -> Iterator[Row]:
    # An empty figure is just empty. A name or date that opens the row is left out as known.
    first = table.columns[0]
    opening = table.columns[1] if first.kind == "number" and None not in first.cells else first
    blanks = opening.cells.count(None)
    merged = opening.kind not in FIGURES and opening.cells[0] and 4 * blanks >= len(opening.cells)
    if merged and blanks > 1:
        yield from (row for row, cell in zip(table.records, opening.cells, strict=True) if not cell)
    for column in table.columns:
        for row, cell in zip(table.records, column.cells, strict=True):
            if cell and cell.kind in ("mark", "text") and _DITTO.fullmatch(cell.text):
                yield row
