"""Untidy data put into a schema's shape, each value as its field's type."""

import math
import reprlib
from typing import Any

from doctriage_shared.jsonfiles import whole_characters
from doctriage_shared.records import Path, Reason
from doctriage_shared.tasks.schema import MAX_DEPTH, Field, Group, Node, Table, show_path
from doctriage_shared.text import squash
from doctriage_shared.values import (
    Ambiguous,
    BadValue,
    Conventions,
    is_placeholder,
    parse_date,
    parse_number,
)

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def shape(
    node: Node, raw: Any, conventions: Conventions, problems: list[Reason], path: Path = ()
) -> Any:
    """`raw` with every field present, empty ones as None, and no empty row."""
    if isinstance(node, Field):
        try:
            return typed_value(node, raw, conventions)
        except BadValue as problem:
            written = whole_characters(raw if isinstance(raw, str) else reprlib.repr(raw))
            text = f'{show_path(path)} "{written[:80]}" {problem}'
            problems.append(Reason(problem.code, text, path))
            return written
    expected, noun = (list, "a list") if isinstance(node, Table) else (dict, "an object")
    if not isinstance(raw, expected):
        if raw not in (None, "", [], {}):
            text = f"{show_path(path) or 'the answer'} is not {noun}"
            problems.append(Reason("invalid", text, path))
        raw = expected()
    if isinstance(node, Group):
        members = _by_own_keys(node, raw)
        return {
            key: shape(member, members.get(key), conventions, problems, (*path, key))
            for key, member in node.members.items()
        }
    rows: list[Any] = []
    for given in raw:
        row = shape(node.row, given, conventions, problems, (*path, len(rows)))
        if not is_empty(row):
            rows.append(row)
    return rows


def _by_own_keys(group: Group, raw: dict[str, Any]) -> dict[str, Any]:
    """Lets "Invoice Number" stand for `invoice_number`."""
    if raw.keys() <= group.members.keys():
        return raw
    own = {squash(key): key for key in group.members}
    return {own.get(squash(str(key)), key): value for key, value in raw.items()} | raw


def is_empty(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_empty, value.values()))
    if isinstance(value, list):
        return all(map(is_empty, value))
    return value is None or value == ""


def typed_value(field: Field, raw: Any, conventions: Conventions) -> Any:
    """One value as its field's type, or None if it is empty. Raises BadValue."""
    if isinstance(raw, str):
        raw = raw.replace("\0", "").strip()
        if whole_characters(raw) != raw:
            raise BadValue("has a broken character")
    if raw in (None, "", [], {}):
        return None
    if isinstance(raw, float) and not math.isfinite(raw):
        raise BadValue("is not a number")
    if field.kind == "any":
        _check_storable(raw)
        return raw
    if isinstance(raw, dict | list):
        raise BadValue("is not a single value")
    if field.choices and field.kind == "string":
        return _choice(field, str(raw))
    if field.kind == "string":
        return str(int(raw) if isinstance(raw, float) and raw.is_integer() else raw)
    if isinstance(raw, str) and is_placeholder(raw):
        return None
    if field.kind == "boolean":
        if str(raw).casefold() not in _BOOLEANS:
            raise BadValue("is neither true nor false")
        return _BOOLEANS[str(raw).casefold()]
    if field.kind == "date":
        try:
            return parse_date(str(raw)) if "." not in str(raw) else _settled_date(raw, conventions)
        except Ambiguous:
            return _settled_date(raw, conventions)
    return _number(field, raw, conventions)


def _check_storable(raw: Any, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise BadValue(f"nests deeper than {MAX_DEPTH} levels")
    if isinstance(raw, dict | list):
        for part in [*raw, *raw.values()] if isinstance(raw, dict) else raw:
            _check_storable(part, depth + 1)
    elif isinstance(raw, float) and not math.isfinite(raw):
        raise BadValue("holds something that is not a number")
    elif isinstance(raw, str) and whole_characters(raw) != raw:
        raise BadValue("has a broken character")


def _settled_date(raw: Any, conventions: Conventions) -> str:
    return parse_date(str(raw), conventions.day_first)


def _number(field: Field, raw: Any, conventions: Conventions) -> float:
    if isinstance(raw, bool):
        raise BadValue("is not a number")
    try:
        number: float = parse_number(raw) if isinstance(raw, str) else raw
    except Ambiguous:
        # Only now is the whole document read for its conventions.
        number = parse_number(raw, conventions.decimal)
    if abs(number) >= 1e40:
        raise BadValue("is too large")
    if field.kind == "integer" and number != int(number):
        raise BadValue("is not a whole number")
    return int(number) if field.kind == "integer" else number


def _choice(field: Field, written: str) -> Any:
    if written in field.choices:
        return written
    alike = [choice for choice in field.choices if squash(str(choice)) == squash(written)]
    if len(alike) == 1:
        return alike[0]
    if is_placeholder(written):
        return None
    raise BadValue(f"is not one of {', '.join(map(str, field.choices[:12]))}")
