"""What gold has taught about tables."""

from collections.abc import Sequence

from msgspec import Struct

from doctriage_shared.tasks.record import RecordTask
from doctriage_workers.extractors.extractor import Solved


class TableLessons(Struct, frozen=True):
    documents: int = 0


def learn_tables(task: RecordTask, solved: Sequence[Solved]) -> TableLessons:
    return TableLessons(len(solved))
