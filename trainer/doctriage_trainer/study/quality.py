"""How good one extractor's answers are: by document, by record and by field."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from doctriage_shared.records import Level
from doctriage_shared.scoring.score import Counts, Score, Verdict
from doctriage_trainer.study.intervals import Estimate, mean_of, proportion
from doctriage_trainer.study.options import LEVELS


class Rates(Struct, frozen=True):
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, counts: Counts) -> "Rates":
        return cls(counts.precision, counts.recall, counts.f1)


class FieldQuality(Struct, frozen=True):
    rates: Rates
    right: int
    wrong: int
    missing: int
    invented: int


class Quality(Struct, frozen=True):
    """`score` is the mean composite score. `cells` and `records` pool all the documents.

    `fields` come worst first.
    """

    documents: int
    levels: dict[Level, int]
    easy: Estimate | None
    score: Estimate
    cells: Rates
    records: Rates
    fields: dict[str, FieldQuality]


def quality_of(scores: Sequence[Score], levels: Sequence[Level]) -> Quality:
    """From at least one score."""
    verdicts: dict[str, list[Verdict]] = defaultdict(list)
    for score in scores:
        for verdict in score.verdicts:
            # A field's weight cancels out within the field, unless it is 0.
            verdicts[verdict.field].append(verdict._replace(weight=1.0))
    fields = {name: _field_quality(each) for name, each in verdicts.items()}
    return Quality(
        documents=len(scores),
        levels={level: levels.count(level) for level in LEVELS},
        easy=proportion(levels.count("easy"), len(levels)),
        score=mean_of(np.array([score.value for score in scores])),
        cells=Rates.of(sum((score.cells for score in scores), Counts())),
        records=Rates.of(sum((score.records for score in scores), Counts())),
        fields=dict(sorted(fields.items(), key=lambda item: item[1].rates.f1)),
    )


def _field_quality(verdicts: list[Verdict]) -> FieldQuality:
    outcomes: Counter[str] = Counter(verdict.outcome for verdict in verdicts)
    counts = (outcomes[outcome] for outcome in ("right", "wrong", "missing", "invented"))
    return FieldQuality(Rates.of(Counts.of(verdicts)), *counts)
