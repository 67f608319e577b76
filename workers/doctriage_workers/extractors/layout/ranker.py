"""The learned part of a candidate's score: a choice model over its signs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from doctriage_workers.extractors.layout.study import FieldStudy

MOST_WEIGHTS = 4_000

_SHRINK = 2.0
_SHRINK_WORDING = 0.07
_SEVERAL = 1.5
_ODD = 0.03
_STEPS = 40
_SLIGHT = 0.01
_SURE_ENOUGH = 30.0

Floats = NDArray[np.float64]


class _Choices:
    """Every document's candidates for one field, end to end, as arrays."""

    def __init__(self, studies: Sequence[FieldStudy], shares: Sequence[float]) -> None:
        listed = [sighting.signs for each in studies for sighting in each.sightings]
        signs = np.frombuffer(b"".join(listed), np.uint32)
        self.signs, columns = np.unique(signs, return_inverse=True)
        ends = np.cumsum([0, *map(len, listed)])
        shape = len(ends) - 1, len(self.signs)
        self.seen = csr_matrix((np.ones(len(columns)), columns, ends), shape=shape)
        self.known = np.concatenate([each.scores for each in studies])
        self.sizes = np.array([len(each.scores) for each in studies])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.right = np.zeros(len(self.known))
        for start, each in zip(self.starts, studies, strict=True):
            self.right[[start + at for at in each.right]] = 1
        self.is_empty = np.array([each.gold is None for each in studies])
        self.shares = np.array(shares)

    def common(self) -> NDArray[np.intp]:
        """The signs of several documents. One document's oddities are left to its memory."""
        rows = np.arange(len(self.known))
        documents = csr_matrix((np.ones(len(rows)), rows, [*self.starts, len(rows)]))
        return np.flatnonzero((documents @ self.seen).sign().T @ self.shares > _SEVERAL)

    def shared_wording(self) -> NDArray[np.intp]:
        """The signs that are the wording of the right value for several senders."""
        senders = self.seen.T @ (self.right * np.repeat(self.shares**2, self.sizes))
        return np.flatnonzero((self.signs & 1) & (senders > _SEVERAL))

    def fit(self, seen: csr_matrix, known: Floats, shrink: float, odd: float) -> Floats:
        """`odd` is the share of gold taken to follow no rule, which keeps it from bending one."""

        transposed = seen.T

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = np.exp(np.clip(known + seen @ weights, -_SURE_ENOUGH, _SURE_ENOUGH))
            everything = np.add.reduceat(odds, self.starts) + 1
            wanted = np.add.reduceat(odds * self.right, self.starts) + self.is_empty
            wanted += odd * everything
            pull = np.repeat(self.shares / everything, self.sizes)
            pull -= (self.right + odd) * np.repeat(self.shares / wanted, self.sizes)
            value = self.shares @ np.log(everything / wanted) + shrink * (weights @ weights) / 2
            return value, transposed @ (odds * pull) + shrink * weights

        options = {"maxiter": _STEPS, "ftol": 1e-4}
        start = np.zeros(seen.shape[1])
        best: Floats = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        return best


def fit_weights(studies: Sequence[FieldStudy], shares: Sequence[float]) -> dict[int, float]:
    """Weights that make the right candidate, or none where the gold is empty, the likeliest choice.

    They are added to the scores known without gold, and shrunk towards nothing, so that little gold
    changes little. The squares of one sender's `shares` add up to 1.
    """
    usable = [
        at for at, own in enumerate(studies) if own.right or (own.gold is None and own.scores)
    ]
    if not usable:
        return {}
    choices = _Choices([studies[at] for at in usable], [shares[at] for at in usable])
    weights = np.zeros(len(choices.signs))
    # Wording carries over to other layouts better than position does, so it takes its credit first.
    stages = (choices.shared_wording(), _SHRINK_WORDING, 0.0), (choices.common(), _SHRINK, _ODD)
    for signs, shrink, odd in stages:
        if len(signs):
            known = choices.known + choices.seen @ weights
            weights[signs] += choices.fit(choices.seen[:, signs], known, shrink, odd)
    largest = np.argsort(-np.abs(weights), kind="stable")[:MOST_WEIGHTS]
    kept = (at for at in largest if abs(weights[at]) > _SLIGHT)
    return {int(choices.signs[at]): round(float(weights[at]), 3) for at in kept}
