"""All that the ranker may learn from a candidate, as checksums."""

import re
from array import array
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import repeat
from typing import TypeAlias
from zlib import crc32

from doctriage_workers.extractors.layout.candidates import Candidate
from doctriage_workers.extractors.layout.glossary import Terms, words_of
from doctriage_workers.extractors.layout.sheet import Sheet

Signs: TypeAlias = "array[int]"
"""Odd ones are the value's own wording."""

_LETTERS, _FIGURES = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
_WORDS_SEEN = 6
_FIRST_ROWS = 8


def signs_of(sheet: Sheet, candidate: Candidate) -> Signs:
    phrase, labels = candidate.phrase, candidate.labels
    own = labels[0].terms if labels else None
    signs = {*map(_sign, candidate.marks), *_written(candidate)}
    signs.update(_placed(min(phrase.row, _FIRST_ROWS), 5 * phrase.row // len(sheet.rows)))
    for label in labels[:2]:
        signs.update(_labelled(label.terms, label.side))
    for side, step, origin in (("previous", -1, phrase), ("next", 1, candidate.last or phrase)):
        signs.update(_beside(side, _neighbour(sheet, origin.row, step, own)))
    if own is not None:
        signs.add(_sign(f"first label {' '.join(sorted(own))}") | 1)
    lead = phrase.text[max(candidate.start - 20, 0) : candidate.start]
    if lead and (words := words_of(lead)[-2:]):
        signs.add(_sign(f"led by {' '.join(words)}") | 1)
    return array("I", signs)


def learned_score(signs: Iterable[int], weights: Mapping[int, float]) -> float:
    return sum(map(weights.get, signs, repeat(0.0)))


@lru_cache(maxsize=4096)
def _sign(seen: str) -> int:
    return crc32(seen.encode(errors="replace")) & ~1


@lru_cache(maxsize=64)
def _placed(row: int, fifth: int) -> list[int]:
    return [_sign("any"), _sign(f"row {row}"), _sign(f"fifth {fifth}")]


@lru_cache(maxsize=4096)
def _labelled(terms: Terms, side: str) -> list[int]:
    said = sorted(terms)[:_WORDS_SEEN]
    return [*(_sign(f"label {term}") for term in said), _sign(f"{side} {' '.join(said)}")]


@lru_cache(maxsize=4096)
def _beside(side: str, terms: Terms) -> list[int]:
    return [_sign(f"{side} {term}") for term in sorted(terms)[:_WORDS_SEEN]]


def _neighbour(sheet: Sheet, origin: int, step: int, own: Terms | None) -> Terms:
    """The nearest row that way with words in it, other than the candidate's `own` label."""
    for row in range(origin + step, origin + 4 * step, step):
        if not 0 <= row < len(sheet.rows):
            return frozenset({"edge of page"})
        terms = sheet.rows[row][0].terms
        if terms and terms != own:
            return terms
    return frozenset()


def _written(candidate: Candidate) -> list[int]:
    """How the value looks, and what follows it."""
    value, end = candidate.value, candidate.end
    signs = [
        _sign(f"shape {_FIGURES.sub('9', _LETTERS.sub('a', candidate.written[:30]))[:8]}"),
        *_followed("" if candidate.last else candidate.phrase.text[end : end + 20]),
    ]
    if isinstance(value, str):
        words = words_of(value)
        signs += (
            _sign(f"words {min(len(words), 2 * _WORDS_SEEN) // 2}"),
            _sign(f"cases {_case(value)} {_case(value.rpartition(' ')[2])}"),
            _sign(f"opens {' '.join(words[:1])}"),
            _sign(f"closes {' '.join(words[-1:])}"),
        )
    return signs


@lru_cache(maxsize=256)
def _followed(rest: str) -> list[int]:
    return [
        _sign(f"then case {_case(rest.lstrip())}"),
        _sign(f"then {_FIGURES.sub('9', rest[:1])}"),
        _sign(f"then word {' '.join(words_of(rest)[:1])}"),
    ]


def _case(text: str) -> str:
    return "upper" if text[:2].isupper() else "title" if text[:1].isupper() else "other"
