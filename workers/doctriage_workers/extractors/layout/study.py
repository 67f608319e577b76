"""One gold document, set beside the candidates that were found in it."""

import re
from array import array
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from doctriage_shared.places import Places
from doctriage_shared.scoring.values import is_loose, same
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field
from doctriage_shared.text import squash
from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.extractors.layout import senders
from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.fields import wanted_fields
from doctriage_workers.extractors.layout.ranking import (
    CUED_FORMS,
    options_for,
    shortlist,
    signs_of,
)
from doctriage_workers.extractors.layout.sheet import Sheet
from doctriage_workers.extractors.layout.vocabulary import Wanted

_CUE = re.compile(r"\b((?:[^\W\d_]{1,20} )?[^\W\d_]{1,20})[ :*=]{1,4}$")
_NEAR = 85
_AS_NEAR = 1


class FieldStudy(NamedTuple):
    """The best candidates: their `signs` end to end, `counts` of them each, and which are `right`.

    `read` is each one's squashed text. `cues` lead up to a value that no candidate has.
    """

    gold: Any
    signs: "array[int]"
    counts: "array[int]"
    scores: "array[float]"
    right: tuple[int, ...]
    read: tuple[str, ...]
    reading: int | None
    cues: frozenset[str]

    def signs_at(self, index: int) -> tuple[int, ...]:
        start = sum(self.counts[:index])
        return tuple(self.signs[start : start + self.counts[index]])


class Study(NamedTuple):
    """`name` is the sender's, if it is printed."""

    words: tuple[int, ...]
    name: str | None
    fields: dict[str, FieldStudy]


def gold_of(task: RecordTask, solved: Solved, name: str | None) -> Any:
    value: Any = solved.gold if name else None
    for key in (name or "").split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return None if value == "" else value


def sender_field(task: RecordTask) -> str | None:
    sellers = (w for w in wanted_fields(task) if w.form == "name" and w.party == "seller")
    return task.spec.sender or next((wanted.field.name for wanted in sellers), None)


def study(task: RecordTask, solved: Solved, cues: dict[str, tuple[str, ...]]) -> Study:
    places = Places(solved.content, task.spec.locale)
    sheet = Sheet(solved.content, places.conventions)
    sender = gold_of(task, solved, sender_field(task))
    printed = (
        isinstance(sender, str)
        and senders.name_likeness(sheet, places, sender) >= senders.SAME_NAME
    )
    fields = {}
    for wanted in wanted_fields(task):
        name = wanted.field.name
        gold = gold_of(task, solved, name)
        fields[name] = _study_field(sheet, places, wanted, gold, cues.get(name, ()))
    return Study(senders.letterhead(sheet), sender if printed else None, fields)


def _study_field(
    sheet: Sheet, places: Places, wanted: Wanted, gold: Any, cues: tuple[str, ...]
) -> FieldStudy:
    options = options_for(sheet, wanted, cues)
    golden = [options[at] for at in _right(wanted.field, [o.candidate for o in options], gold)]
    kept = list(dict.fromkeys([*shortlist(options), *golden[:1]]))
    right = [at for at, option in enumerate(kept) if option in golden]
    signs = [signs_of(sheet, option.candidate) for option in kept]
    readings = kept[right[0]].candidate.readings if right else ()
    is_spelt = wanted.form in senders.SPELT_FORMS
    return FieldStudy(
        gold,
        array("I", (sign for own in signs for sign in own)),
        array("I", map(len, signs)),
        array("d", (option.score for option in kept)),
        tuple(right),
        tuple(squash(str(option.value)) for option in kept) if is_spelt else (),
        readings.index(gold) if gold in readings else None,
        _cues(places, gold) if gold and not right and wanted.form in CUED_FORMS else frozenset(),
    )


def _right(field: Field, candidates: list[Candidate], gold: Any) -> list[int]:
    """Which candidates have the gold. Of text, OCR and typing being what they are, the nearest."""
    if gold is None:
        return []
    if not is_loose(field, gold):
        return [
            at
            for at, each in enumerate(candidates)
            if gold in each.readings or same(field, each.value, gold)
        ]
    wanted = squash(gold)
    ratios = [fuzz.ratio(squash(str(each.value)), wanted) for each in candidates]
    bar = max(max(ratios, default=0) - _AS_NEAR, _NEAR)
    return [at for at, ratio in enumerate(ratios) if ratio >= bar]


def _cues(places: Places, gold: Any) -> frozenset[str]:
    """The last words before each printing of the value."""
    text = places.content.text
    exact = (place.start for place in places.find(gold, "string") if place.likeness == 1)
    found = (_CUE.search(text, max(start - 50, 0), start) for start in exact)
    return frozenset(cue[1].lower() for cue in found if cue)
