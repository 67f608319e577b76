"""A JSON Schema as a tree of groups, tables and fields."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from doctriage_shared.errors import UsageError
from doctriage_shared.records import Path
from doctriage_shared.tasks.spec import FieldRule

MAX_DEPTH = 16
MAX_NODES = 5_000

Kind: TypeAlias = Literal["string", "number", "integer", "boolean", "date", "any"]


class Field(Struct, frozen=True):
    """A leaf. `name` is its dotted path without row numbers; `table` names the nearest array."""

    name: str
    kind: Kind
    description: str = ""
    choices: tuple[Any, ...] = ()
    format: str | None = None
    table: str | None = None
    rule: FieldRule = FieldRule()

    @property
    def key(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def critical(self) -> bool:
        if self.rule.critical is not None:
            return self.rule.critical
        return self.table is None or self.kind != "string"


class Group(Struct, frozen=True):
    """An object."""

    name: str
    members: dict[str, "Node"]
    description: str = ""


class Table(Struct, frozen=True):
    """An array, of groups or of plain values."""

    name: str
    row: "Node"
    description: str = ""


Node: TypeAlias = Field | Group | Table


class Cell(NamedTuple):
    """One value of one field. An empty cell's value is None."""

    path: Path
    field: Field
    value: Any


def inline(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema with `$ref` and `allOf` expanded, and "X or null" as a nullable X."""
    nodes = 0

    def expand(node: Any, depth: int) -> dict[str, Any]:
        nonlocal nodes
        nodes += 1
        if depth > MAX_DEPTH or nodes > MAX_NODES:
            raise UsageError(
                f"the schema refers to itself, nests deeper than {MAX_DEPTH} levels "
                f"or has more than {MAX_NODES:,} parts"
            )
        if not isinstance(node, dict):
            return {}
        own = {key: value for key, value in node.items() if key not in _NOT_KEPT}
        if "properties" in node:
            own["properties"] = {k: expand(v, depth + 1) for k, v in node["properties"].items()}
        if "items" in node:
            own["items"] = expand(node["items"], depth + 1)
        parts = [_follow(schema, node["$ref"])] if "$ref" in node else []
        merged: dict[str, Any] = {}
        for part in [*parts, *node.get("allOf", ())]:
            merged = _merge(merged, expand(part, depth + 1))
        if options := node.get("anyOf") or node.get("oneOf"):
            merged = _merge(merged, _either([expand(option, depth + 1) for option in options]))
        return _merge(merged, own)

    return expand(schema, 0)


_NOT_KEPT = {"$ref", "$defs", "definitions", "$schema", "$id", "allOf", "anyOf", "oneOf"}


def _follow(schema: dict[str, Any], ref: str) -> Any:
    if not ref.startswith("#"):
        raise UsageError(f"$ref {ref!r} points outside the schema: copy that part into $defs")
    target: Any = schema
    for key in ref.split("/")[1:]:
        key = key.replace("~1", "/").replace("~0", "~")
        if not isinstance(target, dict) or key not in target:
            raise UsageError(f"$ref {ref!r} points to nothing in the schema")
        target = target[key]
    return target


def _merge(a: dict[str, Any], b: dict[str, Any]) -> dict[str, Any]:
    merged = a | b
    if "properties" in a and "properties" in b:
        merged["properties"] = a["properties"] | b["properties"]
    if "required" in a and "required" in b:
        merged["required"] = list(dict.fromkeys(a["required"] + b["required"]))
    return merged


def _either(options: list[dict[str, Any]]) -> dict[str, Any]:
    """One schema that admits every option. Objects become one object with all their fields."""
    real = [option for option in options if types_of(option) != ["null"]]
    types = list(dict.fromkeys(kind for option in options for kind in types_of(option)))
    union: dict[str, Any] = dict(real[0]) if len(real) == 1 else {}
    if len(real) > 1:
        for option in real:
            union = _merge(union, {k: option[k] for k in ("properties", "items") if k in option})
        if all(_choices(option) for option in real):
            union["enum"] = [choice for option in real for choice in _choices(option)]
    if "enum" in union and "null" in types and None not in union["enum"]:
        union["enum"] = [*union["enum"], None]
    return union | ({"type": types} if types else {})


def _choices(schema: dict[str, Any]) -> list[Any]:
    listed = [schema["const"]] if "const" in schema else schema.get("enum", ())
    return [choice for choice in listed if choice is not None]


def types_of(schema: dict[str, Any]) -> list[str]:
    """The JSON types that a schema admits, whether stated or implied."""
    stated = schema.get("type")
    if stated:
        return [stated] if isinstance(stated, str) else list(stated)
    if "properties" in schema or "items" in schema:
        return ["object" if "properties" in schema else "array"]
    names = {str: "string", bool: "boolean", int: "integer", float: "number"}
    return list(dict.fromkeys(names[type(c)] for c in _choices(schema) if type(c) in names))


def build(
    schema: dict[str, Any], rules: dict[str, FieldRule], name: str = "", table: str | None = None
) -> Node:
    """The tree of an inlined schema."""
    types = [kind for kind in types_of(schema) if kind != "null"]
    description = schema.get("description") or schema.get("title") or ""
    if schema.get("properties"):
        members = {
            key: build(member, rules, f"{name}.{key}" if name else key, table)
            for key, member in schema["properties"].items()
        }
        return Group(name, members, description)
    if "array" in types:
        row = {"description": description} | schema.get("items", {})
        return Table(name, build(row, rules, name, name), description)
    choices, form = tuple(_choices(schema)), schema.get("format")
    rule = rules.get(name, FieldRule())
    return Field(name, _kind(types, form), description, choices, form, table, rule)


def _kind(types: list[str], form: str | None) -> Kind:
    if types == ["string"]:
        return "date" if form == "date" else "string"
    if types == ["integer"]:
        return "integer"
    if types == ["boolean"]:
        return "boolean"
    return "number" if types and set(types) <= {"number", "integer"} else "any"


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Table):
        yield from walk(node.row)
    elif isinstance(node, Group):
        for member in node.members.values():
            yield from walk(member)


def cells_of(node: Node, value: Any, path: Path = ()) -> Iterator[Cell]:
    if isinstance(node, Field):
        yield Cell(path, node, None if value == "" else value)
    elif isinstance(node, Table):
        for number, row in enumerate(value if isinstance(value, list) else ()):
            yield from cells_of(node.row, row, (*path, number))
    else:
        for key, member in node.members.items():
            yield from cells_of(member, member_of(value, key), (*path, key))


def member_of(group: Any, key: str) -> Any:
    return group.get(key) if isinstance(group, dict) else None


def show_path(path: Path) -> str:
    """A path for a sentence: `("lines", 2, "unit_price")` is "lines row 3 unit price"."""
    return " ".join(
        f"row {step + 1}" if isinstance(step, int) else step.replace("_", " ") for step in path
    )
