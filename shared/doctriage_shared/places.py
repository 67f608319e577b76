"""Where on the page a value is printed."""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from doctriage_shared.content import Content
from doctriage_shared.tasks.schema import Kind
from doctriage_shared.text import squash
from doctriage_shared.values import Conventions, FoundDate, FoundNumber, find_dates, find_numbers

NEAR = 0.7
MAX_PLACES = 50

_CHUNK = re.compile(r"[A-Za-z0-9]+|\S")
_NEAR_SEARCH_BUDGET = 20_000_000


class Place(NamedTuple):
    """`text[start:end]`, which equals the value when `likeness` is 1."""

    start: int
    end: int
    likeness: float = 1.0


class Places:
    """An index of one document, built as it is asked."""

    def __init__(self, content: Content, locale: str | None = None) -> None:
        self.content = content
        self.conventions = Conventions(content.text, locale)
        self._texts: dict[str, list[Place]] = {}
        self._near_searched = 0

    @cached_property
    def numbers(self) -> list[FoundNumber]:
        return list(find_numbers(self.content.text, self.conventions.decimal))

    @cached_property
    def dates(self) -> list[FoundDate]:
        return list(find_dates(self.content.text, self.conventions.day_first))

    def find(self, value: Any, kind: Kind) -> list[Place]:
        """A typed value's places in reading order. For text with none, the nearest likeness."""
        if value is None or kind == "boolean":
            return []
        if kind in ("number", "integer") and isinstance(value, int | float):
            return self._typed_numbers.get(value, [])
        if kind == "date" and value in self._typed_dates:
            return self._typed_dates[value]
        needle = squash(str(value))
        if needle not in self._texts:
            self._texts[needle] = (self._equal(needle) or self._near(needle)) if needle else []
        return self._texts[needle]

    @cached_property
    def _typed_numbers(self) -> dict[float | str, list[Place]]:
        return _by_reading(self.numbers)

    @cached_property
    def _typed_dates(self) -> dict[float | str, list[Place]]:
        return _by_reading(self.dates)

    @cached_property
    def _squashed(self) -> tuple[str, "array[int]"]:
        """The squashed text, and the offset in the text of each of its characters."""
        parts, offsets = [], array("l")
        for chunk in _CHUNK.finditer(self.content.text):
            if chunk[0].isascii() and chunk[0].isalnum():
                parts.append(chunk[0].lower())
                offsets.extend(range(*chunk.span()))
            else:
                parts.append(squash(chunk[0]))
                offsets.extend([chunk.start()] * len(parts[-1]))
        return "".join(parts), offsets

    def squashed_offset(self, offset: int) -> int:
        """How many characters of the squashed text come before this offset of the text."""
        return bisect_left(self._squashed[1], offset)

    def _equal(self, needle: str) -> list[Place]:
        text, offsets = self._squashed
        places: list[Place] = []
        at = text.find(needle)
        while at >= 0 and len(places) < MAX_PLACES:
            places.append(Place(offsets[at], offsets[at + len(needle) - 1] + 1))
            at = text.find(needle, at + len(needle))
        return places

    def _near(self, needle: str) -> list[Place]:
        text, offsets = self._squashed
        # Each search reads the whole text, so a long document of wrong values must stop somewhere.
        self._near_searched += len(text)
        if not text or self._near_searched > _NEAR_SEARCH_BUDGET:
            return []
        best = fuzz.partial_ratio_alignment(needle, text, score_cutoff=100 * NEAR)
        if best is None or best.dest_end <= best.dest_start:
            return []
        likeness = fuzz.ratio(needle, text[best.dest_start : best.dest_end]) / 100
        return [Place(offsets[best.dest_start], offsets[best.dest_end - 1] + 1, likeness)]


def _by_reading(found: list[FoundNumber] | list[FoundDate]) -> dict[float | str, list[Place]]:
    places = defaultdict(list)
    for start, end, readings in found:
        for reading in readings:
            places[reading].append(Place(start, end))
    return dict(places)
