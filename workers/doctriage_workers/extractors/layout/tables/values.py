"""Records' texts as typed values, in the shape that the schema gives a row."""

import re
from collections.abc import Sequence, Set
from contextlib import suppress
from datetime import date
from itertools import groupby
from typing import Any

from doctriage_shared.places import Places
from doctriage_shared.tasks.schema import Field, Group, Node, Table
from doctriage_shared.tasks.shaping import typed_value
from doctriage_shared.text import squash
from doctriage_shared.values import BadValue, parse_date
from doctriage_workers.extractors.layout.tables.arithmetic import billing_of
from doctriage_workers.extractors.layout.tables.assembly import Item
from doctriage_workers.extractors.layout.tables.wanted import Target, Wanted

Flat = dict[str, Any]
"""One record's values by the fields' dotted names."""

_WITH_UNIT_CODE = re.compile(r"(\S+) [A-Z]\d\d")
_MARKS = dict.fromkeys(("x", "y", "✓", "✔", "☑", "☒", "ja", "oui", "si", "sí"), "true")
_MARKS |= dict.fromkeys(("n", "✗", "☐", "nein", "non"), "false")


def typed_items(
    items: Sequence[Item], wanted: Wanted, places: Places, unfilled: Set[str]
) -> list[Flat]:
    """A value that will not be typed is kept as written. No `unfilled` field is worked out."""
    known: dict[tuple[str, str], Any] = {}
    flats = []
    for item in items:
        flat = {}
        for name, text in item.texts.items():
            if (name, text) not in known:
                known[name, text] = typed_text(wanted.targets[name], text, places)
            flat[name] = known[name, text]
        flats.append(flat)
    _work_out(flats, wanted, unfilled)
    return flats


def typed_text(target: Target, text: str, places: Places) -> Any:
    field = target.field
    if field.kind == "boolean":
        text = _MARKS.get(text.casefold(), text)
    try:
        return typed_value(field, text, places.conventions)
    except BadValue:
        if target.expects == "number" and (coded := _WITH_UNIT_CODE.fullmatch(text)):
            return typed_text(target, coded[1], places)
        if field.kind == "date":
            return _with_year(text, places) or text
        begun = [c for c in field.choices if squash(str(c)).startswith(squash(text))]
        return begun[0] if len(begun) == 1 else text


def _with_year(text: str, places: Places) -> str | None:
    """A day without a year, in the year that puts it nearest to the document's first date."""
    if not places.dates:
        return None
    near = date.fromisoformat(places.dates[0].readings[0])
    joint = next((sign for sign in "/.-" if sign in text), " ")
    days = []
    for year in range(near.year - 1, near.year + 2):
        with suppress(BadValue):
            days.append(
                parse_date(f"{text.rstrip('.')}{joint}{year}", places.conventions.day_first)
            )
    return min(days, key=lambda day: abs(date.fromisoformat(day) - near), default=None)


def _work_out(flats: Sequence[Flat], wanted: Wanted, unfilled: Set[str]) -> None:
    """A price or an amount that no row prints, from the other two, if that gives whole cents."""
    quantity, price, amount = billing_of(wanted)
    if not (quantity and price and amount):
        return
    missing = {price, amount}.difference(unfilled, *flats)
    for flat in flats if missing else ():
        count, each, total = (flat.get(name) for name in (quantity, price, amount))
        if not count or not isinstance(count, int | float):
            continue
        if price in missing and isinstance(total, int | float):
            each = round(total / count, 2)
            flat[price] = each if abs(each * count - total) < 0.005 else None
        elif amount in missing and isinstance(each, int | float):
            total = round(each * count, 2)
            flat[amount] = total if abs(each * count - total) < 1e-6 else None


def nested(table: Table, flats: Sequence[Flat]) -> list[Any]:
    """Records that follow one another with the same outer values share one outer row."""
    if not _has_rows_inside(table.row):
        return [_row(table.row, [flat]) for flat in flats]
    outer = _own_fields(table.row)
    groups = groupby(flats, key=lambda flat: [flat.get(name) for name in outer])
    return [_row(table.row, list(group)) for _, group in groups]


def _row(node: Node, flats: Sequence[Flat]) -> Any:
    if isinstance(node, Field):
        return flats[0].get(node.name)
    if isinstance(node, Group):
        return {key: _row(member, flats) for key, member in node.members.items()}
    rows = nested(node, flats)
    if isinstance(node.row, Field) and node.row.kind == "string":
        return [part.strip() for row in rows if row for part in row.replace(";", ",").split(",")]
    return rows


def _has_rows_inside(node: Node) -> bool:
    if isinstance(node, Group):
        return any(map(_has_rows_inside, node.members.values()))
    return isinstance(node, Table)


def _own_fields(node: Node) -> list[str]:
    if isinstance(node, Group):
        return [name for member in node.members.values() for name in _own_fields(member)]
    return [node.name] if isinstance(node, Field) else []
