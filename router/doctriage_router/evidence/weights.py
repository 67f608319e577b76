"""The weights of the signs, and the chances that follow from them."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct, field

from doctriage_router.evidence.signs import CELL_SIGNS, DOCUMENT_SIGNS, Sign, Signs


def priors(signs: Mapping[str, Sign]) -> Signs:
    return {name: sign.prior for name, sign in signs.items()}


class Weights(Struct, frozen=True, dict=True):
    """A sign's weight for a cell is the `shared` one, plus its field's, plus its witnesses'."""

    shared: Signs = field(default_factory=lambda: priors(CELL_SIGNS))
    by_field: dict[str, Signs] = field(default_factory=dict)
    by_witnesses: dict[str, Signs] = field(default_factory=dict)
    document: Signs = field(default_factory=lambda: priors(DOCUMENT_SIGNS))

    @cached_property
    def _summed(self) -> dict[tuple[str, tuple[str, ...]], Signs]:
        return {}

    def of_cell(self, name: str, witnesses: tuple[str, ...]) -> Signs:
        if (name, witnesses) not in self._summed:
            summed = dict(self.shared)
            for part in (self.by_field.get(name), self.by_witnesses.get(" ".join(witnesses))):
                for sign, weight in (part or {}).items():
                    summed[sign] = summed.get(sign, 0.0) + weight
            self._summed[name, witnesses] = summed
        return self._summed[name, witnesses]


def weigh(signs: Signs, weights: Signs) -> float:
    return sum([weights.get(name, 0.0) * size for name, size in signs.items()])


def shares(scores: Sequence[float]) -> list[float]:
    """Each offer's chance of being the gold. What they leave of 1 is the chance that none is."""
    top = max(0.0, *scores)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds) + math.exp(-top)
    return [each / total for each in odds]
