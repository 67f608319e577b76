"""A field's candidates, scored by their labels and marks, and described for the learned ranker."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from doctriage_shared.text import squash
from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.forms import FORMS, prose
from doctriage_workers.extractors.layout.forms.parties import party_weights
from doctriage_workers.extractors.layout.glossary import words_of
from doctriage_workers.extractors.layout.sheet import Phrase, Sheet
from doctriage_workers.extractors.layout.vocabulary import Wanted

CUED_FORMS = ("text", "choice", "code", "name")

_SHORTLIST = 40
_UNLABELLED = -2.0
_PER_FIT = 6.0
_CONTRADICTION = 0.7
_ASKS_FOR_ISO = re.compile(r"ISO|YYYY-MM", re.IGNORECASE)
_LETTERS, _FIGURES = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
_WORDS_SEEN = 6
_FIRST_ROWS = 8


class Option(Struct, eq=False):
    """A candidate for one field. It is worth giving when its `score`, in log odds, is above 0."""

    candidate: Candidate
    score: float

    @property
    def value(self) -> Any:
        return self.candidate.value


def options_for(sheet: Sheet, wanted: Wanted, cues: tuple[str, ...] = ()) -> list[Option]:
    """All of the field's candidates, best first by what is known without gold."""
    found = sheet.found(FORMS[wanted.form].find)
    if wanted.form in ("text", "choice"):
        cues = (*cues, *wanted.cues)
    if cues:
        found = [*found, *prose.cued(sheet, prose.cue_pattern(cues))]
    weights = _weights(wanted)
    base = _UNLABELLED + weights.get("any", 0.0)
    options = [
        Option(
            each, base + _PER_FIT * _fit(wanted, each) + sum(weights.get(m, 0) for m in each.marks)
        )
        for each in _suited(wanted, found)
    ]
    return best_first(options)


def shortlist(options: list[Option]) -> list[Option]:
    """The options that the ranker weighs: the best, and those that only it can judge."""
    return [
        each for at, each in enumerate(options) if at < _SHORTLIST or "cued" in each.candidate.marks
    ]


def best_first(options: list[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.score)


def signs_of(sheet: Sheet, candidate: Candidate) -> tuple[int, ...]:
    """All that the ranker may learn from, as checksums. Odd ones are the value's own wording."""
    wording = (_checksum(sign) | 1 for sign in _wording(candidate))
    return tuple({*wording, *(_checksum(sign) & ~1 for sign in _signs(sheet, candidate))})


def _checksum(sign: str) -> int:
    return crc32(sign.encode(errors="replace"))


def _wording(candidate: Candidate) -> Iterator[str]:
    if candidate.labels:
        yield f"first label {' '.join(sorted(candidate.labels[0].terms))}"
    lead = candidate.phrase.text[max(candidate.start - 20, 0) : candidate.start]
    if words := words_of(lead)[-2:]:
        yield f"led by {' '.join(words)}"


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


def _signs(sheet: Sheet, candidate: Candidate) -> Iterator[str]:
    phrase = candidate.phrase
    yield "any"
    yield from candidate.marks
    yield f"row {min(phrase.row, _FIRST_ROWS)}"
    yield f"fifth {5 * phrase.row // len(sheet.rows)}"
    yield f"shape {_FIGURES.sub('9', _LETTERS.sub('a', candidate.written[:30]))[:8]}"
    for label in candidate.labels[:2]:
        said = sorted(label.terms)[:_WORDS_SEEN]
        yield from (f"label {term}" for term in said)
        yield f"{label.side} {' '.join(said)}"
    last = candidate.last or phrase
    rest = "" if candidate.last else phrase.text[candidate.end : candidate.end + 20]
    yield f"then case {_case(rest.lstrip())}"
    yield f"then {_FIGURES.sub('9', rest[:1])}"
    yield f"then word {' '.join(words_of(rest)[:1])}"
    for side, step, origin in (("previous", -1, phrase), ("next", 1, last)):
        yield from (
            f"{side} {term}" for term in _neighbouring_terms(sheet, origin, step, candidate)
        )
    if isinstance(candidate.value, str):
        words = words_of(candidate.value)
        yield f"words {min(len(words), 2 * _WORDS_SEEN) // 2}"
        yield f"cases {_case(candidate.value)} {_case(candidate.value.rpartition(' ')[2])}"
        yield f"opens {' '.join(words[:1])}"
        yield f"closes {' '.join(words[-1:])}"


def _case(text: str) -> str:
    return "upper" if text[:2].isupper() else "title" if text[:1].isupper() else "other"


def _neighbouring_terms(sheet: Sheet, origin: Phrase, step: int, of: Candidate) -> list[str]:
    """The nearest row that way with words in it, other than the candidate's own label."""
    own = of.labels[0].terms if of.labels else None
    for row in range(origin.row + step, origin.row + 4 * step, step):
        if not 0 <= row < len(sheet.rows):
            return ["edge of page"]
        terms = sheet.rows[row][0].terms
        if terms and terms != own:
            return sorted(terms)[:_WORDS_SEEN]
    return []
