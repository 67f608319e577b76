"""All that the fields need of a page, in a form that is small enough to keep between folds."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from doctriage_workers.extractors.layout.candidates import Candidate, Label
from doctriage_workers.extractors.layout.ranking import ranked
from doctriage_workers.extractors.layout.sheet import Sheet
from doctriage_workers.extractors.layout.signs import Signs, signs_of
from doctriage_workers.extractors.layout.vocabulary import Wanted

_SHORTLIST = 40
_NO_SIGNS = array("I")


class Sighting(Struct, frozen=True, eq=False, gc=False):
    """A candidate without its sheet: `value` is printed from offset `start` to `end`."""

    value: Any
    start: int
    end: int
    line: int = -1
    row: int = -1
    label: Label | None = None
    readings: tuple[Any, ...] = ()
    signs: Signs = _NO_SIGNS


class Option(Struct, eq=False, gc=False):
    """A sighting for one field. It is worth giving when its `score`, in log odds, is above 0."""

    sighting: Sighting
    score: float

    @property
    def value(self) -> Any:
        return self.sighting.value


class Shortlist(NamedTuple):
    """A field's best sightings, with their scores before any gold."""

    sightings: list[Sighting]
    scores: Sequence[float]


def shortlist(sheet: Sheet, wanted: Wanted, cues: tuple[str, ...], with_signs: bool) -> Shortlist:
    """The best candidates, and those that only the ranker can judge."""
    best = [
        (candidate, score)
        for at, (candidate, score) in enumerate(ranked(sheet, wanted, cues))
        if at < _SHORTLIST or "cued" in candidate.marks
    ]
    sightings = [sighting_of(sheet, candidate, with_signs) for candidate, _ in best]
    return Shortlist(sightings, array("d", [score for _, score in best]))


def sighting_of(sheet: Sheet, candidate: Candidate, with_signs: bool) -> Sighting:
    """Fields of one form have the same candidates, and share their sightings."""
    return sheet.found(_sighting, candidate, with_signs)


def _sighting(sheet: Sheet, candidate: Candidate, with_signs: bool) -> Sighting:
    phrase = candidate.phrase
    return Sighting(
        candidate.value,
        phrase.start + candidate.start,
        phrase.start + candidate.end,
        phrase.line.number,
        phrase.row,
        candidate.labels[0] if candidate.labels else None,
        candidate.readings,
        signs_of(sheet, candidate) if with_signs else _NO_SIGNS,
    )


def best_first(options: list[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.score)
