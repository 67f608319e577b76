"""Sets of features side by side, and the paper's checks of a corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct

from doctriage_shared.records import Example
from doctriage_trainer.promise import Floats
from doctriage_trainer.study.intervals import correlation

BINARY, GRADED = "built-in", "graded"
RARE = 0.1
TOO_CORRELATED = 0.7
COMBINATIONS_SHOWN = 8

FeatureSet: TypeAlias = Mapping[str, Mapping[str, float]]
"""Each document's features, by its id. A feature that a document lacks is 0."""


class FeatureTable(NamedTuple):
    """A row of `values` for each document, a column for each of `names`."""

    names: list[str]
    values: Floats

    @classmethod
    def of(cls, features: FeatureSet, examples: Sequence[Example]) -> "FeatureTable":
        rows = [features[example.id] for example in examples]
        names = list(dict.fromkeys(name for row in rows for name in row))
        values = [[row.get(name, 0.0) for name in names] for row in rows]
        return cls(names, np.array(values, dtype=np.float64).reshape(len(rows), len(names)))

    @property
    def columns(self) -> dict[str, Floats]:
        return dict(zip(self.names, self.values.T, strict=True))


class Balance(Struct, frozen=True):
    """How many documents have a feature. `agreement` is with the built-in label of that name."""

    name: str
    documents: int
    share: float
    balanced: bool
    agreement: float | None


class Combination(Struct, frozen=True):
    features: list[str]
    documents: int


class CorrelatedPair(Struct, frozen=True):
    features: tuple[str, str]
    r: float


class CorpusCheck(Struct, frozen=True):
    """`pair_coverage` is the share of the four states of each two features that some document has.

    Balance and coverage concern the features that are binary.
    """

    balance: list[Balance]
    combinations: int
    possible_combinations: int
    pair_coverage: float | None
    commonest: list[Combination]
    correlated: list[CorrelatedPair]


def built_in(examples: Sequence[Example]) -> dict[str, FeatureSet]:
    return {
        BINARY: {e.id: {n: float(f.present) for n, f in e.features.items()} for e in examples},
        GRADED: {e.id: {n: f.grade for n, f in e.features.items()} for e in examples},
    }


def is_binary(column: Floats) -> bool:
    return bool(np.isin(column, (0, 1)).all())


def check_corpus(table: FeatureTable, reference: FeatureTable | None) -> CorpusCheck:
    binary = {name: column for name, column in table.columns.items() if is_binary(column)}
    seen = Counter(
        tuple(name for name, has in zip(binary, row, strict=True) if has)
        for row in zip(*binary.values(), strict=True)
    )
    states = [np.unique(2 * a + b).size / 4 for a, b in combinations(binary.values(), 2)]
    others = reference.columns if reference else {}
    return CorpusCheck(
        balance=[_balance(name, column, others.get(name)) for name, column in binary.items()],
        combinations=len(seen),
        possible_combinations=2 ** len(binary),
        pair_coverage=sum(states) / len(states) if states else None,
        commonest=[Combination(list(c), n) for c, n in seen.most_common(COMBINATIONS_SHOWN)],
        correlated=_correlated(table),
    )


def _balance(name: str, column: Floats, other: Floats | None) -> Balance:
    share = float(column.mean())
    agreement = None if other is None else float((column == other).mean())
    return Balance(name, int(column.sum()), share, RARE <= share <= 1 - RARE, agreement)


def _correlated(table: FeatureTable) -> list[CorrelatedPair]:
    pairs = [
        CorrelatedPair((first, second), r.value)
        for (first, a), (second, b) in combinations(table.columns.items(), 2)
        if (r := correlation(a, b)) and abs(r.value) >= TOO_CORRELATED
    ]
    return sorted(pairs, key=lambda pair: -abs(pair.r))
