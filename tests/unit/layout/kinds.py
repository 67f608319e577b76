"""Documents of many kinds, each with its own schema and gold, as `kinds.txt` writes them."""

from pathlib import Path
from typing import NamedTuple

from doctriage_shared.content import Content
from doctriage_shared.tasks.record import RecordTask
from doctriage_workers.readers.formats import read
from tests.unit.layout.samples import task_of

KINDS = Path(__file__).with_name("kinds.txt")

_TYPES = {
    "": {"type": "string"},
    "#": {"type": "number"},
    "@": {"type": "string", "format": "date"},
    "?": {"type": "boolean"},
}


class Kind(NamedTuple):
    name: str
    task: RecordTask
    content: Content
    gold: dict


def read_kinds(path=KINDS):
    return [_kind(each) for each in path.read_text(encoding="utf-8").split("\n==== ")[1:]]


def _kind(written):
    head, _, rest = written.partition("\n----")
    (name, *lines), (format, text) = head.split("\n"), rest.split("\n", 1)
    properties, gold, rows, columns = {}, {}, [], {}
    for line in lines:
        cells = [cell.strip() for cell in line.split("|")]
        if line.startswith(" "):
            rows.append(dict(zip(columns, cells, strict=True)) if columns else cells[0])
        elif cells[0].endswith("[]"):
            key, rows = cells[0][:-2], []
            columns = dict(map(_typed, cells[2].split())) if cells[2] != "-" else {}
            items = {"type": "object", "properties": columns} if columns else _TYPES[""]
            properties[key] = {"type": "array", "description": cells[1], "items": items}
            gold[key] = rows
        else:
            key, schema = _typed(cells[0])
            properties[key], gold[key] = schema | {"description": cells[1]}, cells[2]
    task = task_of(**properties)
    return Kind(
        name, task, read(text.encode(), f".{format.strip() or 'txt'}"), task.typed(gold).data
    )


def _typed(written):
    key = written.rstrip("#@?")
    return key, _TYPES[written[len(key) :]]
