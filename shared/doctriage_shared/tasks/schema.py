"""A JSON Schema as a tree of groups, tables and fields."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias
from urllib.parse import unquote

from msgspec import Struct

from doctriage_shared.errors import UsageError
from doctriage_shared.records import Path
from doctriage_shared.tasks.spec import FieldRule

MAX_DEPTH = 16
MAX_NODES = 5_000

_HUMP = re.compile(r"(?<=[a-zß-ÿ\d])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

Kind: TypeAlias = Literal["string", "number", "integer", "boolean", "date", "any"]


class Field(Struct, frozen=True):
    """A leaf. `name` is its dotted path without row numbers; `table` names the nearest array,
    which is `nested` if it is within another.
    """

    name: str
    kind: Kind
    description: str = ""
    choices: tuple[Any, ...] = ()
    format: str | None = None
    table: str | None = None
    rule: FieldRule = FieldRule()
    nested: bool = False

    @property
    def key(self) -> str:
        return self.name.rstrip(".").rpartition(".")[2]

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


def inline(
    schema: dict[str, Any], check: Callable[[Any], None] = lambda part: None
) -> dict[str, Any]:
    """The schema with `$ref` and `allOf` expanded, and "X or null" as a nullable X.

    `check` sees each part that a `$ref` points to, before it is used.
    """
    nodes = 0

    @cache
    def follow(ref: str) -> Any:
        check(part := _follow(schema, ref))
        return part

    def expand(node: Any, depth: int, refs: tuple[str, ...]) -> dict[str, Any]:
        nonlocal nodes
        nodes += 1
        if max(depth, len(refs) // 4) > MAX_DEPTH or nodes > MAX_NODES:
            raise UsageError(
                f"the schema nests deeper than {MAX_DEPTH} levels "
                f"or has more than {MAX_NODES:,} parts: split the task"
            )
        if not isinstance(node, dict):
            return {}
        own = {key: value for key, value in node.items() if key not in _NOT_KEPT}
        if "properties" in node:
            members = node["properties"].items()
            own["properties"] = {key: expand(each, depth + 1, refs) for key, each in members}
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict) or (key in node and key == "items"):
                own[key] = expand(node[key], depth + 1, refs)
        merged: dict[str, Any] = {}
        if (ref := node.get("$ref")) in refs:
            raise UsageError(f"$ref {ref!r} refers to itself: write out the levels that you need")
        if ref is not None:
            merged = expand(follow(ref), depth, (*refs, ref))
        for part in node.get("allOf", ()):
            merged = _merge(merged, expand(part, depth, refs))
        if options := node.get("anyOf") or node.get("oneOf"):
            merged = _merge(merged, _either([expand(option, depth, refs) for option in options]))
        merged = _merge(merged, own)
        # OpenAPI's way to say "or null".
        return _either([merged, {"type": "null"}]) if node.get("nullable") is True else merged

    return expand(schema, 0, ())


_NOT_KEPT = {"$ref", "$defs", "definitions", "$schema", "$id", "allOf", "anyOf", "oneOf"}
_NOT_KEPT |= {"nullable", "not", "if", "then", "else", "dependentSchemas", "patternProperties"}
_NOT_KEPT |= {"contains", "prefixItems", "propertyNames"}


def _follow(schema: dict[str, Any], ref: str) -> Any:
    if ref != "#" and not ref.startswith("#/"):
        raise UsageError(f"$ref {ref!r} is no path within the schema: use one like #/$defs/name")
    target: Any = schema
    for step in unquote(ref).split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        parts = {str(n): part for n, part in enumerate(target)} if type(target) is list else target
        if not isinstance(parts, dict) or key not in parts:
            raise UsageError(f"$ref {ref!r} points to nothing in the schema")
        target = parts[key]
    return target


def _merge(a: dict[str, Any], b: dict[str, Any]) -> dict[str, Any]:
    merged = a | b
    if "properties" in a and "properties" in b:
        members = a["properties"]
        merged["properties"] = members | {
            key: _merge(members.get(key, {}), member) for key, member in b["properties"].items()
        }
    if "required" in a and "required" in b:
        merged["required"] = list(dict.fromkeys(a["required"] + b["required"]))
    return merged


def _either(options: list[dict[str, Any]]) -> dict[str, Any]:
    """One schema that admits every option. Objects become one object with all their fields."""
    real = [option for option in options if types_of(option) != ["null"]]
    if all(option == real[0] for option in real):
        real = real[:1]
    types = list(dict.fromkeys(kind for option in options for kind in types_of(option)))
    union: dict[str, Any] = dict(real[0]) if len(real) == 1 else {}
    if len(real) > 1:
        members = defaultdict(list)
        for option in real:
            for key, member in option.get("properties", {}).items():
                members[key].append(member)
        if members:
            union["properties"] = {key: _either(versions) for key, versions in members.items()}
        if rows := [option["items"] for option in real if "items" in option]:
            union["items"] = _either(rows)
        if all(_choices(option) for option in real):
            choices = [choice for option in real for choice in _choices(option)]
            union["enum"] = [each for n, each in enumerate(choices) if each not in choices[:n]]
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
    schema: dict[str, Any],
    rules: dict[str, FieldRule],
    name: str = "",
    tables: tuple[str, ...] = (),
) -> Node:
    """The tree of an inlined schema."""
    types = [kind for kind in types_of(schema) if kind != "null"]
    description = schema.get("description") or schema.get("title") or ""
    if schema.get("properties"):
        members = {
            key: build(member, rules, f"{name}.{key}" if name else key, tables)
            for key, member in schema["properties"].items()
        }
        return Group(name, members, description)
    if "array" in types:
        row = {"description": description} | schema.get("items", {})
        return Table(name, build(row, rules, name, (*tables, name)), description)
    choices, form = tuple(_choices(schema)), schema.get("format")
    rule = rules.get(name, FieldRule())
    table = tables[-1] if tables else None
    return Field(name, _kind(types, form), description, choices, form, table, rule, len(tables) > 1)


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
    """A path for a sentence: `("lines", 2, "unitPrice")` is "row 3 of lines: unit price"."""
    parts: list[str] = []
    names: list[str] = []
    for step in path:
        if isinstance(step, int):
            parts.append(f"row {step + 1} of {' '.join(names)}" if names else f"row {step + 1}")
            names = []
        else:
            names.append(_show_key(step))
    return ": ".join([*parts, " ".join(names)] if names else parts)


def _show_key(key: str) -> str:
    first, *rest = _HUMP.split(key.replace("_", " "))
    return " ".join([first, *(word.lower() if word[1:].islower() else word for word in rest)])
