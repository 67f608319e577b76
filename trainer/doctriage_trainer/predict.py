"""What the router would make of an example, had it been given to every rung."""

from collections.abc import Sequence
from typing import NamedTuple

from doctriage_router import paper
from doctriage_router.model import Model
from doctriage_router.steps import Known
from doctriage_shared.records import Data, Example, Level, Policy, Rung
from doctriage_shared.tasks.task import Task


class Stage(NamedTuple):
    """The answer after one rung. Its chance is 0 where it could never be accepted."""

    p_easy: float
    data: Data


class Prediction(NamedTuple):
    """The whole ladder's answer, and a stage for each rung."""

    id: str
    p_easy: float
    data: Data
    level: Level | None
    stages: tuple[Stage, ...]


def predict(
    task: Task, ladder: Sequence[Rung], policy: Policy, model: Model, example: Example
) -> Prediction:
    known = Known(task, tuple(ladder), example.content, example.features, example.extractions)

    def stage(look: paper.Look) -> Stage:
        extraction = example.extractions.get(look.extractor)
        if extraction is None:
            return Stage(0.0, task.empty())
        return Stage(0.0 if extraction.problems else look.p_easy or 0.0, extraction.data)

    look = paper.first_look(known, model.classifiers)
    looks = (paper.look(rung.name, example.features, model.classifiers) for rung in ladder)
    return Prediction(example.id, *stage(look), look.level, tuple(map(stage, looks)))
