"""Features of how a table's cells keep to its columns and headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline, sample
from doctriage_router.features.rows import FIGURES, Cell, Row
from doctriage_router.features.tables import Column, Table, overlapped
from doctriage_router.features.vocabulary import WORD, Role, abbreviated_roles, roles_in
from doctriage_shared.records import Feature

_REGULAR = 0.6

_DITTO = re.compile(r"""-?(?:["″〃”„»]|''|,,|//)-?|ditto|dito|do\.|dto\.|idem|то же""", re.I)
_FITS: dict[Role, frozenset[str]] = {
    "quantity": FIGURES,
    "price": FIGURES,
    "amount": FIGURES,
    "measure": FIGURES | {"text"},
    "stage": frozenset({"date", "code", "text"}),
    "code": frozenset({"number", "code", "date"}),
    "date": frozenset({"date", "code"}),
    "name": frozenset({"text", "code"}),
}
_NUMBERED = re.compile(r"[#№]|n°|^(?:item|arti[ck]\w+|warehouse|department|lager)$", re.IGNORECASE)
_PHRASE = re.compile(r"[^\W\d_]{2},? [^\W\d_]")
_STARTS_AS_FIGURE = re.compile(r"(?:\W{1,3}|[^\W\d_]{1,3}\.? )?\d")
_DIGIT = re.compile(r"\d")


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
        and any(_covers(table, cell) > 1 and WORD.search(cell.text) for cell in row.cells)
    ]
    if wide and _is_regular(table):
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


def _covers(table: Table, cell: Cell) -> int:
    return len(overlapped(table.columns, cell))


def _is_regular(table: Table) -> bool:
    """Whether most records keep to the columns, as two tables side by side do not."""
    tried = sample(table.records)
    kept = sum(all(_covers(table, cell) == 1 for cell in row.cells) for row in tried)
    return kept >= _REGULAR * len(tried)


def _groups_columns(upper: Row, table: Table) -> bool:
    return upper.grid or any(_covers(table, cell) > 1 for cell in upper.cells)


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


def mismatch(outline: Outline) -> Feature:
    """Columns with no heading among headed ones, or with data of another kind than it names."""
    misfits = [
        table
        for table in outline.tables
        if _has_clear_heading(table)
        for index, column in enumerate(table.columns)
        if (_contradicts(column, table) if column.heading else index and _is_filled(column))
    ]
    misfits = [table for table in misfits if _is_regular(table)]
    rows = [row for table in misfits for row in (table.heading[-1], table.records[0])]
    return graded(len(misfits), 1, rows)


def _has_clear_heading(table: Table) -> bool:
    """Two blocks of an address side by side can pass for a heading over records."""
    if not table.heading or len(table.records) < 2:
        return False
    priced = any(column.kind == "amount" for column in table.columns)
    return priced or any(len(row.cells) > 2 or roles_in(row.text) for row in table.heading)


def _is_filled(column: Column) -> bool:
    return column.kind != "mark" and 2 * column.cells.count(None) < len(column.cells)


def _roles(column: Column, table: Table) -> list[Role]:
    # An abbreviation is a guess, so it counts only if the table has the figures that it names.
    kinds = {each.kind for each in table.columns} - {"code"}
    return roles_in(column.heading) or [
        role
        for role in abbreviated_roles(column.heading)
        if "text" not in _FITS[role] and _FITS[role] & kinds
    ]


def _contradicts(column: Column, table: Table) -> bool:
    roles = _roles(column, table)
    if not roles or column.kind == "mark":
        return False
    if column.kind == "number" and _NUMBERED.search(column.heading):
        return False
    if any(column.kind in _FITS[role] for role in roles):
        return False
    if column.kind in ("text", "code"):
        # "2 boxes" and "May 3" are text by their kind, yet fit a quantity and a date.
        fits = _DIGIT.search if {"date", "code"} & {*roles} else _STARTS_AS_FIGURE.match
        cells = [cell.text for cell in column.cells if cell and cell.kind != "mark"]
        return 4 * sum(bool(fits(text)) for text in cells) < 3 * len(cells)
    return True
