"""Nested results as flat rows: a header for each document, and its tables."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple, TypeAlias

import msgspec

from doctriage.service.results import Result
from doctriage_shared.records import Data

Cells: TypeAlias = dict[str, Any]

FIRST = ("document name", "document state")
LAST = ("document level", "document reasons", "document id", "document cursor")


class Flat(NamedTuple):
    """Columns are named by their field, as in `total` and `lines.amount`."""

    header: Cells
    tables: dict[str, list[Cells]]


class Sheet(NamedTuple):
    """The documents, and the columns of their headers and of each table."""

    documents: Iterator[Flat]
    header: list[str]
    tables: dict[str, list[str]]


@contextmanager
def flattened(blank: Data, results: Iterable[Result]) -> Iterator[Sheet]:
    """The columns are those of `blank`, an answer with one row in each table.

    Documents stored under an older schema may add others, so all are looked at first.
    """
    header: Cells = {}
    tables: dict[str, Cells] = {}

    def note_columns(flat: Flat) -> None:
        header.update(flat.header)
        for name, rows in flat.tables.items():
            for row in rows:
                tables.setdefault(name, {}).update(row)

    note_columns(_flatten({}, blank))
    with tempfile.TemporaryFile() as spool:
        for result in results:
            note_columns(flat := _flatten(_about(result), result.data or {}))
            spool.write(msgspec.json.encode(flat) + b"\n")
        own = [name for name in header if name not in FIRST + LAST]
        columns = {name: list(cells) for name, cells in tables.items()}
        yield Sheet(_read(spool), [*FIRST, *own, *LAST], columns)


def _read(spool: IO[bytes]) -> Iterator[Flat]:
    spool.seek(0)
    return (msgspec.json.decode(line, type=Flat) for line in spool)


def _about(result: Result) -> Cells:
    first = (", ".join(result.names), result.state)
    last = (result.level, "; ".join(result.reasons), result.id, result.cursor)
    return dict(zip(FIRST + LAST, first + last, strict=True))


def _flatten(about: Cells, data: Data) -> Flat:
    flat = Flat(about, {})
    _collect(data, "", flat.header, flat.tables, {})
    return flat


def _collect(value: Any, name: str, row: Cells, tables: dict[str, list[Cells]], at: Cells) -> None:
    """`at` holds the numbers of the enclosing rows, which tie an inner table to its outer one."""
    if isinstance(value, dict):
        for key, member in value.items():
            _collect(member, f"{name}.{key}" if name else key, row, tables, at)
    elif isinstance(value, list):
        for number, member in enumerate(value, 1):
            place = at | {f"{name} row": number}
            tables.setdefault(name, []).append(inner := dict(place))
            _collect(member, name, inner, tables, place)
    else:
        row[name] = value
