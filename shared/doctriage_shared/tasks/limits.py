"""What a schema asks of values beyond their types: patterns, bounds, and being there at all."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from doctriage_shared.records import Data, Reason
from doctriage_shared.tasks.schema import show_path, types_of
from doctriage_shared.tasks.shaping import is_empty

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_KEYWORDS = {"pattern", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"}
_KEYWORDS |= {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "enum", "const"}

PATTERN_SECONDS = 0.5


class Limits:
    def __init__(self, schema: dict[str, Any]) -> None:
        self._limits = _limits(schema)

    def broken_by(self, data: Data) -> Iterator[Reason]:
        for error in self._validator.iter_errors(data) if self._limits else ():
            path = tuple(error.absolute_path)
            if isinstance(error.cause, TimeoutError):
                # Each further row could take as long, and one fault is enough for a review.
                yield Reason("invalid", f"{show_path(path)} {error.message}", path)
                return
            if error.validator in ("required", "uniqueItems"):
                yield Reason("invalid", f"{show_path(path)} {error.message}", path)
            elif error.validator in ("minItems", "maxItems"):
                bound = "at least" if error.validator == "minItems" else "at most"
                text = f"{show_path(path)} must have {bound} {error.validator_value} rows"
                yield Reason("invalid", text.replace(" 1 rows", " one row"), path)
            elif not is_empty(error.instance):
                yield Reason("invalid", f"{show_path(path)}: {error.message[-120:]}", path)

    @cached_property
    def _validator(self) -> "Validator":
        from jsonschema import Draft202012Validator, ValidationError, validators

        def required(_: Any, keys: list[str], group: Any, __: Any) -> Iterator[ValidationError]:
            # An object that is empty as a whole is absent, and so lacks nothing.
            for key in keys if isinstance(group, dict) and not is_empty(group) else ():
                if group.get(key) is None:
                    yield ValidationError("is required but empty", path=[key])

        def unique(_: Any, wanted: bool, rows: Any, __: Any) -> Iterator[ValidationError]:
            # The library's own check compares every row with every other.
            first: dict[bytes, int] = {}
            for number, row in enumerate(rows if wanted and isinstance(rows, list) else ()):
                earlier = first.setdefault(msgspec.json.encode(row, order="sorted"), number)
                if earlier != number:
                    yield ValidationError(f"repeats row {earlier + 1}", path=[number])

        def pattern(_: Any, wanted: str, text: Any, __: Any) -> Iterator[ValidationError]:
            # Python's own `re` cannot be stopped once it backtracks.
            import regex

            try:
                if isinstance(text, str) and not regex.search(
                    wanted, text, timeout=PATTERN_SECONDS
                ):
                    yield ValidationError(f"{text!r} does not match {wanted!r}")
            except TimeoutError as error:
                advice = "takes too long to check: simplify its pattern in the task"
                yield ValidationError(advice, cause=error)

        checks = {"required": required, "uniqueItems": unique, "pattern": pattern}
        extended = validators.extend(Draft202012Validator, checks)  # type: ignore[no-untyped-call]
        validator: Validator = extended(self._limits)
        return validator


def _limits(node: dict[str, Any]) -> dict[str, Any]:
    """Only the parts of a schema that limit values. What is nullable may always be empty."""
    keywords = _KEYWORDS - {"minItems"} if "null" in types_of(node) else _KEYWORDS
    members = node.get("properties", {})
    required = [
        key
        for key in node.get("required", ())
        if key in members and "null" not in types_of(members[key])
    ]
    limited = {key: limits for key, member in members.items() if (limits := _limits(member))}
    items = _limits(node["items"]) if "items" in node else {}
    parts = {"required": required, "properties": limited, "items": items}
    own = {key: value for key, value in node.items() if key in keywords}
    return own | {key: part for key, part in parts.items() if part}
