"""Tasks from a built-in name, a task file or a bare JSON Schema."""

import os
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import read_json
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import inline
from doctriage_shared.tasks.spec import TaskSpec
from doctriage_shared.tasks.task import Task
from doctriage_shared.values.conventions import locale_habits

_BUILT_IN = files(__package__) / "builtin"


def built_in_names() -> list[str]:
    return sorted(entry.name.removesuffix(".json") for entry in _BUILT_IN.iterdir())


def make_task(spec: TaskSpec) -> Task:
    """The task of a spec that is already checked."""
    if spec.spans is None:
        return RecordTask(spec)
    from doctriage_shared.tasks.span import SpanTask

    return SpanTask(spec, spec.spans)


def load_task(source: str | Path) -> Task:
    """A built-in task by its name, or the task in a file."""
    if source in built_in_names():
        return make_task(
            msgspec.json.decode((_BUILT_IN / f"{source}.json").read_bytes(), type=TaskSpec)
        )
    path = Path(source)
    if not os.path.isfile(path):
        raise UsageError(
            f"{source} is neither a task file nor a built-in task ({', '.join(built_in_names())})"
        )
    written = read_json(path)
    try:
        return parse_task(written, path.name.partition(".")[0])
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def parse_task(written: Any, name: str) -> Task:
    """The task in a decoded task file, or in a bare JSON Schema, which gets `name`."""
    if not isinstance(written, dict):
        raise UsageError("a task must be a JSON object")
    if "schema" not in written and "spans" not in written:
        _check_schema(written)
        written = {"description": written.get("description", ""), "schema": written}
    named = {"name": re.sub(r"^\W|[^\w .-]", "_", name[:100]) or "task"}
    stated = {key: value for key, value in written.items() if value is not None}
    try:
        spec = msgspec.convert(named | stated, TaskSpec, strict=False)
    except msgspec.ValidationError as error:
        hint = ": use default, vote or thesis" if str(error).endswith(".merge`") else ""
        raise UsageError(f"not a valid task: {error}{hint}") from None
    if (spec.schema is None) == (spec.spans is None):
        raise UsageError('a task has either "schema" or "spans"')
    if spec.thresholds.hard > spec.thresholds.easy:
        raise UsageError("the hard threshold must not be above the easy one")
    try:
        locale_habits(spec.locale)
    except LookupError:
        raise UsageError(f"unknown locale {spec.locale!r}: use one like en_GB or de_DE") from None
    _check_schema(spec.schema or {})
    try:
        msgspec.json.encode(spec)
    except UnicodeEncodeError:
        raise UsageError("the task has half of a character, such as \\ud83d: remove it") from None
    # The check above does not look into the places that only a `$ref` leads to.
    inline(spec.schema or {}, _check_schema)
    return make_task(spec)


def _check_schema(schema: Any) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        where = "/".join(map(str, error.absolute_path)) or "its top"
        # Of the forms that a keyword may take, the first is the usual one.
        cause = (error.context[0] if error.context else error).message[:200]
        hint = '; a date is a "string" with "format": "date"' * (error.instance == "date")
        raise UsageError(f"not a valid JSON Schema at {where}: {cause}{hint}") from None
    except RecursionError:
        raise UsageError("the schema nests too deeply") from None
