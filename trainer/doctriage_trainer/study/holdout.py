"""Predictions for documents whose gold nothing has learned from."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from doctriage_router.evidence.ladder import LEAST_CHANCE, panels
from doctriage_router.model import Model
from doctriage_shared.records import Data, Example, Level, Policy, Rung
from doctriage_shared.scoring.score import Score
from doctriage_shared.tasks.task import Task
from doctriage_trainer.crossfit import MAX_CELLS, MAX_REMEMBERED
from doctriage_trainer.dossiers import Dossiers
from doctriage_trainer.fit import fit
from doctriage_trainer.predict import Prediction, predict
from doctriage_trainer.promise import Trial

Rebuild: TypeAlias = Callable[
    [Sequence[Example], Sequence[Example]], tuple[Sequence[Example], Sequence[Example]]
]
"""Redoes the answers of extractors that learn, for a training part and a held-out part.

The held-out part comes without its gold.
"""


_HARD: tuple[Level] = ("hard",)


def keep_answers(
    training: Sequence[Example], held_out: Sequence[Example]
) -> tuple[Sequence[Example], Sequence[Example]]:
    """For answers that are out of sample already."""
    return training, held_out


class Fold(NamedTuple):
    training: Sequence[Example]
    held_out: Sequence[Example]


class Judged(NamedTuple):
    """A prediction against its gold. `levels` has the true level of the answer after each rung.

    Without gold there is no score, and every answer counts as Hard.
    """

    example: Example
    prediction: Prediction
    score: Score | None
    levels: tuple[Level, ...]

    @property
    def level(self) -> Level:
        return self.score.level if self.score else "hard"

    def trial(self, ladder: Sequence[Rung]) -> Trial:
        """A stage for each rung, with no chance where the router would never accept."""
        stops = {len(panel) for panel in panels(ladder)}
        chances = (
            stage.p_easy if heard in stops and stage.p_easy >= LEAST_CHANCE else 0.0
            for heard, stage in enumerate(self.prediction.stages, 1)
        )
        return Trial(tuple(zip(chances, (level != "easy" for level in self.levels), strict=True)))


def distinct(examples: Iterable[Example]) -> list[Example]:
    """The first of the examples with each text, since a repeat is the same document."""
    firsts: dict[str, Example] = {}
    for example in examples:
        firsts.setdefault(example.content.text, example)
    return list(firsts.values())


class Examiner:
    """Fits on one part of the examples and judges another, as often as a study needs."""

    def __init__(self, task: Task, rebuild: Rebuild) -> None:
        self._task = task
        self._rebuild = rebuild
        self._dossiers = Dossiers(2 * MAX_REMEMBERED, MAX_CELLS)

    def fold(self, training: Sequence[Example], held_out: Sequence[Example]) -> Fold:
        trained, blind = self._rebuild(training, [replace(each, gold=None) for each in held_out])
        pairs = zip(blind, held_out, strict=True)
        return Fold(trained, [replace(answered, gold=given.gold) for answered, given in pairs])

    def examine(
        self, ladder: Sequence[Rung], policy: Policy, fold: Fold
    ) -> tuple[Model, list[Judged]]:
        task, dossiers = self._task, self._dossiers
        model, judged = fit(task, ladder, policy, fold.training, dossiers=dossiers), []
        for example in fold.held_out:
            blind = replace(example, gold=None)
            prediction = predict(task, ladder, policy, model, blind, dossiers)
            judged.append(_judge(task, example, prediction))
        return model, judged


def _judge(task: Task, example: Example, prediction: Prediction) -> Judged:
    if (gold := example.gold) is None:
        return Judged(example, prediction, None, _HARD * len(prediction.stages))
    score = task.score(prediction.data, gold)

    def level_of(data: Data) -> Level:
        return score.level if data == prediction.data else task.score(data, gold).level

    levels = tuple(level_of(stage.data) for stage in prediction.stages)
    return Judged(example, prediction, score, levels)
