"""One gold document, set beside the candidates that were found in it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from rapidfuzz import fuzz

from doctriage_shared.places import Places
from doctriage_shared.records import Data
from doctriage_shared.scoring.values import is_loose, same
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Field
from doctriage_shared.text import squash
from doctriage_workers.extractors.layout import senders
from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.observation import Cues, observe
from doctriage_workers.extractors.layout.ranking import CUED_FORMS, ranked
from doctriage_workers.extractors.layout.sightings import Shortlist, Sighting, sighting_of
from doctriage_workers.extractors.layout.vocabulary import Wanted, wanted_fields

_CUE = re.compile(r"\b((?:[^\W\d_]{1,20} )?[^\W\d_]{1,20})[ :*=]{1,4}$")
_NEAR = 85
_AS_NEAR = 1


class FieldStudy(NamedTuple):
    """The best sightings, and which of them are `right`.

    `reading` is which of two readings was. `cues` lead up to a value that no candidate has.
    """

    gold: Any
    sightings: list[Sighting]
    scores: Sequence[float]
    right: tuple[int, ...]
    reading: int | None
    cues: frozenset[str]


class Study(NamedTuple):
    """`name` is the sender's, if it is printed."""

    words: tuple[int, ...]
    name: str | None
    fields: dict[str, FieldStudy]


def gold_of(gold: Data, name: str | None) -> Any:
    value: Any = gold if name else None
    for key in (name or "").split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return None if value == "" else value


def sender_field(task: RecordTask) -> str | None:
    sellers = (w for w in wanted_fields(task).values() if w.form == "name" and w.party == "seller")
    return task.spec.sender or next((wanted.field.name for wanted in sellers), None)


def study(document: Document, gold: Data, cues: Cues) -> Study:
    about = "study", cues, msgspec.json.encode(gold)
    return document.noted(about, lambda: _study(document, gold, cues))


def _study(document: Document, gold: Data, cues: Cues) -> Study:
    seen = observe(document, cues, for_lessons=True)
    sender = gold_of(gold, sender_field(document.task))
    printed = (
        isinstance(sender, str)
        and senders.name_likeness(seen.letterhead, document.places, sender) >= senders.SAME_NAME
    )
    fields = {
        name: _study_field(
            document, wanted, gold_of(gold, name), seen.shortlists[name], dict(cues).get(name, ())
        )
        for name, wanted in wanted_fields(document.task).items()
    }
    return Study(seen.letterhead.words, sender if printed else None, fields)


def _study_field(
    document: Document, wanted: Wanted, gold: Any, shortlist: Shortlist, cues: tuple[str, ...]
) -> FieldStudy:
    sightings, scores = shortlist
    right = _right(wanted.field, sightings, gold)
    if gold is not None and not right:
        others = ranked(document.sheet, wanted, cues)
        for at in _right(wanted.field, [candidate for candidate, _ in others], gold)[:1]:
            right, scores = [len(sightings)], [*scores, others[at][1]]
            sightings = [*sightings, sighting_of(document.sheet, others[at][0], with_signs=True)]
    readings = sightings[right[0]].readings if right else ()
    is_unfound = gold and not right and wanted.form in CUED_FORMS
    return FieldStudy(
        gold,
        sightings,
        scores,
        tuple(right),
        readings.index(gold) if gold in readings else None,
        _cues(document.places, gold) if is_unfound else frozenset(),
    )


def _right(field: Field, candidates: Sequence[Candidate | Sighting], gold: Any) -> list[int]:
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
