"""What a page offers to the fields outside tables, whatever gold has taught."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from doctriage_workers.extractors.layout.arithmetic import needs_stated_tax
from doctriage_workers.extractors.layout.document import Document
from doctriage_workers.extractors.layout.forms.figures import StatedTax, stated_tax
from doctriage_workers.extractors.layout.forms.prose import cue_pattern
from doctriage_workers.extractors.layout.senders import Letterhead, letterhead
from doctriage_workers.extractors.layout.sightings import Shortlist, shortlist
from doctriage_workers.extractors.layout.vocabulary import wanted_fields

Cues: TypeAlias = tuple[tuple[str, tuple[str, ...]], ...]
"""Fields' names, each with the words that may lead up to its value."""


class Observation(NamedTuple):
    shortlists: dict[str, Shortlist]
    letterhead: Letterhead
    tax: StatedTax


def observe(document: Document, cues: Cues, for_lessons: bool) -> Observation:
    """Signs and the letterhead serve only lessons, and are otherwise left out."""

    def find() -> Observation:
        task, sheet, by_field = document.task, document.sheet, dict(cues)
        shortlists = {
            name: shortlist(sheet, wanted, by_field.get(name, ()), for_lessons)
            for name, wanted in wanted_fields(task).items()
        }
        return Observation(
            shortlists,
            letterhead(sheet) if for_lessons else Letterhead(),
            stated_tax(sheet) if needs_stated_tax(task) else StatedTax(),
        )

    return document.noted(("observation", cues, for_lessons), find)


def printed_cues(text: str, taught: Mapping[str, tuple[str, ...]]) -> Cues:
    """The cues that a text has. Few change from one fold to the next, and fewer still of these."""
    lower = text.lower() if any(taught.values()) else ""

    def is_printed(cue: str) -> bool:
        return all(word in lower for word in cue.split()) and bool(cue_pattern((cue,)).search(text))

    printed = ((name, tuple(sorted(filter(is_printed, own)))) for name, own in taught.items())
    return tuple((name, own) for name, own in printed if own)
