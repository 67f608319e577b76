"""The fields outside tables, each given its best value or left empty."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from doctriage_shared.places import Places
from doctriage_shared.records import Data, Reason
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import show_path
from doctriage_shared.values import two_readings
from doctriage_workers.extractors.layout import senders
from doctriage_workers.extractors.layout.arithmetic import settle
from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.forms.figures import stated_tax
from doctriage_workers.extractors.layout.glossary import terms_of
from doctriage_workers.extractors.layout.lessons import FieldLessons, Lessons, Spot
from doctriage_workers.extractors.layout.ranking import (
    Option,
    best_first,
    options_for,
    shortlist,
    signs_of,
)
from doctriage_workers.extractors.layout.sheet import Sheet
from doctriage_workers.extractors.layout.vocabulary import Wanted, wanted_for

_IN_TABLE = -3.0
_IS_LABEL = -4.0
_LABEL_FIT = 0.8
_CHECKED = 5
_UNTAUGHT = FieldLessons()


class FoundFields(NamedTuple):
    """Values by field name, and why some may be wrong."""

    values: dict[str, Any]
    problems: tuple[Reason, ...]


def wanted_fields(task: RecordTask) -> list[Wanted]:
    return [wanted_for(field) for field in task.fields.values() if field.table is None]


def read_fields(
    task: RecordTask, places: Places, lessons: Lessons, tables: Data, table_lines: frozenset[int]
) -> FoundFields:
    """`tables` are the rows already read, by table name, and `table_lines` the lines they took."""
    wanted = {each.field.name: each for each in wanted_fields(task)}
    if not wanted:
        return FoundFields({}, ())
    sheet = Sheet(places.content, places.conventions)
    memories = senders.recall(sheet, places, lessons)
    spots = {name: [m.spots[name] for m in memories if name in m.spots] for name in wanted}
    options = {
        name: _scored(sheet, each, lessons.fields.get(name, _UNTAUGHT), spots[name], table_lines)
        for name, each in wanted.items()
    }
    for name, each in wanted.items():
        options[name] = best_first(
            options[name] + senders.printed_again(sheet, places, each, spots[name])
        )
    _discount_labels(wanted, options)
    picks = settle(task, options, tables, sheet.found(stated_tax))
    chosen = dict(_choose({name: options[name] for name in wanted if name not in picks}))
    chosen |= {name: pick.option.candidate for name, pick in picks.items() if pick and pick.option}
    read = {
        name: senders.as_taught(wanted[name], each, spots[name]) for name, each in chosen.items()
    }
    values: dict[str, Any] = {name: senders.unprinted(wanted[name], spots[name]) for name in wanted}
    values |= {name: pick.cents / 100 for name, pick in picks.items() if pick}
    values |= {name: each.value for name, each in read.items()}
    return FoundFields(values, tuple(_doubts(read)))


def _scored(
    sheet: Sheet, wanted: Wanted, taught: FieldLessons, spots: list[Spot], skipped: frozenset[int]
) -> list[Option]:
    options = options_for(sheet, wanted, taught.cues)
    for option in options if wanted.form != "currency" else ():
        if option.candidate.phrase.line.number in skipped:
            sides = (label.side for label in option.candidate.labels[:1])
            option.score += _IN_TABLE / 2 if "left" in sides else _IN_TABLE
    if taught.weights or spots:
        options = shortlist(options)
        signs = [signs_of(sheet, option.candidate) for option in options]
        for option, own in zip(options, signs, strict=True):
            option.score += sum(taught.weights.get(sign, 0.0) for sign in own)
        senders.favour(wanted, options, signs, spots)
    return options


def _discount_labels(wanted: dict[str, Wanted], options: dict[str, list[Option]]) -> None:
    """On a form, the text beside or under a label is often the next field's label."""
    for name, own in options.items():
        if wanted[name].form == "text":
            for option in own[:_CHECKED]:
                terms = terms_of(option.value)
                if any(other.fit(terms) >= _LABEL_FIT for other in wanted.values()):
                    option.score += _IS_LABEL
            options[name] = best_first(own)


def _choose(options: dict[str, list[Option]]) -> Iterator[tuple[str, Candidate]]:
    """Each field's best. The field surest of a place takes it from those much less sure."""
    taken: dict[tuple[int, int], float] = {}
    for name in sorted(options, key=lambda name: -options[name][0].score if options[name] else 0):
        for option in options[name]:
            each = option.candidate
            place = each.phrase.start + each.start, each.end
            if option.score > 0 and option.score > taken.get(place, 0.0) - 1:
                taken.setdefault(place, option.score)
                yield name, each
                break


def _doubts(read: dict[str, Candidate]) -> Iterator[Reason]:
    for name, each in read.items():
        if each.readings:
            path = tuple(name.split("."))
            text = f'{show_path(path)} "{each.written}" {two_readings(*each.readings)}'
            yield Reason("ambiguous", text, path)
