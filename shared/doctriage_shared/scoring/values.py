"""When two typed values are the same."""

from collections.abc import Hashable
from typing import Any

import msgspec

from doctriage_shared.tasks.schema import Field
from doctriage_shared.text import is_identifier, similar, squash


def canonical(field: Field, value: Any) -> Hashable:
    """A key that equal values share; None for an empty one."""
    if value is None or value == "":
        return None
    if isinstance(value, dict | list):
        return msgspec.json.encode(value, order="sorted")
    if isinstance(value, str) and field.kind in ("string", "any") and field.rule.match != "exact":
        return squash(value) or value
    key: Hashable = value
    return key


def is_loose(field: Field, gold: Any) -> bool:
    """Whether text that is only similar to this gold counts as right."""
    if not isinstance(gold, str) or field.kind not in ("string", "any") or field.choices:
        return False
    return field.rule.match == "similar" or (field.rule.match == "auto" and not is_identifier(gold))


def same(field: Field, value: Any, gold: Any) -> bool:
    given, wanted = canonical(field, value), canonical(field, gold)
    if given == wanted:
        return True
    if isinstance(given, int | float) and isinstance(wanted, int | float):
        return field.rule.tolerance > 0 and abs(given - wanted) <= field.rule.tolerance + 1e-9
    if isinstance(given, str) and isinstance(wanted, str):
        return is_loose(field, gold) and similar(given, wanted)
    return False
