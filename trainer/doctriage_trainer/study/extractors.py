"""One extractor on its own, for comparing it with the others."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from doctriage_shared.records import Example, Level, Rung
from doctriage_shared.scoring.score import Score, level_of
from doctriage_shared.tasks.task import Task
from doctriage_trainer.predict import SURE
from doctriage_trainer.study import plans
from doctriage_trainer.study.confusion import Misses, matrix_of, misses
from doctriage_trainer.study.difficulty import Difficulty, study_difficulty
from doctriage_trainer.study.feature_sets import FeatureSet, FeatureTable
from doctriage_trainer.study.holdout import Judged
from doctriage_trainer.study.options import Options
from doctriage_trainer.study.plans import Plan, Prices
from doctriage_trainer.study.quality import Quality, quality_of
from doctriage_trainer.study.routing import Routing


class Usage(Struct, frozen=True):
    """Means for one document. `cost` is None for a paid extractor whose price is not known."""

    tokens_in: float
    tokens_out: float
    cost: float | None


class ExtractorStudy(Struct, frozen=True):
    """`alone` is each policy with this extractor as the whole ladder.

    `spotting` is how well each policy tells this extractor's bad answers from its good ones,
    `evidence` having seen the other extractors' answers too. `difficulty` is by set of features.
    `flawed` counts the answers that were empty, cut off or invalid.
    """

    name: str
    quality: Quality
    flawed: int
    usage: Usage
    all_reviewed: Plan
    none_reviewed: Plan
    alone: dict[str, Routing]
    spotting: dict[str, Misses]
    difficulty: dict[str, Difficulty]


class Answers:
    """One extractor's out-of-fold answers, scored. A live task may have asked it for only some."""

    def __init__(self, task: Task, rung: Rung, examples: Sequence[Example]) -> None:
        self.task, self.rung = task, rung
        self.examples: list[Example] = []
        self.scores: list[Score] = []
        for example in examples:
            if example.gold is not None and rung.name in example.extractions:
                self.examples.append(example)
                self.scores.append(task.score(example.extractions[rung.name].data, example.gold))
        self.extractions = [example.extractions[rung.name] for example in self.examples]
        self.levels = [score.level for score in self.scores]

    def usage(self) -> Usage:
        spent = [(each.tokens_in, each.tokens_out, each.cost) for each in self.extractions]
        tokens_in, tokens_out, cost = np.mean(spent, axis=0).tolist()
        return Usage(tokens_in, tokens_out, None if self.rung.paid and not cost else cost)

    def flawed(self) -> int:
        nothing = None if self.task.may_be_empty else self.task.empty()
        return sum(bool(each.problems) or each.data == nothing for each in self.extractions)

    def references(self, prices: Prices) -> tuple[Plan, Plan]:
        """Reviewing everything, and reviewing nothing."""
        return (
            plans.plan_of(plans.review_all(self.levels, self.rung), prices),
            plans.plan_of(plans.review_none(self.levels, self.rung), prices),
        )

    def spotting(self, called_easy: Mapping[str, bool]) -> Misses:
        pairs = zip(self.levels, self.examples, strict=True)
        return misses(
            matrix_of((level, "easy" if called_easy[e.id] else "hard") for level, e in pairs)
        )

    def classes(self, options: Options) -> tuple[list[float], list[Level]]:
        """Each answer's quality and level, by the chosen rule."""
        if options.classes == "strict":
            return [score.value for score in self.scores], self.levels
        quality = [score.records.f1 for score in self.scores]
        return quality, [level_of(f1, self.task.spec.thresholds) for f1 in quality]


def study_extractor(
    answers: Answers,
    alone: dict[str, Routing],
    called_easy: Mapping[str, Mapping[str, bool]],
    feature_sets: Mapping[str, FeatureSet],
    prices: Prices,
    options: Options,
) -> ExtractorStudy:
    quality, levels = answers.classes(options)
    tables = {name: FeatureTable.of(each, answers.examples) for name, each in feature_sets.items()}
    all_reviewed, none_reviewed = answers.references(prices)
    return ExtractorStudy(
        name=answers.rung.name,
        quality=quality_of(answers.scores, levels),
        flawed=answers.flawed(),
        usage=answers.usage(),
        all_reviewed=all_reviewed,
        none_reviewed=none_reviewed,
        alone=alone,
        spotting={policy: answers.spotting(calls) for policy, calls in called_easy.items()},
        difficulty={
            name: study_difficulty(table, np.array(quality), levels, prices.losses, options.seed)
            for name, table in tables.items()
        },
    )


def calls_with_ladder(judged: Sequence[Judged], rung: int) -> dict[str, bool]:
    return {each.example.id: each.prediction.own[rung] >= SURE for each in judged}


def calls_at_first_look(judged: Sequence[Judged]) -> dict[str, bool]:
    return {each.example.id: each.prediction.level == "easy" for each in judged}
