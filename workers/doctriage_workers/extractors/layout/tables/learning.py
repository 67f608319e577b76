"""Lessons from gold: which heading is which field, for one layout and for all."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from doctriage_shared.places import Places
from doctriage_shared.scoring.values import canonical
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Table, cells_of, member_of
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.extractors.layout.tables.entries import lines_taken
from doctriage_workers.extractors.layout.tables.facts import value_for
from doctriage_workers.extractors.layout.tables.labels import labelled_values
from doctriage_workers.extractors.layout.tables.lessons import (
    LayoutLesson,
    TableLesson,
    TableLessons,
)
from doctriage_workers.extractors.layout.tables.mapping import Mapping
from doctriage_workers.extractors.layout.tables.reading import surveys_of
from doctriage_workers.extractors.layout.tables.terms import fold
from doctriage_workers.extractors.layout.tables.values import typed_text
from doctriage_workers.extractors.layout.tables.wanted import SURE, Target, Wanted, outer_tables

NEWEST = 300
"""Only so many documents are studied, which bounds a refit's time and the lessons' size."""

_AGREES = 0.7
_LINES = ("first", "wrapped", "all")


def learn_tables(task: RecordTask, solved: Sequence[Solved]) -> TableLessons:
    """`solved` is oldest first. For a layout the newest gold wins; for a heading, the majority."""
    lessons = {table.name: _learn(task, table, solved[-NEWEST:]) for table in outer_tables(task)}
    return TableLessons({name: each for name, each in lessons.items() if each != TableLesson()})


def _learn(task: RecordTask, table: Table, solved: Sequence[Solved]) -> TableLesson:
    wanted = Wanted(task, table, {})
    layouts: dict[str, LayoutLesson] = {}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for content, data in solved:
        gold = _Gold(wanted, data, Places(content, task.spec.locale))
        for survey in surveys_of(wanted, gold.places) if gold.values else ():
            studied = [(each, gold.study(each)) for each in (*survey.tables, *survey.others)]
            has_source = any(lesson.columns for _, lesson in studied)
            for mapping, lesson in studied:
                key = mapping.grid.layout.key
                if lesson.columns:
                    layouts[key] = _merged(layouts.get(key, LayoutLesson()), lesson)
                elif has_source and mapping in survey.tables and gold.lacks(mapping):
                    layouts[key] = LayoutLesson(ignored=True)
                for column, name in lesson.columns.items():
                    votes[fold(mapping.grid.names.get(column, ""))][name] += 1
            for label, texts in labelled_values(survey).items():
                if name := gold.field_of(texts, wanted.scores(label)):
                    votes[label][name] += 1
            if has_source:
                break
    return TableLesson(dict(_headings(votes, wanted)), layouts)


def _merged(older: LayoutLesson, newer: LayoutLesson) -> LayoutLesson:
    """A column that was empty in the newer document keeps what the older one taught."""
    moved = set(newer.columns.values()) - {""}
    kept = {key: name for key, name in older.columns.items() if name not in moved}
    return LayoutLesson(kept | newer.columns, older.lines | newer.lines)


def _headings(votes: dict[str, Counter[str]], wanted: Wanted) -> Iterator[tuple[str, str]]:
    """One sender's odd use of a heading must not overrule its plain sense for all the others."""
    for heading, counts in votes.items():
        name, count = counts.most_common(1)[0]
        is_news = wanted.scores(heading).get(name, 0) < SURE
        enough = 3 if wanted.best(heading) >= SURE else 1
        if heading and name and is_news and count >= max(enough, _AGREES * counts.total()):
            yield heading, name


class _Gold:
    """One document's right values, field by field."""

    def __init__(self, wanted: Wanted, data: object, places: Places) -> None:
        self.wanted, self.places = wanted, places
        for key in wanted.table.name.split("."):
            data = member_of(data, key)
        self.values: dict[str, Counter[Hashable]] = defaultdict(Counter)
        for cell in cells_of(wanted.table, data):
            if cell.value is not None:
                self.values[cell.field.name][canonical(cell.field, cell.value)] += 1

    def share(self, target: Target, texts: Sequence[str]) -> float:
        """How many of these texts are values of a field, each gold value serving once."""
        gold = self.values.get(target.name)
        if not gold or not texts:
            return 0.0
        is_typed = target.expects in ("number", "date")
        own = ((is_typed and value_for(target, text)) or text for text in texts)
        found = Counter(canonical(target.field, typed_text(target, t, self.places)) for t in own)
        return (found & gold).total() / len(texts)

    def field_of(self, texts: Sequence[str], named: dict[str, float]) -> str | None:
        """The field whose values a label has, if they are too many and varied for chance."""
        texts = [text for text in texts if text][:50]
        targets = self.wanted.targets
        shares = {name: self.share(target, texts) for name, target in targets.items()}
        name = max(shares, key=lambda name: (shares[name], named.get(name, 0)))
        is_telling = len(set(texts)) > 1 or (
            targets[name].expects != "number" and len(self.values[name]) == 1 and len(texts[0]) > 2
        )
        return name if shares[name] >= _AGREES and is_telling else None

    def _texts(self, mapping: Mapping, key: str, lines: str) -> list[str]:
        grid = mapping.grid
        return [text for record in grid.sample if (text := grid.text(record, key, lines))]

    def study(self, mapping: Mapping) -> LayoutLesson:
        """Which of a layout's columns hold which field; no columns if it holds no rows."""
        found = []
        for key in mapping.grid.shapes:
            texts = {lines: self._texts(mapping, key, lines) for lines in _LINES}
            for name, target in self.wanted.targets.items():
                usual = lines_taken(target)
                options = [
                    lines for lines in _LINES if lines == usual or texts[lines] != texts[usual]
                ]
                share, _, lines = max(
                    (self.share(target, texts[n]), n == usual, n) for n in options
                )
                # Equal columns, as price and amount are for single items, stay as they were read.
                is_kept = mapping.columns.get(name) == key
                is_chance = (
                    not is_kept
                    and len(set(texts[usual])) < 2
                    and len(texts[usual][0:1] and texts[usual][0]) < 3
                )
                if share >= _AGREES and not is_chance:
                    found.append(
                        (share + 0.1 * is_kept, key, name, lines if len(options) > 1 else "")
                    )
        lesson = LayoutLesson()
        for _, key, name, lines in sorted(found, key=lambda each: -each[0]):
            if key not in lesson.columns and name not in lesson.columns.values():
                lesson.columns[key] = name
                lesson.lines.update({name: lines} if lines else {})
        if 2 * len(lesson.columns) < len(self.values) or len(lesson.columns) < min(
            2, len(self.values)
        ):
            return LayoutLesson()
        for name, key in mapping.columns.items():
            is_moved = name not in self.values or name in lesson.columns.values()
            if is_moved and mapping.grid.shapes[key]:
                lesson.columns.setdefault(key, "")
        return lesson

    def lacks(self, mapping: Mapping) -> bool:
        """Whether a table's rows are none of the gold's."""
        shares = [
            self.share(self.wanted.targets[name], self._texts(mapping, key, "wrapped"))
            for name, key in mapping.columns.items()
        ]
        return sum(shares) < 0.5 * len(shares)
