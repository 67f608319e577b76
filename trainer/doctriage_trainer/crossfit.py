"""The evidence policy's model, and trials of it on documents that it has not learned from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from doctriage_router.evidence.dossier import Dossier
from doctriage_router.evidence.first_look import Outlook, look_signs
from doctriage_router.evidence.judgement import Judgement
from doctriage_router.evidence.ladder import Climb, Panel, panels
from doctriage_router.evidence.memory import Memory, Recall
from doctriage_router.evidence.recollection import Recollection
from doctriage_router.evidence.signs import Signs
from doctriage_router.evidence.weights import Weights
from doctriage_shared.records import Example, Level, Rung
from doctriage_shared.tasks.task import Task
from doctriage_trainer.folds import split
from doctriage_trainer.lessons import Reviewed, remember
from doctriage_trainer.promise import Trial
from doctriage_trainer.weighing import Drill, drills, fit_cells, fit_documents, fit_outlook

MAX_REMEMBERED = 2_000
"""Only the newest gold is learned from. Older gold still counts in the sample."""


class Pupil(NamedTuple):
    """An example made ready. A skipped one is not `reviewed`; an old one is not `taught`."""

    example: Example
    dossier: Dossier
    panels: list[Panel]
    reviewed: Reviewed | None
    taught: tuple[Reviewed, list[Drill]] | None

    def is_easy(self, judgement: Judgement) -> bool:
        """An answer for a skipped document counts as wrong."""
        return self.reviewed is not None and self.reviewed.level(judgement.data) == "easy"


class Unseen(NamedTuple):
    """A pupil judged by weights and a memory that were made without its fold."""

    pupil: Pupil
    climb: Climb
    judged: list[tuple[Signs, bool]]
    looks: dict[str, tuple[Signs, Level]]


class Fitted(NamedTuple):
    weights: Weights
    outlooks: dict[str, Outlook]
    memory: Memory
    trials: dict[str, Trial]
    losses: dict[str, float]


def cross_fit(task: Task, ladder: Sequence[Rung], examples: Sequence[Example]) -> Fitted:
    """`trials` has every sampled example that has an answer."""
    pupils = _enrol(task, ladder, examples)
    folds = split([pupil.example for pupil in pupils], "group")
    unseen = [_hold_out(pupils, fold, ladder) for fold in folds]
    trials, losses = {}, {}
    for fold in unseen:
        others = [each for other in unseen if other is not fold for each in other]
        document, outlooks = _fit_wholes(others, ladder)
        for each in fold:
            climb, id = each.climb.recalibrated(document, outlooks), each.pupil.example.id
            trials[id] = _trial(each.pupil, climb)
            losses[id] = _loss(each.pupil, climb.judge(each.pupil.panels[-1]))
    weights, memory = _learn(pupils)
    document, outlooks = _fit_wholes([each for fold in unseen for each in fold], ladder)
    remembered = {precedent.id: losses[precedent.id] for precedent in memory.precedents}
    return Fitted(replace(weights, document=document), outlooks, memory, trials, remembered)


def _enrol(task: Task, ladder: Sequence[Rung], examples: Sequence[Example]) -> list[Pupil]:
    names = {rung.name for rung in ladder}
    usable = [example for example in examples if not names.isdisjoint(example.extractions)]
    # A text given twice teaches once, or each copy would find its answer in the other's lesson.
    newest = {e.content.text: at for at, e in enumerate(usable) if e.gold is not None}
    teaching = set(sorted(newest.values())[-MAX_REMEMBERED:])
    pupils = []
    for at, example in enumerate(usable):
        if at in teaching or example.turn is not None:
            answers = {name: each for name, each in example.extractions.items() if name in names}
            dossier = Dossier(task, ladder, example.content, answers)
            heard = panels([rung for rung in ladder if rung.name in answers])
            reviewed = None if example.gold is None else Reviewed(example.id, dossier, example.gold)
            taught = (reviewed, drills(reviewed, heard)) if reviewed and at in teaching else None
            pupils.append(Pupil(example, dossier, heard, reviewed, taught))
    return pupils


def _learn(pupils: Iterable[Pupil]) -> tuple[Weights, Memory]:
    taught = [pupil.taught for pupil in pupils if pupil.taught]
    memory = remember([reviewed.lesson for reviewed, _ in taught])
    return fit_cells(taught, memory), memory


def _hold_out(pupils: Sequence[Pupil], fold: Sequence[int], ladder: Sequence[Rung]) -> list[Unseen]:
    held = set(fold)
    weights, memory = _learn(pupil for at, pupil in enumerate(pupils) if at not in held)
    return [_meet(pupils[at], ladder, weights, memory) for at in fold]


def _meet(pupil: Pupil, ladder: Sequence[Rung], weights: Weights, memory: Memory) -> Unseen:
    dossier, features = pupil.dossier, pupil.example.features
    seen = Recollection(dossier, Recall(memory, dossier.sketch))
    climb = Climb(seen, ladder, features, weights, {})
    if pupil.reviewed is None:
        return Unseen(pupil, climb, [], {})
    judgements = [climb.judge(panel) for panel in pupil.panels]
    judged = [(each.signs, pupil.is_easy(each)) for each in judgements if not each.blocks]
    looks = {
        name: (look_signs(name, features, seen.recall, dossier.page.poor), score.level)
        for name, score in pupil.reviewed.scores.items()
    }
    return Unseen(pupil, climb, judged, looks)


def _fit_wholes(
    unseen: Sequence[Unseen], ladder: Sequence[Rung]
) -> tuple[Signs, dict[str, Outlook]]:
    """The weights for whole documents, after extraction and before it."""
    outlooks = {}
    for rung in ladder:
        if outlook := fit_outlook(
            [each.looks[rung.name] for each in unseen if rung.name in each.looks]
        ):
            outlooks[rung.name] = outlook
    return fit_documents([judged for each in unseen for judged in each.judged]), outlooks


def _trial(pupil: Pupil, climb: Climb) -> Trial:
    """The stages that the router would go through, as far as their answers are in hand."""
    dossier, gold = pupil.dossier, pupil.example.gold
    heard = (tuple(name for name in panel if name in dossier.extractions) for panel in climb.stages)
    stages = tuple(
        (climb.chance(panel), not pupil.is_easy(climb.judge(panel)))
        for panel in dict.fromkeys(filter(None, heard))
    )
    return Trial(stages, dossier.sender(gold or climb.judge(pupil.panels[-1]).data))


def _loss(pupil: Pupil, judgement: Judgement) -> float:
    return round((judgement.p_easy - pupil.is_easy(judgement)) ** 2, 3)
