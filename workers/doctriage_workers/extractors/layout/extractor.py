"""The `layout` extractor."""

import re
from typing import Any

from doctriage_shared.errors import UsageError
from doctriage_shared.places import Places
from doctriage_shared.records import Rung
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field, Group, Node
from doctriage_shared.tasks.task import Task
from doctriage_workers.extractors.extractor import Extractor, Job, Reply
from doctriage_workers.extractors.layout.vocabulary import labels_for


class LayoutExtractor(Extractor):
    rung = Rung("layout", learns=True)

    def check(self, task: Task) -> None:
        if not isinstance(task, RecordTask):
            raise UsageError("layout fills records, not spans: name a model or a tagger")

    def extract(self, job: Job) -> Reply:
        assert isinstance(job.task, RecordTask)
        return Reply(_fill(job.task.root, Places(job.content, job.task.spec.locale)))


def _fill(node: Node, places: Places) -> Any:
    if isinstance(node, Group):
        return {key: _fill(member, places) for key, member in node.members.items()}
    if not isinstance(node, Field):
        return []
    text = places.content.text
    for label in labels_for(node):
        for found in re.finditer(r"\W*".join(label) + r"\W*(.+)", text, re.IGNORECASE):
            if node.kind == "string":
                return found[1].split("  ")[0]
            typed = places.dates if node.kind == "date" else places.numbers
            for each in typed:
                if found.start(1) <= each.start < found.end():
                    return each.readings[0]
    return None
