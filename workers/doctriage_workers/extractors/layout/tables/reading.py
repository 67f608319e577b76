"""One array of a schema, read from a document."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from doctriage_shared.places import Places
from doctriage_shared.records import Reason
from doctriage_shared.tasks.schema import Table, show_path
from doctriage_shared.tasks.shaping import shape
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.outline import outline_of
from doctriage_workers.extractors.layout.tables.assembly import Item, assemble
from doctriage_workers.extractors.layout.tables.cells import Row, rows_of
from doctriage_workers.extractors.layout.tables.completeness import audit, missing_rows
from doctriage_workers.extractors.layout.tables.entries import Entry
from doctriage_workers.extractors.layout.tables.itemized import itemized
from doctriage_workers.extractors.layout.tables.labels import guess_labels
from doctriage_workers.extractors.layout.tables.lanes import unfold
from doctriage_workers.extractors.layout.tables.lessons import (
    Consulted,
    Questions,
    TableLesson,
    TableLessons,
)
from doctriage_workers.extractors.layout.tables.lists import listed
from doctriage_workers.extractors.layout.tables.numbered import move_numbers
from doctriage_workers.extractors.layout.tables.outlined import outlined
from doctriage_workers.extractors.layout.tables.sections import headless_layout
from doctriage_workers.extractors.layout.tables.survey import Survey
from doctriage_workers.extractors.layout.tables.values import Flat, nested, typed_items
from doctriage_workers.extractors.layout.tables.wanted import Wanted
from doctriage_workers.extractors.layout.tables.years import name_years

_MANY_CARDS = 20
_READINGS_KEPT = 3


class FoundTable(NamedTuple):
    """Typed rows, the numbers of the lines that they take up, and why they may be wrong."""

    rows: list[Any]
    lines: frozenset[int]
    problems: tuple[Reason, ...]


class Attempt(NamedTuple):
    """One way of reading the table. `guessed` fields got their columns by elimination.

    It `is_confirmed` if printed totals bear out all its rows.
    """

    survey: Survey
    items: list[Item]
    flats: list[Flat]
    doubts: list[str]
    guessed: set[str]
    is_confirmed: bool

    @property
    def merit(self) -> float:
        cells = sum(item.filled**2 for item in self.items)
        return cells * (0.6 if self.doubts else 1) * (0.8 if self.guessed else 1)


class _Records(NamedTuple):
    flats: list[Flat]
    lines: frozenset[int]
    doubts: list[str]
    guessed: set[str]


class _Reading(NamedTuple):
    questions: Questions
    answers: tuple[object, ...]
    found: FoundTable


def read_table(document: Document, table: Table, lessons: TableLessons | None) -> FoundTable:
    """An earlier reading stands if the lessons say the same of all that it asked them."""
    lesson = (lessons.tables.get(table.name) if lessons else None) or TableLesson()
    earlier: list[_Reading] = document.noted(("readings", table.name), list)
    for questions, answers, found in earlier:
        if questions.answers(lesson) == answers:
            return found
    consulted = Consulted(lesson)
    found = _read(Wanted(document.task, table, consulted), document.places)
    questions = consulted.questions()
    earlier[:] = [_Reading(questions, questions.answers(lesson), found), *earlier][:_READINGS_KEPT]
    return found


def _read(wanted: Wanted, places: Places) -> FoundTable:
    table = wanted.table
    flats, lines, doubts, guessed = _from_outline(wanted, places) or _from_page(wanted, places)
    path = tuple(table.name.split("."))
    problems = [Reason("incomplete", f"{show_path(path)}: {doubt}", path) for doubt in doubts]
    if guessed:
        keys = sorted(wanted.task.fields[name].key.replace("_", " ") for name in guessed)
        text = f"{show_path(path)}: no heading says where to find {', '.join(keys)}"
        problems.append(Reason("guessed", text, path))
    rows = shape(table, nested(table, flats), places.conventions, problems, path)
    return FoundTable(rows, lines, tuple(problems))


def _from_outline(wanted: Wanted, places: Places) -> _Records | None:
    found = outlined(outline_of(places.content), wanted)
    if not found or not found.is_enough_for(wanted):
        return None
    items = [
        Item({name: values.get(path, "") for name, path in found.paths.items()}, [])
        for values in found.values
    ]
    lines = frozenset(each.line for element in found.elements for each in element.descendants())
    return _Records(typed_items(items, wanted, places, set()), lines, [], set())


def _from_page(wanted: Wanted, places: Places) -> _Records:
    best = _best_attempt(wanted, places)
    lines = frozenset(row.line.number for item in best.items for row in item.rows)
    doubts = best.doubts or ([] if best.items else list(missing_rows(best.survey)))
    return _Records(best.flats, lines, doubts, best.guessed)


def _best_attempt(wanted: Wanted, places: Places) -> Attempt:
    rows = rows_of(places.content)

    def best_for(wanted: Wanted) -> Attempt:
        attempts = _attempts(_arranged(rows, wanted), wanted, places)
        return max(attempts, key=lambda attempt: attempt.merit)

    best = best_for(wanted)
    if guesses := guess_labels(best.survey, best.items):
        best = best_for(Wanted(wanted.task, wanted.table, wanted.lesson, guesses))
        best.guessed.update(guesses.values())
    return best


def surveys_of(wanted: Wanted, places: Places) -> Iterator[Survey]:
    """Each way of reading a document, without lessons: by its headings, and then without."""
    rows = _arranged(rows_of(places.content), wanted)
    for attempt in _attempts(rows, wanted, places):
        yield attempt.survey


def _arranged(rows: list[Row], wanted: Wanted) -> list[Row]:
    return name_years(unfold(rows, wanted), wanted)


def _attempts(rows: list[Row], wanted: Wanted, places: Places) -> Iterator[Attempt]:
    """Tables and cards first. Only if there are none: lists, and columns without a heading."""
    decimal = places.conventions.decimal

    def survey(lenient: bool = False) -> Survey:
        return Survey(rows, wanted, decimal, lenient)

    strict = survey()
    first = _attempt(strict, strict.headed(), places)
    if (
        strict.tables
        and any(mapping.grid.body.unread for mapping in strict.tables)
        and first.doubts
    ):
        lenient = survey(lenient=True)
        second = _attempt(lenient, lenient.headed(), places)
        if second.is_confirmed:
            first = second
        elif not any(mapping.grid.profile.lead for mapping in strict.tables):
            # With no number or date to begin a row, such lines are more likely rows than not.
            first = second._replace(doubts=second.doubts or first.doubts)
    yield first
    is_sound = len(first.items) > _MANY_CARDS or bool(strict.tables)
    if first.items and is_sound and not (first.doubts and first.guessed):
        return
    plain = survey()
    inside = [row for row in rows if plain.covers(row) and not row.is_reworded]
    if len(wanted.targets) == 1:
        yield _attempt(plain, listed(rows, wanted), places)
        return
    yield _attempt(plain, plain.in_order(itemized(inside, wanted, decimal)), places)
    if layout := headless_layout(inside):
        bare = survey()
        entries = bare.entries([bare.map(layout)])
        yield _attempt(bare, entries if bare.tables else [], places)


def _attempt(survey: Survey, entries: list[Entry], places: Places) -> Attempt:
    unfilled = {name for mapping in survey.tables for name in mapping.lesson.unfilled}
    assembled = assemble(entries, survey.wanted, unfilled)
    guessed = {name for mapping in survey.tables for name in mapping.guessed}
    guessed |= move_numbers(assembled.items, survey.wanted, unfilled)
    flats = typed_items(assembled.items, survey.wanted, places, unfilled)
    doubts, is_confirmed = audit(survey, entries, assembled, flats)
    return Attempt(survey, assembled.items, flats, doubts, guessed, is_confirmed)
