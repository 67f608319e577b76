"""One array of a schema, read from a document."""

from typing import Any, NamedTuple

from doctriage_shared.places import Places
from doctriage_shared.records import Reason
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field, Group, Table
from doctriage_shared.tasks.shaping import shape
from doctriage_shared.text import squash
from doctriage_workers.extractors.layout.tables.lessons import TableLessons

_WORDS = {"quantity": ["qty", "menge"], "unit_price": ["price", "rate"], "amount": ["total", "ext"]}


class FoundTable(NamedTuple):
    """Typed rows, the numbers of the lines that they take up, and why they may be wrong."""

    rows: list[Any]
    lines: frozenset[int]
    problems: tuple[Reason, ...]


def read_table(
    task: RecordTask, table: Table, places: Places, lessons: TableLessons | None
) -> FoundTable:
    members = table.row.members if isinstance(table.row, Group) else {}
    keys = {
        squash(word): key
        for key, member in members.items()
        if isinstance(member, Field)
        for word in (key, *_WORDS.get(key, ()))
    }
    heading: list[str | None] = []
    rows, lines = [], set()
    for line in places.content.lines:
        named = [keys.get(squash(segment.text)) for segment in line.segments]
        if len(set(named) - {None}) > 1:
            heading = named
        elif heading and len(named) == len(heading):
            row = {k: s.text for k, s in zip(heading, line.segments, strict=True) if k}
            problems: list[Reason] = []
            typed = shape(table.row, row, places.conventions, problems)
            if not problems and any(map(squash, row.values())):
                rows.append(typed)
                lines.add(line.number)
    return FoundTable(rows, frozenset(lines), ())
