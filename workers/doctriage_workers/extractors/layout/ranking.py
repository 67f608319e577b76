"""A field's candidates, scored by their labels and marks."""

import re
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from doctriage_shared.text import squash
from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.forms import FORMS, prose
from doctriage_workers.extractors.layout.forms.parties import party_weights
from doctriage_workers.extractors.layout.sheet import Sheet
from doctriage_workers.extractors.layout.vocabulary import Wanted

CUED_FORMS = ("text", "choice", "code", "name")

_UNLABELLED = -2.0
_PER_FIT = 6.0
_CONTRADICTION = 0.7
_ASKS_FOR_ISO = re.compile(r"ISO|YYYY-MM", re.IGNORECASE)


def ranked(sheet: Sheet, wanted: Wanted, cues: tuple[str, ...]) -> list[tuple[Candidate, float]]:
    """All of the field's candidates, best first, with their scores before any gold."""
    found = sheet.found(FORMS[wanted.form].find)
    if wanted.form in ("text", "choice"):
        cues = (*cues, *wanted.cues)
    if cues:
        found = [*found, *prose.cued(sheet, prose.cue_pattern(cues))]
    weights = _weights(wanted)
    base = _UNLABELLED + weights.get("any", 0.0)
    scored = [
        (each, base + _PER_FIT * _fit(wanted, each) + sum(map(weights.get, each.marks, repeat(0))))
        for each in _suited(wanted, found)
    ]
    return sorted(scored, key=itemgetter(1), reverse=True)


def _fit(wanted: Wanted, candidate: Candidate) -> float:
    fits = [label.trust * wanted.fit(label.terms) for label in candidate.labels]
    if not fits:
        return 0.0
    best = max(fits)
    return best + _CONTRADICTION * min(fits[0], 0.0) if best > 0 else fits[0]


@lru_cache(maxsize=4096)
def _weights(wanted: Wanted) -> dict[str, float]:
    party = party_weights(wanted.party, wanted.form) if wanted.party else {}
    weights: dict[str, float] = {}
    for part in (FORMS[wanted.form].marks, prose.CUED_MARKS, wanted.marks, party):
        for mark, weight in part.items():
            weights[mark] = weights.get(mark, 0.0) + weight
    return weights


def _suited(wanted: Wanted, found: list[Candidate]) -> list[Candidate]:
    """The candidates that the field's type allows, as it wants them written."""
    field = wanted.field
    if field.choices:
        chosen = ((each, _choice(field.choices, str(each.value))) for each in found)
        return [replace(each, value=choice) for each, choice in chosen if choice is not None]
    if field.kind == "integer":
        return [each for each in found if each.value == int(each.value)]
    as_printed = field.kind == "string" and (
        wanted.form in ("amount", "percent")
        or (wanted.form == "date" and not _ASKS_FOR_ISO.search(field.description))
    )
    return (
        [replace(each, value=each.written, readings=()) for each in found] if as_printed else found
    )


def _choice(choices: tuple[Any, ...], written: str) -> Any:
    """The one choice that the text is, starts with or abbreviates."""
    whole, first = squash(written), squash(written.partition(" ")[0])
    keys = {squash(str(choice)): choice for choice in choices}
    if whole in keys or first in keys:
        return keys.get(whole, keys.get(first))
    begun = [choice for key, choice in keys.items() if whole and key.startswith(whole)]
    return begun[0] if len(begun) == 1 else None
