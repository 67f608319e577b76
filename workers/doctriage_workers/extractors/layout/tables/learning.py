"""Lessons from gold: which heading is which field, for one layout and for all."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import msgspec

from doctriage_shared.places import Places
from doctriage_shared.records import Data
from doctriage_shared.scoring.values import canonical
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import cells_of, member_of
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.outline import outline_of
from doctriage_workers.extractors.layout.tables.entries import lines_taken
from doctriage_workers.extractors.layout.tables.facts import value_for
from doctriage_workers.extractors.layout.tables.labels import labelled_values
from doctriage_workers.extractors.layout.tables.lessons import (
    LayoutLesson,
    TableLesson,
    TableLessons,
)
from doctriage_workers.extractors.layout.tables.mapping import Mapping
from doctriage_workers.extractors.layout.tables.outlined import heading_of, outlined
from doctriage_workers.extractors.layout.tables.reading import surveys_of
from doctriage_workers.extractors.layout.tables.survey import Survey
from doctriage_workers.extractors.layout.tables.terms import fold
from doctriage_workers.extractors.layout.tables.values import typed_text
from doctriage_workers.extractors.layout.tables.wanted import SURE, Target, Wanted, outer_tables

_AGREES = 0.7
_OFTEN = 0.05
_RECENT = 10
_FADES = 0.8
T = TypeVar("T")
_LINES = ("first", "wrapped", "all")


class _Taught(NamedTuple):
    """By one document: lessons by layout, and the field that each heading stands for."""

    layouts: list[tuple[str, LayoutLesson]]
    votes: list[tuple[str, str]]
    is_empty: bool


def learn_tables(task: RecordTask, solved: Iterable[tuple[Document, Data]]) -> TableLessons:
    """`solved` is oldest first. A layout follows its recent gold, and a heading the majority."""
    taught: dict[str, list[_Taught]] = {table.name: [] for table in outer_tables(task)}
    for document, gold in solved if taught else ():
        for name, own in taught.items():
            find = partial(_taught_by, Wanted(task, task.tables[name]), document.places, gold)
            own.append(document.noted(("taught", name, msgspec.json.encode(gold)), find))
    lessons = {
        name: _learn(Wanted(task, task.tables[name]), own) for name, own in taught.items() if own
    }
    return TableLessons(lessons)


def _learn(wanted: Wanted, by_document: Sequence[_Taught]) -> TableLesson:
    layouts: dict[str, list[LayoutLesson]] = defaultdict(list)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for taught in by_document:
        for key, lesson in taught.layouts:
            layouts[key].append(lesson)
        for heading, name in taught.votes:
            votes[heading][name] += 1
    merged = {key: _merged(lessons) for key, lessons in layouts.items()}
    empty = sum(taught.is_empty for taught in by_document)
    return TableLesson(dict(_headings(votes, wanted)), merged, empty > _OFTEN * len(by_document))


def _taught_by(wanted: Wanted, places: Places, data: Data) -> _Taught:
    gold = _Gold(wanted, data, places)
    taught = _Taught([], [], not gold.values)
    if found := outlined(outline_of(places.content), wanted):
        for path in dict.fromkeys(path for values in found.values for path in values):
            heading = heading_of(path)
            if named := gold.field_of(found.texts(path), wanted.scores(heading)):
                taught.votes.append((fold(heading), named))
    for survey in surveys_of(wanted, gold.places) if gold.values else ():
        studied = gold.lessons(survey)
        for mapping, lesson in studied:
            taught.layouts.append((mapping.grid.layout.key, lesson))
            for key, heading in mapping.grid.names.items():
                if not lesson.ignored and mapping.grid.shapes[key]:
                    taught.votes.append((fold(heading), lesson.columns.get(key, "")))
        in_columns = {name for _, lesson in studied for name in lesson.columns.values()}
        for label, texts in labelled_values(survey).items():
            named = gold.field_of(texts, wanted.scores(label))
            if named and named not in in_columns:
                taught.votes.append((label, named))
        if studied:
            break
    return taught


def _merged(lessons: Sequence[LayoutLesson]) -> LayoutLesson:
    """What most of a layout's recent documents teach, so that one slip in gold does no harm."""
    lessons = lessons[-_RECENT:]
    if _favoured([lesson.ignored for lesson in lessons]):
        return LayoutLesson(ignored=True)
    lessons = [lesson for lesson in lessons if not lesson.ignored]
    names = dict.fromkeys(name for lesson in lessons for name in lesson.unfilled)
    places = [{name: key for key, name in each.columns.items() if name} for each in lessons]
    by_column = _favoured_by_key([lesson.columns for lesson in lessons])
    columns = {key: "" for key, name in by_column.items() if not name}
    for name, key in _favoured_by_key(places).items():
        columns |= {key: name} if by_column[key] == name else {}
    return LayoutLesson(
        columns,
        _favoured_by_key([lesson.lines for lesson in lessons]),
        tuple(n for n in names if _favoured([n in lesson.unfilled for lesson in lessons])),
    )


def _favoured(choices: Sequence[T]) -> T:
    """The commonest choice, a newer one counting for more."""
    weights: dict[T, float] = defaultdict(float)
    for age, choice in enumerate(reversed(choices)):
        weights[choice] += _FADES**age
    return max(weights, key=weights.__getitem__)


def _favoured_by_key(tables: Sequence[dict[str, str]]) -> dict[str, str]:
    keys = dict.fromkeys(key for table in tables for key in table)
    return {key: _favoured([table[key] for table in tables if key in table]) for key in keys}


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
        self._typed: dict[tuple[Target, str], Hashable] = {}
        for key in wanted.table.name.split("."):
            data = member_of(data, key)
        self.values: dict[str, Counter[Hashable]] = defaultdict(Counter)
        for cell in cells_of(wanted.table, data):
            if cell.value is not None:
                self.values[cell.field.name][canonical(cell.field, cell.value)] += 1

    def share(self, target: Target, texts: Sequence[str], least: float = _AGREES) -> float:
        """How many texts are values of a field, each gold value serving once. 0 below `least`."""
        gold = self.values.get(target.name)
        if not gold or not texts:
            return 0.0
        left, misses = dict(gold), 0
        for text in texts:
            value = self._value(target, text)
            if left.get(value):
                left[value] -= 1
            elif (misses := misses + 1) > (1 - least) * len(texts) + 1e-9:
                return 0.0
        return (len(texts) - misses) / len(texts)

    def _value(self, target: Target, text: str) -> Hashable:
        if (target, text) not in self._typed:
            own = (target.expects in ("number", "date") and value_for(target, text)) or text
            self._typed[target, text] = canonical(
                target.field, typed_text(target, own, self.places)
            )
        return self._typed[target, text]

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

    def lessons(self, survey: Survey) -> list[tuple[Mapping, LayoutLesson]]:
        """A lesson for each layout that holds gold's rows, or was wrongly taken to."""
        studied = {mapping: self._study(mapping) for mapping in (*survey.tables, *survey.others)}
        # A table of tax or of totals may repeat a few of the rows' figures.
        least = _AGREES * max((len(lesson.columns) for lesson in studied.values()), default=0)
        found = [(m, each) for m, each in studied.items() if len(each.columns) >= max(least, 1)]
        wrong = [each for each in survey.tables if not studied[each].columns and self._lacks(each)]
        return found + [(each, LayoutLesson(ignored=True)) for each in wrong] if found else []

    def _study(self, mapping: Mapping) -> LayoutLesson:
        columns: dict[str, str] = {}
        taken: dict[str, str] = {}
        for _, key, name, lines in sorted(self._matches(mapping), key=lambda each: -each[0]):
            if key not in columns and name not in columns.values():
                columns[key] = name
                taken |= {name: lines} if lines else {}
        if 2 * len(columns) < len(self.values) or len(columns) < min(2, len(self.values)):
            return LayoutLesson()
        for name, key in mapping.columns.items():
            is_wrong = name not in self.values or name in columns.values()
            if is_wrong and mapping.grid.shapes[key]:
                columns.setdefault(key, "")
        unfilled = tuple(name for name in self.wanted.targets if name not in self.values)
        return LayoutLesson(columns, taken, unfilled)

    def _matches(self, mapping: Mapping) -> Iterator[tuple[float, str, str, str]]:
        """How well each column agrees with each field, and on how many of its lines."""
        for key in mapping.grid.shapes:
            texts = {lines: self._texts(mapping, key, lines) for lines in _LINES}
            is_slight = len(set(texts["first"])) < 2 and len("".join(texts["first"][:1])) < 3
            for name, target in self.wanted.targets.items():
                usual = lines_taken(target)
                options = [usual, *(lines for lines in _LINES if texts[lines] != texts[usual])]
                shares = {lines: self.share(target, texts[lines]) for lines in options}
                lines = max(shares, key=shares.__getitem__)
                # Equal columns, as price and amount are for single items, stay as they were read.
                is_kept = mapping.columns.get(name) == key
                if shares[lines] >= _AGREES and (is_kept or not is_slight):
                    yield shares[lines] + 0.1 * is_kept, key, name, lines * (len(options) > 1)

    def _lacks(self, mapping: Mapping) -> bool:
        """Whether a table's rows are none of the gold's."""
        shares = [
            self.share(self.wanted.targets[name], self._texts(mapping, key, "wrapped"), 0)
            for name, key in mapping.columns.items()
        ]
        return sum(shares) < 0.5 * len(shares)
