"""The evidence policy's model, and trials of it on documents that it has not learned from."""

from collections.abc import Sequence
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
from doctriage_trainer.dossiers import AFRESH, Dossiers
from doctriage_trainer.folds import split
from doctriage_trainer.lessons import Reviewed
from doctriage_trainer.promise import Trial
from doctriage_trainer.remembering import remember
from doctriage_trainer.weighing import CellDrill, DocumentDrill, LookDrill, Taught

MAX_REMEMBERED = 2_000
"""Only the newest gold is learned from. Older gold still counts in the sample."""

FOLDS = 5


class Pupil(NamedTuple):
    """An example made ready. A skipped one is not `reviewed`; an old one no longer `teaches`."""

    example: Example
    fold: int
    dossier: Dossier
    panels: list[Panel]
    reviewed: Reviewed | None
    teaches: bool

    def is_easy(self, judgement: Judgement) -> bool:
        """An answer for a skipped document counts as wrong."""
        return self.reviewed is not None and self.reviewed.level(judgement.data) == "easy"


class Fitted(NamedTuple):
    """`trials` has every sampled example that has an answer, by its id."""

    weights: Weights
    outlooks: dict[str, Outlook]
    memory: Memory
    trials: dict[str, Trial]
    losses: dict[str, float]


def cross_fit(
    task: Task, ladder: Sequence[Rung], examples: Sequence[Example], dossiers: Dossiers = AFRESH
) -> Fitted:
    pupils = _enrol(task, ladder, examples, dossiers)
    taught = [Taught(p.reviewed, p.fold, p.panels) for p in pupils if p.reviewed and p.teaches]
    memory = remember([each.reviewed.lesson for each in taught])
    cells = CellDrill(taught, memory)
    folds = {pupil.fold for pupil in pupils}
    unseen: list[tuple[Pupil, Climb]] = []
    for fold in folds:
        weights = cells.fit(without=fold)
        others = remember([each.reviewed.lesson for each in taught if each.fold != fold])
        unseen += [(p, _climb(p, ladder, weights, others)) for p in pupils if p.fold == fold]
    wholes = _Wholes(unseen, ladder)
    calibrated = {fold: wholes.fit(without=fold) for fold in folds}
    trials, losses = {}, {}
    for pupil, climb in unseen:
        climb, id = climb.recalibrated(*calibrated[pupil.fold]), pupil.example.id
        trials[id], losses[id] = _trial(pupil, climb), _loss(pupil, climb.judge(pupil.panels[-1]))
    document, outlooks = wholes.fit()
    remembered = {precedent.id: losses[precedent.id] for precedent in memory.precedents}
    return Fitted(replace(cells.fit(), document=document), outlooks, memory, trials, remembered)


class _Wholes:
    """The weights for whole documents, after extraction and before it."""

    def __init__(self, unseen: Sequence[tuple[Pupil, Climb]], ladder: Sequence[Rung]) -> None:
        judged: list[tuple[int, Signs, bool]] = []
        looks: dict[str, list[tuple[int, Signs, Level]]] = {rung.name: [] for rung in ladder}
        for pupil, climb in unseen:
            if pupil.reviewed is None:
                continue
            sound = (each for each in map(climb.judge, pupil.panels) if not each.blocks)
            judged += [(pupil.fold, each.signs, pupil.is_easy(each)) for each in sound]
            for name, score in pupil.reviewed.scores.items():
                signs = look_signs(name, pupil.example.features, climb.seen)
                looks[name].append((pupil.fold, signs, score.level))
        self._documents = DocumentDrill(judged)
        self._looks = {name: LookDrill(each) for name, each in looks.items()}

    def fit(self, without: int = -1) -> tuple[Signs, dict[str, Outlook]]:
        outlooks = {name: each for name, look in self._looks.items() if (each := look.fit(without))}
        return self._documents.fit(without), outlooks


def _enrol(
    task: Task, ladder: Sequence[Rung], examples: Sequence[Example], dossiers: Dossiers
) -> list[Pupil]:
    names = {rung.name for rung in ladder}
    usable = [example for example in examples if not names.isdisjoint(example.extractions)]
    # A text given twice teaches once, or each copy would find its answer in the other's lesson.
    newest = {e.content.text: at for at, e in enumerate(usable) if e.gold is not None}
    teaching = set(sorted(newest.values())[-MAX_REMEMBERED:])
    folds = {at: fold for fold, held in enumerate(split(usable, "group", FOLDS)) for at in held}
    pupils = []
    for at, example in enumerate(usable):
        if at in teaching or example.turn is not None:
            dossier, gold = dossiers.open(task, ladder, example), example.gold
            heard = panels([rung for rung in ladder if rung.name in dossier.extractions])
            reviewed = None if gold is None else dossiers.reviewed(example.id, dossier, gold)
            pupils.append(Pupil(example, folds[at], dossier, heard, reviewed, at in teaching))
    return pupils


def _climb(pupil: Pupil, ladder: Sequence[Rung], weights: Weights, memory: Memory) -> Climb:
    seen = Recollection(pupil.dossier, Recall(memory, pupil.dossier.sketch))
    return Climb(seen, ladder, pupil.example.features, weights, {})


def _trial(pupil: Pupil, climb: Climb) -> Trial:
    """The stages that the router would go through. One whose rung was never asked cannot pass."""
    dossier, gold = pupil.dossier, pupil.example.gold
    stages = []
    for panel in climb.stages:
        if panel[-1] in dossier.extractions:
            heard = tuple(name for name in panel if name in dossier.extractions)
            stages.append((climb.chance(heard), not pupil.is_easy(climb.judge(heard))))
        else:
            stages.append((0.0, False))
    return Trial(tuple(stages), dossier.sender(gold or climb.judge(pupil.panels[-1]).data))


def _loss(pupil: Pupil, judgement: Judgement) -> float:
    return round((judgement.p_easy - pupil.is_easy(judgement)) ** 2, 3)
