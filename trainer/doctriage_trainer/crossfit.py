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
from doctriage_shared.chunks import first_within
from doctriage_shared.records import Example, Level, Rung
from doctriage_shared.tasks.task import Task
from doctriage_trainer.dossiers import AFRESH, Dossiers
from doctriage_trainer.folds import split
from doctriage_trainer.lessons import Reviewed
from doctriage_trainer.promise import Trial
from doctriage_trainer.remembering import remember
from doctriage_trainer.weighing import CellDrill, DocumentDrill, LookDrill, Taught

MAX_REMEMBERED, MAX_CELLS, MIN_REMEMBERED = 2_000, 120_000, 50
"""Only the newest gold is learned from, as a cell takes some 4 KB until the fit is done. Older
gold still counts in the sample."""

FOLDS = 5


class Pupil(NamedTuple):
    """An example made ready. A skipped one is not `reviewed`."""

    example: Example
    fold: int
    dossier: Dossier
    panels: list[Panel]
    reviewed: Reviewed | None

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
    names = {rung.name for rung in ladder}
    usable = [example for example in examples if not names.isdisjoint(example.extractions)]
    folds = {at: fold for fold, held in enumerate(split(usable, "group", FOLDS)) for at in held}

    def enrol(at: int) -> Pupil:
        example, dossier = usable[at], dossiers.open(task, ladder, usable[at])
        heard = panels([rung for rung in ladder if rung.name in dossier.extractions])
        gold = example.gold
        reviewed = None if gold is None else dossiers.reviewed(example.id, dossier, gold)
        return Pupil(example, folds[at], dossier, heard, reviewed)

    pupils = {at: enrol(at) for at in _teaching(task, usable)}
    taught = [Taught(p.reviewed, p.fold, p.panels) for p in pupils.values() if p.reviewed]
    memory = remember([each.reviewed.lesson for each in taught])
    cells = CellDrill(taught, memory)
    blind = {
        fold: (cells.fit(fold), remember([t.reviewed.lesson for t in taught if t.fold != fold]))
        for fold in set(folds.values())
    }
    climbs = {at: _climb(pupil, ladder, *blind[pupil.fold]) for at, pupil in pupils.items()}
    wholes = _Wholes([(pupils[at], climbs[at]) for at in pupils], ladder)
    calibrated = {fold: wholes.fit(without=fold) for fold in blind}
    trials, losses = {}, {}
    for at in (at for at, example in enumerate(usable) if at in pupils or example.turn is not None):
        # The rest of the sample is only judged, so each is let go before the next is made ready.
        pupil = pupils.get(at) or enrol(at)
        climb = climbs.get(at) or _climb(pupil, ladder, *blind[pupil.fold])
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


def _teaching(task: Task, examples: Sequence[Example]) -> list[int]:
    """The indexes of the gold to learn from, oldest first."""
    # A text given twice teaches once, or each copy would find its answer in the other's lesson.
    newest = {e.content.text: (at, e.gold) for at, e in enumerate(examples) if e.gold is not None}
    recent = sorted(newest.values(), reverse=True)[:MAX_REMEMBERED]
    chosen = first_within(recent, lambda each: len(task.cells(each[1])), MAX_CELLS, MIN_REMEMBERED)
    return [at for at, _ in reversed(chosen)]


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
