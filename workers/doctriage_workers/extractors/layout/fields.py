"""The fields outside tables, each given its best value or left empty."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from doctriage_shared.records import Data, Reason
from doctriage_shared.tasks.schema import show_path
from doctriage_shared.text import digits
from doctriage_shared.values import two_readings
from doctriage_workers.extractors.layout import senders
from doctriage_workers.extractors.layout.arithmetic import settle
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.glossary import terms_of
from doctriage_workers.extractors.layout.lessons import FieldLessons, Lessons
from doctriage_workers.extractors.layout.observation import observe, printed_cues
from doctriage_workers.extractors.layout.sightings import Option, Shortlist, Sighting, best_first
from doctriage_workers.extractors.layout.signs import learned_score
from doctriage_workers.extractors.layout.vocabulary import Wanted, wanted_fields

_IN_TABLE = -3.0
_IS_LABEL = -4.0
_LABEL_FIT = 0.6
_OWN_LABEL_FIT = 0.8
_CHECKED = 5
_UNTAUGHT = FieldLessons()


class FoundFields(NamedTuple):
    """Values by field name, and why some may be wrong."""

    values: dict[str, Any]
    problems: tuple[Reason, ...]


def read_fields(
    document: Document, lessons: Lessons, tables: Data, table_lines: frozenset[int]
) -> FoundFields:
    """`tables` are the rows already read, by table name, and `table_lines` the lines they took."""
    wanted, places = wanted_fields(document.task), document.places
    if not wanted:
        return FoundFields({}, ())
    cues = {name: taught.cues for name, taught in lessons.fields.items()}
    seen = observe(document, printed_cues(document.content.text, cues), bool(lessons.fields))
    memories = senders.recall(seen.letterhead, places, lessons)
    spots = {name: [m.spots[name] for m in memories if name in m.spots] for name in wanted}
    options = {}
    for name, each in wanted.items():
        taught = lessons.fields.get(name, _UNTAUGHT)
        own = list(_scored(each, seen.shortlists[name], taught, table_lines))
        senders.favour(each, own, spots[name])
        options[name] = best_first(own + senders.printed_again(places, each, spots[name]))
    _discount_labels(wanted, options)
    picks = settle(document.task, options, tables, seen.tax)
    chosen = dict(_choose({name: options[name] for name in wanted if name not in picks}))
    chosen |= {name: pick.option.sighting for name, pick in picks.items() if pick and pick.option}
    read = {
        name: senders.as_taught(wanted[name], each, spots[name]) for name, each in chosen.items()
    }
    values: dict[str, Any] = {name: senders.unprinted(wanted[name], spots[name]) for name in wanted}
    values |= {name: pick.cents / 100 for name, pick in picks.items() if pick}
    values |= {name: each.value for name, each in read.items()}
    return FoundFields(values, tuple(_doubts(read, document.content.text)))


def _scored(
    wanted: Wanted, shortlist: Shortlist, taught: FieldLessons, table_lines: frozenset[int]
) -> Iterator[Option]:
    for each, score in zip(*shortlist, strict=True):
        if each.line in table_lines and wanted.form != "currency":
            score += _IN_TABLE / 2 if each.label and each.label.side == "left" else _IN_TABLE
        yield Option(each, score + learned_score(each.signs, taught.weights))


def _discount_labels(wanted: dict[str, Wanted], options: dict[str, list[Option]]) -> None:
    """On a form, the text beside or under a label is often the next field's label."""
    for name, own in options.items():
        if wanted[name].form == "text":
            for option in own[:_CHECKED]:
                if option.sighting.label and _is_label(option.value, name, wanted):
                    option.score += _IS_LABEL
            options[name] = best_first(own)


def _is_label(text: str, name: str, wanted: dict[str, Wanted]) -> bool:
    """A value may well share a word with its own field's name, as "Hotel Adler" does."""
    terms = terms_of(text)
    return not digits(text) and any(
        (each.role and terms - {"your"} == each.role)
        or each.fit(terms) >= (_OWN_LABEL_FIT if other == name else _LABEL_FIT)
        for other, each in wanted.items()
    )


def _choose(options: dict[str, list[Option]]) -> Iterator[tuple[str, Sighting]]:
    """Each field's best. The field surest of a place takes it from those much less sure."""
    taken: dict[tuple[int, int], float] = {}
    for name in sorted(options, key=lambda name: -options[name][0].score if options[name] else 0):
        for option in options[name]:
            each = option.sighting
            place = each.start, each.end
            if option.score > 0 and option.score > taken.get(place, 0.0) - 1:
                taken.setdefault(place, option.score)
                yield name, each
                break


def _doubts(read: dict[str, Sighting], text: str) -> Iterator[Reason]:
    for name, each in read.items():
        if each.readings:
            path = tuple(name.split("."))
            written, readings = text[each.start : each.end], two_readings(*each.readings)
            yield Reason("ambiguous", f'{show_path(path)} "{written}" {readings}', path)
