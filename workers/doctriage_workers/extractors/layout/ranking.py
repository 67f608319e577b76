"""A field's candidates, scored by their labels and marks."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from doctriage_shared.text import squash
from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.context import headings_over, outline_paths
from doctriage_workers.extractors.layout.descriptions import asks_for_iso
from doctriage_workers.extractors.layout.forms import FORMS, prose
from doctriage_workers.extractors.layout.forms.parties import party_weights
from doctriage_workers.extractors.layout.sheet import Sheet
from doctriage_workers.extractors.layout.vocabulary import Wanted

CUED_FORMS = ("text", "choice", "code", "name")

_UNLABELLED = -2.0
_PER_FIT = 6.0
_CONTRADICTION = 0.7
_PER_LINE = 0.03
_EXAMPLE = 0.3
_WITHOUT_ROLE = {"address": -4.5, "street": -4.5, "postcode": -4.5, "city": -4.5, "email": -2.5}


def ranked(sheet: Sheet, wanted: Wanted, cues: tuple[str, ...]) -> list[tuple[Candidate, float]]:
    """All of the field's candidates, best first, with their scores before any gold."""
    if wanted.form in ("text", "choice"):
        cues = (*cues, *wanted.cues)
    cued = prose.cued(sheet, prose.cue_pattern(cues)) if cues else []
    scored = _scored(sheet, wanted, wanted.form, [*sheet.found(FORMS[wanted.form].find), *cued])
    for form in wanted.also:
        scored += _scored(sheet, wanted, form, sheet.found(FORMS[form].find))
    scored += [(each, _EXAMPLE) for each in prose.lone_example(sheet, wanted.examples)]
    return sorted(scored, key=itemgetter(1), reverse=True)


def _scored(
    sheet: Sheet, wanted: Wanted, form: str, found: list[Candidate]
) -> list[tuple[Candidate, float]]:
    weights = _weights(wanted, form)
    base = _UNLABELLED + weights.get("any", 0.0)
    has_context = wanted.concept is None or bool(sheet.found(outline_paths))
    scored = []
    for each in _suited(wanted, found):
        fit = _fit(wanted, each)
        if has_context:
            fit = max([fit, *_fits_in_context(sheet, wanted, each, form)])
        marked = sum(map(weights.get, each.marks, repeat(0)))
        scored.append((each, base + _PER_FIT * fit + marked))
    return scored


def _fits_in_context(
    sheet: Sheet, wanted: Wanted, candidate: Candidate, form: str
) -> Iterator[float]:
    """How well its label fits once the headings above have added their part of the field's name."""
    phrase, label = candidate.phrase, candidate.labels[0] if candidate.labels else None
    by_role = bool(wanted.role) and form == wanted.form
    if by_role:
        terms, trust = frozenset({form}), 1.0
    elif label and label.side in ("inline", "left") and not wanted.terms.isdisjoint(label.terms):
        terms, trust = label.terms, label.trust
        phrase = phrase.before if label.side == "left" and phrase.before else phrase
    else:
        return
    for heading in headings_over(sheet, phrase):
        more = heading.terms & (wanted.role if by_role else wanted.terms)
        if more - terms and (by_role or not heading.is_answered):
            terms |= more
            yield trust * (1 - _PER_LINE * heading.distance) * wanted.fit(terms)


def _fit(wanted: Wanted, candidate: Candidate) -> float:
    fits = [label.trust * wanted.fit(label.terms) for label in candidate.labels]
    if not fits:
        return 0.0
    best = max(fits)
    return best + _CONTRADICTION * min(fits[0], 0.0) if best > 0 else fits[0]


@lru_cache(maxsize=4096)
def _weights(wanted: Wanted, form: str) -> dict[str, float]:
    party = party_weights(wanted.party, wanted.form) if wanted.party else {}
    # An address is the seller's if nothing says otherwise, but no guarantor's.
    weights = {"any": wanted.also.get(form, _WITHOUT_ROLE.get(form, 0.0) if wanted.role else 0.0)}
    for part in (FORMS[form].marks, prose.CUED_MARKS, wanted.marks, party):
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
        wanted.form in ("amount", "percent") or (wanted.form == "date" and not asks_for_iso(field))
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
