"""A text as the heads see it, and the spans that follow from that at given cutoffs."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from doctriage_shared.spans.span import Fragment, Span
from doctriage_trainer.spans.card import Card, Cutoffs
from doctriage_trainer.spans.heads import Heads
from doctriage_trainer.spans.words import Words

REACH = 200
"""How many words from its fragment a target may begin."""

_CANDIDATE = 0.15
_MOST_TARGETS = 10
# Two classes share a word only where each is likelier than not.
_SECOND_CLASS = 0.5


class Encoded(NamedTuple):
    """`candidates` are the only targets allowed. With None, the tagger proposes its own."""

    words: Words
    vectors: Tensor
    candidates: Sequence[Fragment] | None = None


class Reading:
    @torch.no_grad()
    def __init__(self, text: Encoded, heads: Heads, card: Card) -> None:
        self._words, self._heads, self._card = text.words, heads, card
        self._vectors = text.vectors.to(heads.tagger.weight)
        self._tags: NDArray[np.float32] = heads.tags(self._vectors).sigmoid().cpu().numpy()
        self._inside = self._tags[:, : len(card.classes), 0]
        self._proposes = text.candidates is None
        self._candidates = sorted(set(text.candidates or self._own_candidates()))
        self._ranked: dict[range, list[tuple[float, Fragment]]] = {}

    def spans(self, cutoffs: Cutoffs) -> dict[Span, float]:
        """Each span with its chance of being right."""
        found: dict[Span, float] = {}
        for words, label, chance in self._fragments(cutoffs.mark):
            fragment = self._words.covering(words)
            targets = self.targets(fragment, cutoffs)
            if chance * max(targets.values()) >= cutoffs.keep:
                found |= {Span(fragment, label, at): chance * sure for at, sure in targets.items()}
        return found

    def label(self, fragment: Fragment) -> str:
        """The class that it would give a fragment that was found for it."""
        words = self._words.under(fragment)
        return self._card.classes[int(self._inside[words.start : words.stop].sum(0).argmax())]

    def targets(self, fragment: Fragment, cutoffs: Cutoffs) -> dict[Fragment | None, float]:
        """The fragment's targets, or None for having none, each with its chance."""
        words = self._words.under(fragment)
        if words not in self._ranked:
            self._ranked[words] = self._rank(words)
        if not (ranked := self._ranked[words]):
            return {None: 0.0 if self._card.always_aimed else 1.0}
        sure, best = ranked[0]
        if sure >= cutoffs.link:
            return {target: chance for chance, target in ranked if chance >= cutoffs.link}
        return {best: sure} if self._card.always_aimed else {None: 1 - sure}

    def missed(self, spans: Sequence[Span]) -> float:
        """The chance of the likeliest mark that the spans leave out."""
        left = self._inside.copy()
        for span in spans:
            words = self._words.under(span.fragment)
            # A word next to a fragment moves its edge, which costs nothing when it is scored.
            left[max(words.start - 1, 0) : words.stop + 1, self._card.classes.index(span.label)] = 0
        return float(left.max(initial=0))

    def _fragments(self, mark: float) -> Iterator[tuple[range, str, float]]:
        inside = self._inside
        leading = (inside == inside.max(1, keepdims=True)) & (inside >= mark)
        marked = leading | (inside >= max(mark, _SECOND_CLASS))
        for number in np.flatnonzero(marked.any(0)):
            for run in _runs(marked[:, number], self._tags[:, number]):
                chance = float(inside[run.start : run.stop, number].max())
                yield run, self._card.classes[number], chance

    def _own_candidates(self) -> list[Fragment]:
        if not (self._card.targets and self._proposes):
            return []
        tags = self._tags[:, -1]
        runs = _runs(tags[:, 0] >= _CANDIDATE, tags)
        return [self._words.covering(_core(run, tags[:, 0])) for run in runs]

    @torch.no_grad()
    def _rank(self, fragment: range) -> list[tuple[float, Fragment]]:
        """The candidates within reach, the likeliest first."""
        if self._heads.linker is None or not fragment:
            return []
        words = self._words
        low = max(fragment.start - REACH, words.part_of(fragment[0]).start)
        high = min(fragment.stop + REACH, words.part_of(fragment[-1]).stop)
        shifted = range(fragment.start - low, fragment.stop - low)
        logits = self._heads.linker.logits(self._vectors[low:high], [shifted])[0]
        chances = logits.sigmoid().cpu().numpy()
        first, last = (
            bisect_left(self._candidates, (at,)) for at in (words.starts[low], words.ends[high - 1])
        )
        near = self._candidates[first:last]
        if self._proposes:
            likeliest = low + int(chances.argmax())
            own = words.covering(range(likeliest, likeliest + 1))
            near += [] if any(map(own.overlaps, near)) else [own]
        ranked = [
            (float(chances[under.start - low : under.stop - low].max()), candidate)
            for candidate in near
            if (under := words.under(candidate))
        ]
        return sorted(ranked, reverse=True)[:_MOST_TARGETS]


def _core(run: range, chances: NDArray[np.float32]) -> range:
    """A run without the words at its edges that are less than half as likely as its best."""
    own = chances[run.start : run.stop]
    strong = np.flatnonzero(own >= own.max() / 2)
    return run[strong[0] : strong[-1] + 1]


def _runs(marked: NDArray[np.bool_], tags: NDArray[np.float32]) -> list[range]:
    """Neighbouring marked words, parted where a word is likelier to begin than to continue."""
    runs: list[range] = []
    for word in np.flatnonzero(marked).tolist():
        inside, begins = tags[word]
        if runs and runs[-1].stop == word and not (begins >= 0.5 and begins > inside / 2):
            runs[-1] = range(runs[-1].start, word + 1)
        else:
            runs.append(range(word, word + 1))
    return runs
