"""Lessons from gold: which heading is which field, for one layout and for all."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from doctriage_shared.places import Places
from doctriage_shared.scoring.values import canonical, same
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Table, member_of
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.extractors.layout.tables.entries import lines_taken
from doctriage_workers.extractors.layout.tables.facts import facts_in, value_for
from doctriage_workers.extractors.layout.tables.lessons import (
    LayoutLesson,
    TableLesson,
    TableLessons,
)
from doctriage_workers.extractors.layout.tables.mapping import Mapping
from doctriage_workers.extractors.layout.tables.reading import best_attempt
from doctriage_workers.extractors.layout.tables.terms import fold
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, Target, Wanted


def learn_tables(task: RecordTask, solved: Sequence[Solved]) -> TableLessons:
    return TableLessons()
