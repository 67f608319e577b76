"""A text as an encoder's tokens, grouped into words, in windows that fit the encoder."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from doctriage_shared.spans.span import Fragment
from doctriage_shared.spans.tokens import is_inside_word

# A longer run of letters is cut into several words, so that any word fits a window.
_WORD_TOKENS = 12
# A full stop after a single letter is an initial's.
_SENTENCE_END = re.compile(r"""(?:(?<!\b\w)\.|[!?…])["'»”’)]?\s+(?=\S)|[。！？]["”」]?|\n\r?\n""")


def sentence_cuts(text: str, length: int) -> list[int]:
    """Where parts begin that each have one sentence, or as many as fit in `length` characters."""
    cuts = [0]
    ends = [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
    for start, end in pairwise(ends):
        if end - cuts[-1] > length:
            cuts.append(start)
    return cuts


class Window(NamedTuple):
    """The words encoded together, and the middle ones, whose vectors are taken from here."""

    words: range
    own: range


class Words:
    """Word `n` is `text[starts[n]:ends[n]]`, and has the tokens `ids[firsts[n]:firsts[n + 1]]`."""

    def __init__(self, text: str, ids: Sequence[int], offsets: Sequence[tuple[int, int]]) -> None:
        self.ids = ids
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.firsts: list[int] = []
        after = 0
        for number, (start, end) in enumerate(offsets):
            piece = text[start:end]
            if not (core := piece.strip()):
                continue
            start += len(piece) - len(piece.lstrip())
            if not self._continues(text, start, number):
                self.starts.append(start)
                self.ends.append(start)
                self.firsts.append(max(after, number - 1))
            self.ends[-1] = max(self.ends[-1], start + len(core))
            after = number + 1
        self.firsts.append(after)
        self._bounds = [0, len(self.starts)]

    def part_at(self, offsets: Sequence[int]) -> None:
        """Make each stretch between these offsets a part, which is read as if it stood alone."""
        self._bounds = sorted({*self._bounds, *(bisect_left(self.starts, at) for at in offsets)})

    def part_of(self, word: int) -> range:
        after = bisect_right(self._bounds, word)
        return range(self._bounds[after - 1], self._bounds[after])

    def _continues(self, text: str, start: int, token: int) -> bool:
        if not self.starts:
            return False
        is_short = token - self.firsts[-1] < _WORD_TOKENS
        return start < self.ends[-1] or (is_short and is_inside_word(text, start))

    def __len__(self) -> int:
        return len(self.starts)

    def under(self, fragment: Fragment) -> range:
        first = bisect_right(self.ends, fragment.start)
        return range(first, max(first, bisect_left(self.starts, fragment.end)))

    def covering(self, words: range) -> Fragment:
        return Fragment(self.starts[words[0]], self.ends[words[-1]])

    def tokens(self, words: range) -> int:
        return self.firsts[words.stop] - self.firsts[words.start]

    def windows(self, size: int) -> Iterator[Window]:
        """Windows of at most `size` tokens that overlap by a quarter. Each word is one's own."""
        firsts, margin = self.firsts, size // 8
        for first, end in pairwise(self._bounds):
            owned = first
            while owned < end:
                start = bisect_left(firsts, firsts[owned] - margin, first)
                stop = min(max(owned + 1, bisect_right(firsts, firsts[start] + size) - 1), end)
                last = stop if stop == end else bisect_left(firsts, firsts[stop] - margin)
                yield Window(range(start, stop), own := range(owned, max(owned + 1, last)))
                owned = own.stop
