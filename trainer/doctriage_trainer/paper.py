"""Fitting the paper's classifier."""

from collections.abc import Sequence
from typing import Any

from doctriage_router.paper import MIN_GOLD, Classifier
from doctriage_shared.records import Example, Features, Level, Rung
from doctriage_shared.tasks.task import Task


def make_pipeline() -> Any:
    """The paper's scikit-learn pipeline, unfitted."""
    from sklearn import pipeline
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.preprocessing import StandardScaler

    regression = LogisticRegression(class_weight="balanced", max_iter=2000)
    return pipeline.make_pipeline(StandardScaler(with_mean=False), OneVsRestClassifier(regression))


def fit_classifier(features: Sequence[Features], levels: Sequence[Level]) -> Classifier:
    """The pipeline fitted to at least one document, as data."""
    names = tuple(dict.fromkeys(name for each in features for name in each))
    classes = tuple(sorted(set(levels)))
    if len(classes) == 1 or not names:
        return Classifier((), classes, ((),) * len(classes), (0.0,) * len(classes))
    rows = [[float(name in each and each[name].present) for name in names] for each in features]
    scaler, against_rest = make_pipeline().fit(rows, list(levels))
    weights = [(each.coef_[0] / scaler.scale_).tolist() for each in against_rest.estimators_]
    biases = [float(each.intercept_[0]) for each in against_rest.estimators_]
    if len(classes) == 2:
        # scikit-learn fits only the second class against the first.
        weights.insert(0, [-weight for weight in weights[0]])
        biases.insert(0, -biases[0])
    return Classifier(names, classes, tuple(map(tuple, weights)), tuple(biases))


def fit_classifiers(
    task: Task, ladder: Sequence[Rung], examples: Sequence[Example]
) -> dict[str, Classifier]:
    """A classifier for each extractor that has enough scored answers."""
    classifiers = {}
    for rung in ladder:
        scored = [
            (example.features, task.score(example.extractions[rung.name].data, example.gold).level)
            for example in examples
            if example.gold is not None and rung.name in example.extractions
        ]
        if len(scored) >= MIN_GOLD:
            classifiers[rung.name] = fit_classifier(*zip(*scored, strict=True))
    return classifiers
