"""A task's answer schema as the form that a model fills in.

Every value may be null, and no pattern or range is enforced, so that nothing forces a model to
invent. Dates and numbers are asked for as printed: typing then settles 01/02/2024 and 1.234 from
the document and the locale, or sends them to review, where a model would guess in silence.
"""

import json
from collections.abc import Iterator
from typing import Any

from doctriage_shared.places import Places
from doctriage_shared.tasks.schema import Field, Group, Node, Table, build, member_of, walk
from doctriage_shared.tasks.task import Task

_KINDS = {
    "string": "text",
    "number": "number, as printed",
    "integer": "whole number, as printed",
    "date": "date, as printed",
    "boolean": "true or false",
    "any": "any value; write an object or a list as a string of JSON",
}


class Form:
    def __init__(self, task: Task) -> None:
        self.root = build(task.answer_schema, {})
        self.schema = _schema(self.root)
        self.guide = "\n".join(_guide(self.root, ""))
        self.has_tables = any(isinstance(node, Table) for node in walk(self.root))


def _schema(node: Node) -> dict[str, Any]:
    """Within both OpenAI's strict mode and Gemini's subset of JSON Schema."""
    if isinstance(node, Table):
        return {"type": "array", "items": _schema(node.row)}
    if isinstance(node, Group):
        return {
            "type": "object",
            "properties": {key: _schema(member) for key, member in node.members.items()},
            "required": list(node.members),
            "additionalProperties": False,
        }
    if node.kind == "any":
        return {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "null")]}
    if node.choices and node.kind != "boolean":
        kind = node.kind if node.kind in ("number", "integer") else "string"
        # Gemini's enums hold only strings and numbers, so null stands beside the enum.
        return {"anyOf": [{"type": kind, "enum": list(node.choices)}, {"type": "null"}]}
    return {"type": ["boolean" if node.kind == "boolean" else "string", "null"]}


def _guide(node: Node, indent: str) -> Iterator[str]:
    """The fields in words, as some servers enforce a schema without showing it to the model."""
    if isinstance(node, Table):
        yield from _guide(node.row, indent)
    elif isinstance(node, Group):
        for key, member in node.members.items():
            description = " ".join(_description(member).split())
            yield f"{indent}- {_json(key)} ({_kind(member)}) {description}".rstrip()
            yield from _guide(member, indent + "  ")


def _description(node: Node) -> str:
    inner = _description(node.row) if isinstance(node, Table) else ""
    return inner if inner.startswith(node.description) else f"{node.description} {inner}"


def _kind(node: Node) -> str:
    if isinstance(node, Table):
        return f"list, each item: {_kind(node.row)}"
    if isinstance(node, Group):
        return "object"
    if node.choices:
        return f"one of {', '.join(map(_json, node.choices))}"
    return f"text, {node.format}" if node.kind == "string" and node.format else _KINDS[node.kind]


def filled_in(node: Node, value: Any, places: Places) -> Any:
    """Typed data as a model should have written it."""
    if isinstance(node, Table):
        return [filled_in(node.row, row, places) for row in value or ()]
    if isinstance(node, Group):
        return {
            key: filled_in(member, member_of(value, key), places)
            for key, member in node.members.items()
        }
    if isinstance(value, dict | list):
        return _json(value)
    if value is None or node.choices or node.kind not in ("number", "integer", "date"):
        return value
    return _as_printed(node, value, places)


def _as_printed(field: Field, value: Any, places: Places) -> str:
    equal = (place for place in places.find(value, field.kind) if place.likeness == 1)
    if (place := next(equal, None)) is None:
        return str(value)
    sign = "-" if isinstance(value, int | float) and value < 0 else ""
    return sign + places.content.text[place.start : place.end]


def read_back(node: Node, value: Any) -> Any:
    """A filled-in form with its free-form parts decoded. Anything out of shape stays as it is."""
    if isinstance(node, Table) and isinstance(value, list):
        return [read_back(node.row, row) for row in value]
    if isinstance(node, Group) and isinstance(value, dict):
        return {
            key: read_back(node.members[key], given) if key in node.members else given
            for key, given in value.items()
        }
    if isinstance(node, Field) and node.kind == "any" and str(value)[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, TypeError, RecursionError):
            return value
    return value


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
