"""The paper's question: do a document's features tell how hard it is for an extractor?"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from doctriage_shared.records import Level
from doctriage_trainer.paper import make_pipeline
from doctriage_trainer.promise import Floats
from doctriage_trainer.study.confusion import Confusion, confusion, matrix_of
from doctriage_trainer.study.economics import expected_cost
from doctriage_trainer.study.feature_sets import FeatureTable, is_binary
from doctriage_trainer.study.intervals import Estimate, correlation
from doctriage_trainer.study.options import LEVELS, Losses

MOST_FOLDS = 5


class Effect(Struct, frozen=True):
    """A feature's correlation with quality.

    A binary one also has the `documents` with it, and the share that is Easy with it and without.
    """

    feature: str
    r: Estimate | None
    documents: int | None = None
    easy_with: float | None = None
    easy_without: float | None = None


class PaperClassifier(Struct, frozen=True):
    """Cross-validated over `k` stratified folds. `coefficients` apply to scaled features."""

    k: int
    confusion: Confusion
    expected_cost: float
    coefficients: dict[Level, dict[str, float]]


class Difficulty(Struct, frozen=True):
    """What one set of features says about one extractor. `notes` say what had to be left out."""

    effects: list[Effect]
    classifier: PaperClassifier | None
    notes: list[str]


def study_difficulty(
    table: FeatureTable, quality: Floats, levels: Sequence[Level], losses: Losses, seed: int
) -> Difficulty:
    easy = np.array([level == "easy" for level in levels], dtype=np.float64)
    effects = [_effect(name, column, quality, easy) for name, column in table.columns.items()]
    sizes = Counter(levels)
    notes = [_too_small(level, sizes[level]) for level in LEVELS if sizes[level] < 2]
    kept = [at for at, level in enumerate(levels) if sizes[level] >= 2]
    classes = [levels[at] for at in kept]
    if len(set(classes)) < 2:
        return Difficulty(effects, None, [*notes, "A classifier needs two classes to tell apart."])
    if not table.names or not np.ptp(table.values[kept], axis=0).any():
        return Difficulty(effects, None, [*notes, "No feature varies, so there is no classifier."])
    rows = table.values[kept]
    k, predicted = cross_validate(rows, classes, seed)
    matrix = matrix_of(zip(classes, predicted, strict=True))
    coefficients = _coefficients(table.names, rows, classes)
    classifier = PaperClassifier(k, confusion(matrix), expected_cost(matrix, losses), coefficients)
    return Difficulty(effects, classifier, notes)


def cross_validate(rows: Floats, levels: Sequence[Level], seed: int) -> tuple[int, list[Level]]:
    """The paper's k, and each document's predicted level from the folds that left it out."""
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    k = min(MOST_FOLDS, *Counter(levels).values())
    folds = StratifiedKFold(k, shuffle=True, random_state=seed)
    return k, cross_val_predict(make_pipeline(), rows, np.array(levels), cv=folds).tolist()


def _coefficients(
    names: list[str], rows: Floats, levels: Sequence[Level]
) -> dict[Level, dict[str, float]]:
    against_rest = make_pipeline().fit(rows, np.array(levels))[-1]
    weights = [each.coef_[0] for each in against_rest.estimators_]
    if len(weights) == 1:
        # Of two classes, scikit-learn fits only the second against the first.
        weights.insert(0, -weights[0])
    by_level = dict(zip(against_rest.classes_.tolist(), weights, strict=True))
    return {
        level: dict(zip(names, by_level[level].tolist(), strict=True))
        for level in LEVELS
        if level in by_level
    }


def _effect(name: str, column: Floats, quality: Floats, easy: Floats) -> Effect:
    r = correlation(column, quality)
    if not is_binary(column) or not np.ptp(column):
        return Effect(name, r)
    has = column == 1
    return Effect(name, r, int(has.sum()), float(easy[has].mean()), float(easy[~has].mean()))


def _too_small(level: Level, size: int) -> str:
    if size:
        return (
            f"Only one document is {level.capitalize()}. One cannot be cross-validated, "
            "so the classifier leaves it out."
        )
    return f"No document is {level.capitalize()}, so the classifier has no such class."
