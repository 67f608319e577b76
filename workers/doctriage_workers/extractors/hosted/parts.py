"""Where a long document is cut. Its parts cover it exactly, and never overlap."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from doctriage_shared.content import Content
from doctriage_workers.extractors.hosted.outline import Outline

MAX_PART_CHARS = 100_000
MAX_PART_IMAGES = 8

# A cell's key, quotes and value, in tokens.
_TOKENS_A_CELL = 10


class Part(NamedTuple):
    """The outline's entries from `first` up to `stop`. `depth` counts the halvings behind it."""

    first: int
    stop: int
    depth: int = 0


class Cutter:
    """`answer_tokens` is how long a part's rows may be expected to be, or None without tables."""

    def __init__(self, content: Content, answer_tokens: float | None) -> None:
        self._content = content
        self.outline = Outline(content.text)
        self._entries = self.outline.entries
        self._starts = [*(entry.start for entry in self._entries), len(content.text)]
        self._page_firsts = [bisect_left(self._starts, page.start) for page in content.pages]
        self._page_breaks = set(self._page_firsts)
        self.whole = Part(0, len(self._entries))
        self._loads = list(accumulate(self._shares(answer_tokens), initial=0.0))

    def _shares(self, answer_tokens: float | None) -> list[float]:
        """How much of one call each entry takes up."""
        shares = [entry.chars / MAX_PART_CHARS for entry in self._entries]
        for number, entry in enumerate(self._entries):
            if answer_tokens and entry.role == "row":
                tokens = min(entry.cells, 12) * _TOKENS_A_CELL
                shares[number] = max(shares[number], tokens / answer_tokens)
        for page, first in zip(self._content.pages, self._page_firsts, strict=True):
            if page.poor and shares:
                shares[min(first, len(shares) - 1)] += 1 / (MAX_PART_IMAGES + 1)
        return shares

    def plan(self) -> list[Part]:
        parts, first = [], 0
        while self._loads[-1] - self._loads[first] > 1 and first + 1 < self.whole.stop:
            latest = max(bisect_right(self._loads, self._loads[first] + 1) - 1, first + 1)
            cut = self._best_cut(range((first + latest + 1) // 2, latest + 1), latest)
            parts.append(Part(first, cut))
            first = cut
        return [*parts, Part(first, self.whole.stop)]

    def halves(self, part: Part) -> list[Part]:
        """Nothing if the part is a single line."""
        first, stop, depth = part
        if stop - first < 2:
            return []
        quarter = max((stop - first) // 4, 1)
        cut = self._best_cut(range(first + quarter, stop - quarter + 1), (first + stop) // 2)
        return [Part(first, cut, depth + 1), Part(cut, stop, depth + 1)]

    def _best_cut(self, cuts: range, aim: int) -> int:
        def merit(cut: int) -> tuple[bool, bool, bool, int]:
            before, after = self._entries[cut - 1].role, self._entries[cut].role
            return cut in self._page_breaks, before == "blank", after == "row", -abs(cut - aim)

        return max(cuts, key=merit)

    def text(self, part: Part) -> str:
        return self._content.text[self._starts[part.first] : self._starts[part.stop]]

    def poor_pages(self, part: Part) -> list[int]:
        """Only those wholly in the part: the rest of a page would show another part's rows."""
        firsts, last = self._page_firsts, self.whole.stop
        stop = len(firsts) if part.stop == last else bisect_left(firsts, part.stop)
        return [
            number
            for number in range(bisect_left(firsts, part.first), stop)
            if self._content.pages[number].poor
            and (firsts[number + 1] if number + 1 < len(firsts) else last) <= part.stop
        ][:MAX_PART_IMAGES]
