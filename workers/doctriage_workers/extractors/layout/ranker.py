"""The learned part of a candidate's score: a choice model over its signs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from doctriage_workers.extractors.layout.study import FieldStudy

MOST_WEIGHTS = 4_000

_SHRINK = 1.0
_STEPS = 40
_SLIGHT = 0.01
_SURE_ENOUGH = 30.0

Floats = NDArray[np.float64]


def fit_weights(studies: Sequence[FieldStudy], shares: Sequence[float]) -> dict[int, float]:
    """Weights that make the right candidate, or none where the gold is empty, the likeliest choice.

    They are added to the scores known without gold, and shrunk towards nothing, so that little gold
    changes little. `shares` say how much each document counts.
    """
    usable = [
        (each, share)
        for each, share in zip(studies, shares, strict=True)
        if each.right or (each.gold is None and each.scores)
    ]
    if not usable:
        return {}
    signs, columns = np.unique(
        np.concatenate([each.signs for each, _ in usable]), return_inverse=True
    )
    ends = np.cumsum(np.concatenate([[0], *(each.counts for each, _ in usable)]))
    seen = csr_matrix((np.ones(len(columns)), columns, ends), shape=(len(ends) - 1, len(signs)))
    known = np.concatenate([each.scores for each, _ in usable])
    sizes = np.array([len(each.scores) for each, _ in usable])
    starts = np.cumsum(sizes) - sizes
    right = np.zeros(len(known))
    for start, (each, _) in zip(starts, usable, strict=True):
        right[[start + at for at in each.right]] = 1
    is_empty = np.array([each.gold is None for each, _ in usable])
    counts = np.array([share for _, share in usable])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.clip(known + seen @ weights, -_SURE_ENOUGH, _SURE_ENOUGH))
        everything = np.add.reduceat(odds, starts) + 1
        wanted = np.add.reduceat(odds * right, starts) + is_empty
        pull = np.repeat(counts / everything, sizes) - right * np.repeat(counts / wanted, sizes)
        value = counts @ np.log(everything / wanted) + _SHRINK * (weights @ weights) / 2
        return value, seen.T @ (odds * pull) + _SHRINK * weights

    options = {"maxiter": _STEPS, "ftol": 1e-4}
    weights = minimize(loss, np.zeros(len(signs)), jac=True, method="L-BFGS-B", options=options).x
    largest = np.argsort(-np.abs(weights), kind="stable")[:MOST_WEIGHTS]
    return {
        int(signs[at]): round(float(weights[at]), 3) for at in largest if abs(weights[at]) > _SLIGHT
    }


def rescored(each: FieldStudy, weights: dict[int, float]) -> list[float]:
    added = np.cumsum([0.0, *(weights.get(sign, 0.0) for sign in each.signs)])
    scores: list[float] = (each.scores + np.diff(added[np.cumsum([0, *each.counts])])).tolist()
    return scores
