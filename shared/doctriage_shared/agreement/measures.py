"""How alike two answers are, and an extractor's likeness relative to the reviewers' own."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from doctriage_shared.merging.loss import Matching
from doctriage_shared.scoring.score import Counts


class Measures(Struct, frozen=True):
    """Each is None where it has no meaning, as class accuracy has none without matched pairs."""

    MML: float | None
    agreement: float | None
    jaccard: float | None
    class_accuracy: float | None
    f1: float | None

    @classmethod
    def of(cls, matching: Matching, units: Counts) -> "Measures":
        return cls(
            matching.loss, matching.agreement, matching.jaccard, matching.class_accuracy, units.f1
        )

    @classmethod
    def mean(cls, many: Sequence["Measures"]) -> "Measures":
        return cls(*(mean(getattr(one, name) for one in many) for name in cls.__struct_fields__))


class Relative(Struct, frozen=True):
    """An extractor against merged gold, or against single reviewers. RA is MAA over MHA."""

    MAA: float | None
    RA: float | None
    RJac: float | None
    RClass: float | None
    RelF1: float | None
    measures: Measures


class Ratio(NamedTuple):
    model: float | None
    reviewers: float | None

    @property
    def value(self) -> float | None:
        return self.model / self.reviewers if self.model is not None and self.reviewers else None


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def ratio(name: str, model: Sequence[Measures], reviewers: Sequence[Measures]) -> Ratio:
    """Both means of one measure, leaving out the documents where the reviewers' is zero."""
    both = ((getattr(a, name), getattr(b, name)) for a, b in zip(model, reviewers, strict=True))
    kept = [(a, b) for a, b in both if a is not None and b]
    return Ratio(mean(a for a, _ in kept), mean(b for _, b in kept))


def relative(model: Sequence[Measures], reviewers: Sequence[Measures]) -> Relative:
    """Both lists have one entry for each document."""
    agreement, *others = (
        ratio(name, model, reviewers) for name in ("agreement", "jaccard", "class_accuracy", "f1")
    )
    jaccard, classes, f1 = (each.value for each in others)
    return Relative(agreement.model, agreement.value, jaccard, classes, f1, Measures.mean(model))
