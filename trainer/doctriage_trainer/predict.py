"""What the router would make of an example, had it been given to every rung."""

from collections.abc import Sequence
from typing import NamedTuple

from doctriage_router import paper
from doctriage_router.decision import first_look_blocks, level_of, start_climb
from doctriage_router.evidence.dossier import Dossier
from doctriage_router.model import Model
from doctriage_router.steps import Known
from doctriage_shared.records import Data, Example, Level, Policy, Rung
from doctriage_shared.tasks.task import Task
from doctriage_trainer.dossiers import AFRESH, Dossiers

SURE = 0.8
"""The chance from which an extractor's own answer is called Easy under `evidence`. It leans to
caution, as a bad answer that passes costs more than a needless review."""


class Stage(NamedTuple):
    """The answer after one rung. Its chance is 0 where it breaks a rule."""

    p_easy: float
    data: Data


class Prediction(NamedTuple):
    """The whole ladder's answer, and a stage for each rung.

    `own` has the chance that each rung's own answer is Easy, judged with all of them in hand.
    """

    id: str
    p_easy: float
    data: Data
    level: Level | None
    stages: tuple[Stage, ...]
    own: tuple[float, ...]


def predict(
    task: Task,
    ladder: Sequence[Rung],
    policy: Policy,
    model: Model,
    example: Example,
    dossiers: Dossiers = AFRESH,
) -> Prediction:
    known = Known(task, tuple(ladder), example.content, example.features, example.extractions)
    if not any(rung.name in example.extractions for rung in ladder):
        nothing = (Stage(0.0, task.empty()),) * len(ladder)
        return Prediction(example.id, 0.0, task.empty(), "hard", nothing, (0.0,) * len(ladder))
    by_policy = _by_paper if policy.name == "paper" else _by_evidence
    return by_policy(example.id, dossiers.open(task, ladder, example), known, model)


def _by_paper(id: str, dossier: Dossier, known: Known, model: Model) -> Prediction:
    def stage(look: paper.Look) -> Stage:
        if look.extractor not in known.extractions:
            return Stage(0.0, known.task.empty())
        chance = 0.0 if first_look_blocks(dossier, look.extractor) else look.p_easy or 0.0
        return Stage(chance, known.extractions[look.extractor].data)

    first = paper.first_look(known, model.classifiers)
    looks = [paper.look(rung.name, known.features, model.classifiers) for rung in known.ladder]
    stages = tuple(map(stage, looks))
    return Prediction(id, *stage(first), first.level, stages, tuple(s.p_easy for s in stages))


def _by_evidence(id: str, dossier: Dossier, known: Known, model: Model) -> Prediction:
    climb = start_climb(dossier, known, model)
    heard: tuple[str, ...] = ()
    stages = []
    for rung in known.ladder:
        heard += (rung.name,) if rung.name in known.extractions else ()
        if heard:
            stages.append(Stage(climb.judge(heard).p_easy, climb.judge(heard).data))
        else:
            stages.append(Stage(0.0, known.task.empty()))
    whole = climb.judge(heard)
    own = tuple(whole.p_own(rung.name) for rung in known.ladder)
    return Prediction(id, whole.p_easy, whole.data, level_of(whole, model), tuple(stages), own)
