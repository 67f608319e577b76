"""Where on the page a value is printed."""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, islice, repeat
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from doctriage_shared.content import Content
from doctriage_shared.tasks.schema import Kind
from doctriage_shared.text import squash
from doctriage_shared.values import Conventions, FoundDate, FoundNumber, find_dates, find_numbers
from doctriage_shared.values.numbers import turns_on_decimal
from doctriage_shared.values.sides import side_of

NEAR = 0.7
MAX_PLACES = 50

_WORD = re.compile(r"[^\W_]+")
_SCAN_BUDGET = 200_000_000
_NEAR_SEARCH_BUDGET = 20_000_000
_MAX_TRIED = 500


class _ByCharacter(dict[int, str | None]):
    """A `str.translate` table, filled as needed. None, unlike "", keeps its fast path."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change

    def __missing__(self, code: int) -> str | None:
        self[code] = self._change(chr(code)) or None
        return self[code]


_SQUASHED = _ByCharacter(squash)
_SIZES = _ByCharacter(lambda character: chr(len(squash(character))))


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
        self._negatives: dict[float, list[Place]] = {}
        self._searched = self._near_searched = 0

    @cached_property
    def numbers(self) -> list[FoundNumber]:
        text = self.content.text
        decimal = self.conventions.decimal if turns_on_decimal(text) else None
        return list(find_numbers(text, decimal))

    @cached_property
    def dates(self) -> list[FoundDate]:
        return list(find_dates(self.content.text, self.conventions.day_first))

    def find(self, value: Any, kind: Kind) -> list[Place]:
        """A typed value's places in reading order. For text with none, the nearest likeness."""
        if (typed := self._typed(value, kind)) is not None:
            return typed
        needle = squash(str(value))
        if needle and needle not in self._texts:
            self._texts[needle] = self._equal(needle, str(value)) or self._near(needle)
        return self._texts.get(needle, [])

    def first(self, value: Any, kind: Kind, start: int, end: int) -> Place | None:
        """The value's first place within `text[start:end]`, found without reading the rest."""
        if (typed := self._typed(value, kind)) is not None:
            at = bisect_left(typed, (start,))
            return typed[at] if at < len(typed) and typed[at].end <= end else None
        needle = squash(str(value))
        at = self._squashed[0].find(needle, self._squashed_at(start), self._squashed_at(end))
        return self._place(at, len(needle)) if needle and at >= 0 else None

    def _typed(self, value: Any, kind: Kind) -> list[Place] | None:
        """None for a value that must be looked for as text."""
        if value is None or kind == "boolean":
            return []
        if kind in ("number", "integer") and isinstance(value, (int, float)):
            return self._negative(value) if value < 0 else self._typed_numbers.get(value, [])
        return self._typed_dates.get(value) if kind == "date" else None

    def _negative(self, value: float) -> list[Place]:
        """Its places include those like "5.00 CR", which may be either sign."""
        if value not in self._negatives:
            text, found = self.content.text, self._typed_numbers
            marked = (p for p in found.get(-value, ()) if side_of(text, p.start, p.end))
            self._negatives[value] = sorted([*found.get(value, ()), *marked])
        return self._negatives[value]

    @cached_property
    def _typed_numbers(self) -> dict[float | str, list[Place]]:
        return _by_reading(self.numbers)

    @cached_property
    def _typed_dates(self) -> dict[float | str, list[Place]]:
        return _by_reading(self.dates)

    @cached_property
    def _squashed(self) -> tuple[str, Sequence[int]]:
        """The squashed text, and the offset in the text of each of its characters."""
        text = self.content.text
        sizes = text.translate(_SIZES).encode("latin-1")
        offsets: Iterable[int] = compress(range(len(text)), sizes)
        if sizes.translate(None, b"\0\1"):
            offsets = chain.from_iterable(map(repeat, range(len(text)), sizes))
        return text.translate(_SQUASHED), array("i", offsets)

    @cached_property
    def _word_starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for word in _WORD.finditer(self.content.text):
            starts[word[0].translate(_SQUASHED)].append(word.start())
        return starts

    def _squashed_at(self, offset: int) -> int:
        return bisect_left(self._squashed[1], offset)

    def _place(self, at: int, length: int, likeness: float = 1.0) -> Place:
        offsets = self._squashed[1]
        return Place(offsets[at], offsets[at + length - 1] + 1, likeness)

    def _equal(self, needle: str, written: str) -> list[Place]:
        # Each search reads the whole text, so the cells of a long table go through an index.
        self._searched += len(self.content.text)
        starts = self._scan(needle) if self._searched < _SCAN_BUDGET else self._look_up(written)
        return [self._place(at, len(needle)) for at in islice(starts, MAX_PLACES)]

    def _scan(self, needle: str) -> Iterator[int]:
        text = self._squashed[0]
        at = text.find(needle)
        while at >= 0:
            yield at
            at = text.find(needle, at + len(needle))

    def _look_up(self, written: str) -> Iterator[int]:
        """Where the text stands, going by the places of its rarest word."""
        index, needle = self._word_starts, squash(written)
        words = [word for word in map(squash, _WORD.findall(written)) if word in index]
        if words:
            rarest = min(words, key=lambda word: len(index[word]))
            lead = needle.find(rarest)
            for start in index[rarest][:_MAX_TRIED]:
                at = self._squashed_at(start) - lead
                if at >= 0 and self._squashed[0].startswith(needle, at):
                    yield at

    def _near(self, needle: str) -> list[Place]:
        text = self._squashed[0]
        # A long document of wrong values must stop somewhere.
        self._near_searched += len(text) * (1 + len(needle) // 64) ** 2
        if not text or self._near_searched > _NEAR_SEARCH_BUDGET:
            return []
        best = fuzz.partial_ratio_alignment(needle, text, score_cutoff=100 * NEAR)
        if best is None or best.dest_end <= best.dest_start:
            return []
        likeness = fuzz.ratio(needle, text[best.dest_start : best.dest_end]) / 100
        return [self._place(best.dest_start, best.dest_end - best.dest_start, likeness)]


def _by_reading(found: list[FoundNumber] | list[FoundDate]) -> dict[float | str, list[Place]]:
    places = defaultdict(list)
    for start, end, readings in found:
        for reading in readings:
            places[reading].append(Place(start, end))
    for each in places.values():
        each.sort()
    return places
