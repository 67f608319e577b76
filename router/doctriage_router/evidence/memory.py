"""What gold has taught: counted facts, and the reviewed documents as precedents."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from msgspec import Struct, field

from doctriage_router.evidence.similarity import similarity
from doctriage_shared.records import Level

_KEPT_PER_WORD = 24
_SHORTLIST = 10
_NEAREST = 3
_ALIKE = 0.25
_MOST_ODDS = 3.0


class Settled(Struct, frozen=True, array_like=True):
    """One field of a precedent: its gold if that is text, its labels, and who had it wrong."""

    text: str | None
    labels: tuple[str, ...]
    failed: tuple[str, ...]


class Precedent(Struct, frozen=True, array_like=True):
    """A reviewed document. `levels` has the extractors that it was given to.

    One that tries to instruct a model is not `showable` as an example.
    """

    id: str
    sketch: frozenset[int]
    levels: dict[str, Level]
    fields: dict[str, Settled]
    showable: bool = True


class Share(NamedTuple):
    """What one document adds to the memory."""

    id: str
    right: frozenset[str]
    wrong: frozenset[str]


class _Tally(dict[str, float]):
    """The counts less one document's share, and each fact's log odds, worked out when asked for.

    A fact never met has 0 and is not kept, so one tally can serve any number of documents.
    """

    def __init__(self, right: dict[str, int], wrong: dict[str, int], own: Share | None) -> None:
        self._right, self._wrong, self._own = right, wrong, own

    def counts(self, fact: str) -> tuple[int, int]:
        right, wrong = self._right.get(fact, 0), self._wrong.get(fact, 0)
        if own := self._own:
            return max(right - (fact in own.right), 0), max(wrong - (fact in own.wrong), 0)
        return right, wrong

    def __missing__(self, fact: str) -> float:
        if fact not in self._right and fact not in self._wrong:
            return 0.0
        right, wrong = self.counts(fact)
        odds = self[fact] = max(-_MOST_ODDS, min(math.log((right + 1) / (wrong + 1)), _MOST_ODDS))
        return odds


class Memory(Struct, frozen=True, dict=True):
    """For each fact, how often it went with a `right` value and with a `wrong` one.

    `corrections` has what reviewers last put in place of a wrong text, and in which documents.
    """

    right: dict[str, int] = field(default_factory=dict)
    wrong: dict[str, int] = field(default_factory=dict)
    corrections: dict[str, dict[str, str]] = field(default_factory=dict)
    precedents: tuple[Precedent, ...] = ()

    @cached_property
    def tally(self) -> _Tally:
        return _Tally(self.right, self.wrong, None)

    @cached_property
    def _by_word(self) -> dict[int, list[int]]:
        index: dict[int, list[int]] = {}
        for number, precedent in enumerate(self.precedents):
            for word in precedent.sketch:
                index.setdefault(word, []).append(number)
        return {word: numbers[-_KEPT_PER_WORD:] for word, numbers in index.items()}

    def nearest(self, sketch: frozenset[int]) -> list[tuple[float, Precedent]]:
        """The precedents most like a document, the likest and then the newest first."""
        shared = Counter(chain.from_iterable(filter(None, map(self._by_word.get, sketch))))
        shortlist = sorted(shared, key=shared.__getitem__, reverse=True)[:_SHORTLIST]
        ranked = sorted((similarity(sketch, self.precedents[n].sketch), n) for n in shortlist)
        return [(likeness, self.precedents[n]) for likeness, n in reversed(ranked)]


class Recall:
    """The memory as one document sees it: without its `own` share, if that is in there.

    `counts` says how often a fact went with a right value and with a wrong one, and `odds` gives
    the log odds that a value with that fact is right.
    """

    def __init__(self, memory: Memory, sketch: frozenset[int], own: Share | None = None) -> None:
        self._memory = memory
        self._sketch = sketch
        self._own_id = own.id if own else None
        self.is_blank = not memory.precedents
        tally = _Tally(memory.right, memory.wrong, own) if own else memory.tally
        self.counts, self.odds = tally.counts, tally.__getitem__

    @cached_property
    def nearest(self) -> list[tuple[float, Precedent]]:
        return [each for each in self._memory.nearest(self._sketch) if each[1].id != self._own_id]

    @cached_property
    def alike(self) -> list[tuple[float, Precedent]]:
        """The nearest precedents, each with a weight from 0 to 1 that it is the same layout."""
        weights = ((2 * (likeness - _ALIKE), each) for likeness, each in self.nearest[:_NEAREST])
        return [(min(weight, 1.0), each) for weight, each in weights if weight > 0]

    @property
    def familiarity(self) -> float:
        return self.alike[0][0] if self.alike else 0.0

    def rate(self, fact: str, prior: float, strength: float = 4.0) -> float:
        right, wrong = self.counts(fact)
        return (right + prior * strength) / (right + wrong + strength)

    def corrections(self, fact: str) -> Iterable[str]:
        made = self._memory.corrections.get(fact, {})
        return (text for document, text in made.items() if document != self._own_id)


def fact(*parts: str) -> str:
    return "|".join(parts)
