"""The feature of cells that do not keep to one column and one row."""

import re
from collections.abc import Iterator
from itertools import pairwise

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import FIGURES, Row
from doctriage_router.features.tables import Table
from doctriage_router.features.vocabulary import WORD
from doctriage_shared.records import Feature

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
        if len(upper.cells) < len(lower.cells) and _groups_columns(upper, table):
            yield upper


def _over_figures(table: Table) -> Iterator[Row]:
    """Words in place of a figure, with the next figure missing: a grid keeps no more of a span."""
    for column, following in pairwise(table.columns):
        if following.kind in FIGURES and None in following.cells:
            for row, cell, rest in zip(table.records, column.cells, following.cells, strict=True):
                if cell and not rest and column.kind != "text" and _PHRASE.search(cell.text):
                    yield row


def _groups_columns(upper: Row, table: Table) -> bool:
    return upper.grid or any(table.covered_by(cell) > 1 for cell in upper.cells)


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
