"""A text as an encoder's tokens, grouped into words, in windows that fit the encoder."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doctriage_shared.spans.span import Fragment
from doctriage_shared.spans.tokens import is_inside_word

# A longer run of letters is cut into several words, so that any word fits a window.
_WORD_TOKENS = 12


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
        firsts, margin, owned = self.firsts, size // 8, 0
        while owned < len(self):
            start = bisect_left(firsts, firsts[owned] - margin)
            stop = max(owned + 1, bisect_right(firsts, firsts[start] + size) - 1)
            last = stop if stop == len(self) else bisect_left(firsts, firsts[stop] - margin)
            yield Window(range(start, stop), own := range(owned, max(owned + 1, last)))
            owned = own.stop
