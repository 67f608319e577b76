"""The paper's policy: a first look at the 11 binary features is final."""

import math
from collections.abc import Iterator, Mapping

from msgspec import Struct

from doctriage_router.steps import Known
from doctriage_shared.records import Features, Level, Reason

MIN_GOLD = 30
"""With fewer scored answers than this, an extractor gets no classifier."""


class Classifier(Struct, frozen=True):
    """One-against-rest logistic regression: a row of `weights` and a bias for each level.

    The weights apply to the features in `names` as they are, as the scaling is folded in.
    """

    names: tuple[str, ...]
    levels: tuple[Level, ...]
    weights: tuple[tuple[float, ...], ...]
    biases: tuple[float, ...]

    def chances(self, features: Features) -> dict[Level, float]:
        shares = [sigmoid(score) for score in self._scores(features)]
        total = sum(shares)
        return {level: share / total for level, share in zip(self.levels, shares, strict=True)}

    def level(self, features: Features) -> Level:
        return max(zip(self._scores(features), self.levels, strict=True))[1]

    def against_easy(self, features: Features) -> list[str]:
        """The document's features that count against Easy, the weightiest first."""
        if "easy" not in self.levels:
            return []
        weights = zip(self.weights[self.levels.index("easy")], self.names, strict=True)
        return [name for weight, name in sorted(weights) if weight < 0 and _has(features, name)]

    def _scores(self, features: Features) -> Iterator[float]:
        present = [n for n, name in enumerate(self.names) if _has(features, name)]
        for row, bias in zip(self.weights, self.biases, strict=True):
            yield bias + sum(row[n] for n in present)


class Look(Struct, frozen=True):
    """What the features alone say of one extractor's answer."""

    extractor: str
    level: Level | None = None
    p_easy: float | None = None
    reasons: tuple[Reason, ...] = ()


def sigmoid(score: float) -> float:
    return 1 / (1 + math.exp(-max(score, -500.0)))


def look(extractor: str, features: Features, classifiers: Mapping[str, Classifier]) -> Look:
    classifier = classifiers.get(extractor)
    if classifier is None:
        return Look(extractor)
    level = classifier.level(features)
    reasons = () if level == "easy" else (_why(level, classifier.against_easy(features)),)
    return Look(extractor, level, classifier.chances(features).get("easy", 0.0), reasons)


def first_look(known: Known, classifiers: Mapping[str, Classifier]) -> Look:
    """The first rung for which the document is Easy, or else the first rung, for a draft."""
    looks = [look(rung.name, known.features, classifiers) for rung in known.ladder]
    return next((each for each in looks if each.level == "easy"), looks[0])


def _has(features: Features, name: str) -> bool:
    return name in features and features[name].present


def _why(level: Level, names: list[str]) -> Reason:
    said = ", ".join(name.removeprefix("has_").replace("_", " ") for name in names[:3])
    text = f"documents like this one are {level.capitalize()} for the extractor"
    return Reason("chance", f"{text}: {said}" if said else text)
