"""JSON and JSON Lines that users hand us."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from doctriage_shared.errors import UsageError

MAX_JSON_BYTES = 64 * 2**20


def decode_json(raw: bytes | str, where: str) -> Any:
    """Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        return json.loads(raw)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno} " if "\n" in error.doc else ""
        cause = f"{error.msg}: {line}column {error.colno}" if error.doc.strip() else "it is empty"
        raise UsageError(f"{where} is not valid JSON: {cause}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{where} is not Unicode text: save it as UTF-8") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{where} nests too deeply or holds an endless number") from None


def whole_characters(text: str) -> str:
    """JSON can spell a NUL or half of a character, which no database takes: each becomes "?"."""
    return text.replace("\0", "?").encode(errors="replace").decode()


def with_plain_keys(row: dict[str, Any]) -> dict[str, Any]:
    """Lets "ID" or " id" stand for `id`."""
    return {str(key).strip().casefold(): value for key, value in row.items()} | row


def read_json(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_JSON_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(raw) > MAX_JSON_BYTES:
        raise UsageError(f"{path} is larger than {MAX_JSON_BYTES >> 20} MiB")
    return decode_json(raw, str(path))


def read_jsonl(
    path: Path, on_bad_line: Callable[[int, str], None] | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. A bad line raises, unless `on_bad_line` takes it."""
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        try:
            row = _object_in(line.strip(), f"{path} line {number}")
        except UsageError as error:
            if on_bad_line is None:
                raise
            on_bad_line(number, str(error))
        else:
            yield number, row


def _object_in(line: str, where: str) -> dict[str, Any]:
    # A lone bracket is how an indented JSON file begins.
    row = None if line in ("[", "{") else decode_json(line, where)
    if not isinstance(row, dict):
        raise UsageError(f"{where} is not a JSON object: write one whole object on each line")
    return row


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.read(4))
        with path.open(encoding=encoding) as text:
            while line := text.readline(MAX_JSON_BYTES + 1):
                if len(line) > MAX_JSON_BYTES:
                    raise UsageError(f"{path} has a line longer than {MAX_JSON_BYTES >> 20} MiB")
                yield line
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{path} is not Unicode text: save it as UTF-8") from None


def write_jsonl(path: Path, rows: Iterable[Any]) -> None:
    with path.open("wb") as file:
        for row in rows:
            file.write(msgspec.json.encode(row) + b"\n")
