"""The feature of column headings that do not fit the data under them."""

import re

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import FIGURES
from doctriage_router.features.runs import names_columns
from doctriage_router.features.tables import Column, Table
from doctriage_router.features.vocabulary import TOTAL, WORD, Role, abbreviated_roles, roles_in
from doctriage_shared.records import Feature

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
_CLEAR_RECORDS = 5
_MONEY: set[Role] = {"price", "amount"}
_NUMBERED = re.compile(r"[#№]|n°|^(?:item|arti[ck]\w+|warehouse|department|lager)$", re.IGNORECASE)
_FIGURE = re.compile(r"(?:\W{1,3}|[^\W\d_]{1,3}\.? )?\d")
_DIGIT = re.compile(r"\d")


def mismatch(outline: Outline) -> Feature:
    """Columns with no heading among headed ones, or with data of another kind than it names."""
    counted = ((table, _misfits(table)) for table in outline.tables if _has_clear_heading(table))
    found = [(table, count) for table, count in counted if count and table.is_regular]
    rows = [row for table, _ in found for row in (table.heading[-1], table.records[0])]
    return graded(sum(count for _, count in found), 1, rows)


def _has_clear_heading(table: Table) -> bool:
    """Two blocks of an address side by side can pass for a heading over records."""
    if not table.heading or len(table.records) < 2:
        return False
    if any(row.label for row in table.heading):
        return False
    priced = any(column.kind in ("amount", "product") for column in table.columns)
    return priced or len(table.records) >= _CLEAR_RECORDS or any(map(names_columns, table.heading))


def _misfits(table: Table) -> int:
    kinds = [column.kind for column in table.columns]
    roles = [_roles(column.heading, {*kinds}) for column in table.columns]
    # With cents enough for every heading of money, whole numbers under one are something else.
    cents_expected = kinds.count("amount") >= sum(bool(each & _MONEY) for each in roles)
    unheaded = sum(not column.heading and _is_filled(column) for column in table.columns[1:])
    return unheaded + sum(
        _contradicts(column, named) or (cents_expected and named <= _MONEY and _counts(column))
        for column, named in zip(table.columns, roles, strict=True)
        if named and column.kind != "mark"
    )


def _roles(heading: str, kinds: set[str]) -> set[Role]:
    # An abbreviation is a guess, so it counts only if the table has the figures that it names.
    return set(roles_in(heading)) or {
        role
        for role in abbreviated_roles(heading)
        if "text" not in _FITS[role] and _FITS[role] & (kinds - {"code"})
    }


def _is_filled(column: Column) -> bool:
    return column.kind != "mark" and 2 * column.cells.count(None) < len(column.cells)


def _counts(column: Column) -> bool:
    whole = all(cell.text.isdigit() for cell in column.cells if cell)
    return whole and not TOTAL.search(column.heading)


def _contradicts(column: Column, roles: set[Role]) -> bool:
    if any(column.kind in _FITS[role] for role in roles):
        return False
    if column.kind == "number":
        # Named things are often numbered instead, as under "Item" or "Customer account".
        qualified = len(WORD.findall(column.heading)) > len(roles_in(column.heading)) > 0
        return not (_NUMBERED.search(column.heading) or (qualified and "name" in roles))
    if column.kind in ("text", "code"):
        # "2 boxes" and "May 3" are text by their kind, yet fit a quantity and a date.
        # Beside a few figures, words such as "included" stand for none.
        fits, share = (_DIGIT.search, 0.75) if roles & {"date", "code"} else (_FIGURE.match, 0.2)
        cells = [cell.text for cell in column.cells if cell and cell.kind != "mark"]
        return sum(bool(fits(text)) for text in cells) < share * len(cells)
    return True
