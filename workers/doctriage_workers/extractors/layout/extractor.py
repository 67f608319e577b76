"""The `layout` extractor."""

from collections.abc import Sequence
from typing import Any

import msgspec

from doctriage_shared.errors import UsageError
from doctriage_shared.records import Rung
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Group, Node
from doctriage_shared.tasks.task import Task
from doctriage_workers.extractors.einvoice import from_embedded
from doctriage_workers.extractors.extractor import Extractor, Job, Reply, Solved
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.fields import read_fields
from doctriage_workers.extractors.layout.lessons import decode_lessons
from doctriage_workers.extractors.layout.notes import Notes
from doctriage_workers.extractors.layout.tables import read_table
from doctriage_workers.extractors.layout.tables.wanted import outer_tables


class LayoutExtractor(Extractor):
    rung = Rung("layout", learns=True)

    def __init__(self) -> None:
        self._notes = Notes()

    def check(self, task: Task) -> None:
        _record_task(task)

    def extract(self, job: Job) -> Reply:
        if embedded := from_embedded(job.task, job.content):
            return embedded
        task, lessons = _record_task(job.task), decode_lessons(job.lessons)
        document = Document(task, job.content, self._notes.on(task, job.content))
        tables = {
            each.name: read_table(document, each, lessons.tables) for each in outer_tables(task)
        }
        rows = {name: found.rows for name, found in tables.items()}
        lines = frozenset[int]().union(*(found.lines for found in tables.values()))
        fields = read_fields(document, lessons, rows, lines)
        problems = (problem for found in tables.values() for problem in found.problems)
        return Reply(_nested(task.root, fields.values | rows), (*fields.problems, *problems))

    def learn(self, task: Task, solved: Sequence[Solved]) -> bytes | None:
        from doctriage_workers.extractors.layout.learning import learn

        if not solved:
            return None
        return msgspec.json.encode(learn(_record_task(task), solved, self._notes))


def _record_task(task: Task) -> RecordTask:
    if not isinstance(task, RecordTask):
        raise UsageError("layout fills records, not spans: name a model or a tagger as extractor")
    return task


def _nested(node: Node, values: dict[str, Any]) -> Any:
    if isinstance(node, Group):
        return {key: _nested(member, values) for key, member in node.members.items()}
    return values[node.name]
