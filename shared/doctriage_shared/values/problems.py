"""Why a written value has no typed value."""

_PLACEHOLDERS = {"", "n/a", "n.a", "na", "none", "null", "nil", "unknown", "not available"}
_PLACEHOLDERS |= {"not applicable", "not found", "not provided", "not specified", "not stated"}


class BadValue(ValueError):
    """The message completes a sentence that starts with the field and the value."""

    code = "invalid"


class Ambiguous(BadValue):
    code = "ambiguous"


def two_readings(one: object, other: object) -> str:
    """What to say of a value that only the document's conventions would settle."""
    return f"could be {one} or {other}: write one of them, or set the task's locale"


def is_placeholder(written: str) -> bool:
    """Whether this stands where a number or date is absent, as "N/A" or a dash does."""
    return written.strip(" \t\n.-–—").casefold() in _PLACEHOLDERS
