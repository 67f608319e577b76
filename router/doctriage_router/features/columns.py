"""Features of how a table's cells keep to its columns and headings."""

import re
from collections.abc import Iterator

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import FIGURES, Row
from doctriage_router.features.tables import Column, Table, overlapped
from doctriage_router.features.vocabulary import Role, roles_in
from doctriage_shared.records import Feature

_DITTO = re.compile(r"""-?(?:["″〃”„»]|''|,,|//)-?|ditto|dito|do\.|dto\.|idem|то же""", re.I)
_FITS: dict[Role, frozenset[str]] = {
    "quantity": FIGURES,
    "price": FIGURES,
    "amount": FIGURES,
    "date": frozenset({"date", "code"}),
    "name": frozenset({"text", "code"}),
}
_NUMBERED = re.compile(r"\b(?:no|nr|number|id|code|nummer|n°)\b|[#№]|^item$", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


def spanning(outline: Outline) -> Feature:
    """Cells that run over several columns, or that hold for the rows below them."""
    rows = [row for table in outline.tables for row in (*_across(table), *_down(table))]
    return graded(len(rows), 1, rows)


def _across(table: Table) -> Iterator[Row]:
    for row in table.records:
        if len(row.cells) < len(table.columns) and any(
            cell.kind == "text" and len(overlapped(table.columns, cell)) > 1 for cell in row.cells
        ):
            yield row
    if len(table.heading) > 1:
        upper, lower = table.heading
        if len(upper.cells) < len(lower.cells) and _groups_columns(upper, table):
            yield upper


def _groups_columns(upper: Row, table: Table) -> bool:
    return upper.grid or any(len(overlapped(table.columns, cell)) > 1 for cell in upper.cells)


def _down(table: Table) -> Iterator[Row]:
    for index, column in enumerate(table.columns):
        # An empty figure is just empty. A name or date that opens the row is left out as known.
        leads = index < 2 and column.kind not in FIGURES and column.cells[0] is not None
        merged = leads and 4 * column.cells.count(None) >= len(column.cells)
        for row, cell in zip(table.records, column.cells, strict=True):
            if _DITTO.fullmatch(cell.text) if cell else merged:
                yield row


def mismatch(outline: Outline) -> Feature:
    """Columns with no heading among headed ones, or with data of another kind than it names."""
    misfits = [
        table
        for table in outline.tables
        if table.heading
        for index, column in enumerate(table.columns)
        if (_contradicts(column) if column.heading else index and _is_filled(column))
    ]
    rows = [row for table in misfits for row in (table.heading[-1], table.records[0])]
    return graded(len(misfits), 1, rows)


def _is_filled(column: Column) -> bool:
    filled = sum(cell is not None and len(cell.text) > 0 for cell in column.cells)
    return column.kind != "mark" and 2 * filled > len(column.cells)


def _contradicts(column: Column) -> bool:
    roles = roles_in(column.heading)
    if not roles or column.kind == "mark" or _NUMBERED.search(column.heading):
        return False
    if any(column.kind in _FITS[role] for role in roles):
        return False
    if column.kind in ("text", "code"):
        # "2 boxes" and "3 May" are text by their kind, yet fit a quantity and a date.
        cells = [cell.text for cell in column.cells if cell]
        return 4 * sum(bool(_DIGIT.search(text)) for text in cells) < 3 * len(cells)
    return True
