"""Logistic regression over competing offers, drawn towards weights believed beforehand."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from doctriage_router.evidence.signs import Signs

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

_MOST_STEPS = 25
_LONGEST_STEP = 2.0
_SETTLED = 0.02


class Contest(NamedTuple):
    """Offers of which any number, or none, were `right`. It counts `weight` times."""

    offers: Sequence[Signs]
    right: Sequence[bool]
    weight: float = 1.0


class Regression:
    """Contests laid out once, to be fitted many times."""

    def __init__(self, contests: Sequence[Contest], priors: Signs) -> None:
        offers = [offer for contest in contests for offer in contest.offers]
        named = list(chain.from_iterable(offers))
        self._names = list(dict.fromkeys(named))
        columns = {name: column for column, name in enumerate(self._names)}
        self._signs = np.zeros((len(offers), len(columns)))
        rows = np.repeat(np.arange(len(offers)), [len(offer) for offer in offers])
        sizes = list(chain.from_iterable(offer.values() for offer in offers))
        self._signs[rows, list(map(columns.__getitem__, named))] = sizes
        self._right = np.array([right for contest in contests for right in contest.right], bool)
        self._sizes = np.array([len(contest.offers) for contest in contests], int)
        self._weights = np.array([contest.weight for contest in contests])
        self._believed = self._signs @ np.array([priors.get(name, 0.0) for name in self._names])

    def fit(self, layers: Sequence[tuple[Flags, float]]) -> list[Signs]:
        """For each layer in turn, the changes of weight that explain what earlier ones left.

        A layer is some of the contests, and the size that its changes are expected to have.
        """
        scores, fitted = self._believed.copy(), []
        for chosen, spread in layers:
            rows = np.repeat(chosen, self._sizes)
            signs = self._signs[rows]
            used = np.flatnonzero(signs.any(axis=0))
            changes = np.zeros(0)
            if used.size:
                signs = signs[:, used]
                contests = self._right[rows], self._sizes[chosen], self._weights[chosen]
                changes = _newton(signs, scores[rows], *contests, spread)
                scores[rows] += signs @ changes
            names = (self._names[at] for at in used)
            fitted.append(dict(zip(names, changes.round(3).tolist(), strict=True)))
        return fitted


def _newton(
    signs: Floats,
    scores: Floats,
    right: Flags,
    sizes: NDArray[np.int_],
    weights: Floats,
    spread: float,
) -> Floats:
    starts, contest = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    weight, pull = weights[contest], np.eye(signs.shape[1]) / spread**2
    changes = np.zeros(signs.shape[1])
    for number in range(_MOST_STEPS):
        odds = np.exp(np.clip(scores + signs @ changes, -30, 30))
        shares = odds / (1 + np.add.reduceat(odds, starts))[contest]
        wanted = odds * right / (np.add.reduceat(odds * right, starts) + 1e-300)[contest]
        slope = signs.T @ (weight * (shares - wanted)) + pull @ changes
        shared = signs * shares[:, None]
        means = np.add.reduceat(shared, starts)
        curve = (shared.T * weight) @ signs - (means.T * weights) @ means + pull
        step = np.linalg.solve(curve, slope)
        # Far from the answer a full step overshoots, and may swing to and fro for ever.
        longest = float(np.abs(signs @ step).max())
        changes -= step * min(1.0, 2 * _LONGEST_STEP / (1 + number / 4) / (longest + 1e-12))
        if longest < _SETTLED:
            break
    return changes
