"""Agreement over many documents: overall, by reviewer, by field, and for an extractor."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from doctriage_shared.agreement.alpha import Coincidences
from doctriage_shared.agreement.codings import Codings, counts_by_field
from doctriage_shared.agreement.measures import Measures, Relative, mean, relative
from doctriage_shared.content import Content
from doctriage_shared.merging.opinions import Merged, Opinion
from doctriage_shared.records import Data
from doctriage_shared.scoring.score import Counts
from doctriage_shared.tasks.task import Task


class Reviewed(NamedTuple):
    """A document with two or more reviewers' opinions, their merge, and an extractor's answer."""

    content: Content
    opinions: Sequence[Opinion]
    merged: Merged
    answer: Data | None = None


class ReviewerFigures(Struct, frozen=True):
    documents: int
    with_others: Measures
    with_merged: Measures


class FieldFigures(Struct, frozen=True):
    """`f1` is between reviewers; `extractor_f1` is against merged gold."""

    alpha: float | None
    f1: float
    extractor_f1: float | None


class Agreement(Struct, frozen=True):
    """The figures that docs/reviewers.md defines. MAA to RelF1 are those `against_merged`."""

    documents: int
    reviews: int
    conflicts: int
    alpha: float | None
    MML: float | None
    MHA: float | None
    MAA: float | None
    RA: float | None
    RJac: float | None
    RClass: float | None
    RelF1: float | None
    between_reviewers: Measures
    against_merged: Relative | None
    against_single: Relative | None
    by_reviewer: dict[str, ReviewerFigures]
    by_field: dict[str, FieldFigures]


def measure_agreement(task: Task, documents: Iterable[Reviewed]) -> Agreement:
    """Either every document has an extractor's answer, or none has."""
    tally = _Tally(task)
    for document in documents:
        tally.add(document)
    between = Measures.mean(tally.between)
    merged, single = (
        relative(model, tally.between) if model else None
        for model in (tally.against_merged, tally.against_single)
    )
    return Agreement(
        documents=len(tally.between),
        reviews=sum(map(len, tally.with_merged.values())),
        conflicts=tally.conflicts,
        alpha=tally.coincidences.alpha(),
        MML=between.MML,
        MHA=mean(document.agreement or None for document in tally.between),
        MAA=merged.MAA if merged else None,
        RA=merged.RA if merged else None,
        RJac=merged.RJac if merged else None,
        RClass=merged.RClass if merged else None,
        RelF1=merged.RelF1 if merged else None,
        between_reviewers=between,
        against_merged=merged,
        against_single=single,
        by_reviewer={name: tally.reviewer(name) for name in sorted(tally.with_merged)},
        by_field={name: tally.field(name) for name in task.fields if name in tally.reviewer_units},
    )


class _Tally:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.conflicts = 0
        self.coincidences = Coincidences()
        self.between: list[Measures] = []
        self.against_merged: list[Measures] = []
        self.against_single: list[Measures] = []
        self.with_others: dict[str, list[Measures]] = defaultdict(list)
        self.with_merged: dict[str, list[Measures]] = defaultdict(list)
        self.reviewer_units: dict[str, Counts] = defaultdict(Counts)
        self.extractor_units: dict[str, Counts] = defaultdict(Counts)

    def add(self, document: Reviewed) -> None:
        self.conflicts += bool(document.merged.conflicts)
        self._add_reviewers(document)
        answers = [*(opinion.data for opinion in document.opinions), document.merged.data]
        merged = len(document.opinions)
        codings = self._task.codings(answers, document.content)
        for number, (name, _) in enumerate(document.opinions):
            self.with_merged[name].append(self._compare(answers, codings, number, merged))
        if document.answer is not None:
            answers.append(document.answer)
            codings, model = self._task.codings(answers, document.content), merged + 1
            singles = [self._compare(answers, codings, model, n) for n in range(merged)]
            self.against_single.append(Measures.mean(singles))
            self.against_merged.append(
                self._compare(answers, codings, model, merged, self.extractor_units)
            )

    def _add_reviewers(self, document: Reviewed) -> None:
        answers = [opinion.data for opinion in document.opinions]
        codings = self._task.codings(answers, document.content)
        self.coincidences.add(codings)
        pairs = {
            pair: self._compare(answers, codings, *pair, self.reviewer_units)
            for pair in combinations(range(len(answers)), 2)
        }
        self.between.append(Measures.mean(list(pairs.values())))
        for number, (name, _) in enumerate(document.opinions):
            own = [measures for pair, measures in pairs.items() if number in pair]
            self.with_others[name].append(Measures.mean(own))

    def _compare(
        self,
        answers: list[Data],
        codings: Codings,
        a: int,
        b: int,
        totals: dict[str, Counts] | None = None,
    ) -> Measures:
        units = counts_by_field(codings, a, b)
        if totals is not None:
            for field, counts in units.items():
                totals[field] += counts
        return Measures.of(self._task.match(answers[a], answers[b]), sum(units.values(), Counts()))

    def reviewer(self, name: str) -> ReviewerFigures:
        others, merged = self.with_others[name], self.with_merged[name]
        return ReviewerFigures(len(merged), Measures.mean(others), Measures.mean(merged))

    def field(self, name: str) -> FieldFigures:
        extractor_f1 = self.extractor_units[name].f1 if self.against_merged else None
        alpha = self.coincidences.alpha(name)
        return FieldFigures(alpha, self.reviewer_units[name].f1, extractor_f1)
