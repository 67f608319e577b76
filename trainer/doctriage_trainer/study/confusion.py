"""The paper's figures, all of which follow from a confusion matrix."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from doctriage_shared.records import Level
from doctriage_trainer.promise import Floats
from doctriage_trainer.study.intervals import RESAMPLES, Estimate, proportion, resampled
from doctriage_trainer.study.options import LEVELS


class Misses(Struct, frozen=True):
    """`p_critical` of the others were called Easy; `p_redundant` of the Easy ones were not."""

    p_critical: Estimate | None
    p_redundant: Estimate | None


class Baseline(Struct, frozen=True):
    """The figures for always answering with the commonest level."""

    level: Level
    accuracy: float
    macro_f1: float
    balanced_accuracy: float


class Confusion(Misses, frozen=True):
    """`matrix` has a row for each true level and a column for each predicted one, Easy first.

    Levels without a member have no F1, and are left out of the averages.
    """

    matrix: list[list[int]]
    accuracy: Estimate | None
    macro_f1: Estimate
    balanced_accuracy: Estimate
    f1: dict[Level, Estimate]
    baseline: Baseline


def matrix_of(pairs: Iterable[tuple[Level, Level]]) -> Floats:
    """Counts of `(true, predicted)` levels."""
    matrix = np.zeros((len(LEVELS), len(LEVELS)))
    for true, predicted in pairs:
        matrix[LEVELS.index(true), LEVELS.index(predicted)] += 1
    return matrix


def misses(matrix: Floats) -> Misses:
    return Misses(
        proportion(float(matrix[1:, 0].sum()), float(matrix[1:].sum())),
        proportion(float(matrix[0, 1:].sum()), float(matrix[0].sum())),
    )


def confusion(matrix: Floats) -> Confusion:
    """From a matrix with at least one document."""
    sizes = matrix.sum(axis=1)
    present = sizes > 0
    # A Bayesian bootstrap weights documents instead of drawing them, so no small level drops out.
    resamples = np.random.default_rng(0).gamma(matrix, size=(RESAMPLES, *matrix.shape))
    f1s, recalls = _f1(resamples), _recall(resamples)
    constant = np.zeros_like(matrix)
    constant[:, sizes.argmax()] = sizes
    missed = misses(matrix)
    return Confusion(
        p_critical=missed.p_critical,
        p_redundant=missed.p_redundant,
        matrix=matrix.astype(int).tolist(),
        accuracy=proportion(float(matrix.trace()), float(sizes.sum())),
        macro_f1=resampled(float(_f1(matrix)[present].mean()), f1s[:, present].mean(axis=1)),
        balanced_accuracy=resampled(
            float(_recall(matrix)[present].mean()), recalls[:, present].mean(axis=1)
        ),
        f1={
            level: resampled(float(_f1(matrix)[at]), f1s[:, at])
            for at, level in enumerate(LEVELS)
            if present[at]
        },
        baseline=Baseline(
            LEVELS[sizes.argmax()],
            float(sizes.max() / sizes.sum()),
            float(_f1(constant)[present].mean()),
            float(_recall(constant)[present].mean()),
        ),
    )


def _f1(matrices: Floats) -> Floats:
    both = matrices.sum(axis=-1) + matrices.sum(axis=-2)
    f1: Floats = 2 * matrices.diagonal(axis1=-2, axis2=-1) / np.where(both, both, 1)
    return f1


def _recall(matrices: Floats) -> Floats:
    sizes = matrices.sum(axis=-1)
    recall: Floats = matrices.diagonal(axis1=-2, axis2=-1) / np.where(sizes, sizes, 1)
    return recall
