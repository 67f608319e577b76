"""Fitting the weights of the signs: for cells, for whole documents, and for the first look.

Each drill is laid out once for all folds, and is fitted `without` the fold that is held out.
"""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from doctriage_router.evidence.dossier import Case, Slot
from doctriage_router.evidence.first_look import Outlook
from doctriage_router.evidence.ladder import Panel
from doctriage_router.evidence.memory import Memory, Recall
from doctriage_router.evidence.recollection import Recollection
from doctriage_router.evidence.signs import CELL_SIGNS, DOCUMENT_SIGNS, Signs
from doctriage_router.evidence.weights import Weights, priors
from doctriage_router.paper import MIN_GOLD
from doctriage_shared.records import Level
from doctriage_trainer.lessons import Reviewed
from doctriage_trainer.regression import Contest, Flags, Regression
from doctriage_trainer.remembering import shares

SHARED_SPREAD = 0.25
FIELD_SPREAD = 0.35
WITNESS_SPREAD = 0.15
DOCUMENT_SPREAD = 0.25
LOOK_SPREAD = 1.0

_TABLE_CELLS = 24


class Taught(NamedTuple):
    """A reviewed document, its fold, and the extractors heard at each of its stages."""

    reviewed: Reviewed
    fold: int
    panels: Sequence[Panel]


class CellDrill:
    """Each document is seen without its own lesson, as a new document will be."""

    def __init__(self, taught: Sequence[Taught], memory: Memory) -> None:
        contests, folds, fields, witnesses = [], [], [], []
        own = shares([each.reviewed.lesson for each in taught])
        for reviewed, fold, panels in taught:
            dossier = reviewed.dossier
            seen = Recollection(dossier, Recall(memory, dossier.sketch, own[reviewed.id]))
            cases = {case.witnesses: case for case in map(dossier.case, panels)}
            for case in (case for case in cases.values() if not dossier.is_blank(case.base)):
                for slot, weight in _drilled(reviewed, case):
                    offers = seen.offers(case, slot)
                    right = [reviewed.is_right(case, slot, offer) for offer in offers]
                    contests.append(Contest([offer.signs for offer in offers], right, weight))
                    folds.append(fold)
                    fields.append(slot.field.name)
                    witnesses.append(" ".join(case.witnesses))
        self._regression = Regression(contests, priors(CELL_SIGNS))
        self._folds = np.array(folds, int)
        self._fields, self._witnesses = _groups(fields), _groups(witnesses)

    def fit(self, without: int = -1) -> Weights:
        kept = self._folds != without
        layers = [(kept, SHARED_SPREAD)]
        layers += [(kept & each, FIELD_SPREAD) for each in self._fields.values()]
        layers += [(kept & each, WITNESS_SPREAD) for each in self._witnesses.values()]
        fitted = iter(self._regression.fit(layers))
        return Weights(
            _added(priors(CELL_SIGNS), next(fitted)),
            {name: next(fitted) for name in self._fields},
            {name: next(fitted) for name in self._witnesses},
        )


class DocumentDrill:
    """From (fold, signs, whether Easy) of answers that were judged out of fold."""

    def __init__(self, judged: Sequence[tuple[int, Signs, bool]]) -> None:
        contests = [Contest([signs], [easy]) for _, signs, easy in judged]
        self._regression = Regression(contests, priors(DOCUMENT_SIGNS))
        self._folds = np.array([fold for fold, _, _ in judged], int)

    def fit(self, without: int = -1) -> Signs:
        (changes,) = self._regression.fit([(self._folds != without, DOCUMENT_SPREAD)])
        return _added(priors(DOCUMENT_SIGNS), changes)


class LookDrill:
    """From (fold, signs, level) of one extractor's answers."""

    def __init__(self, looks: Sequence[tuple[int, Signs, Level]]) -> None:
        self._regressions = [
            Regression([Contest([signs], [level == wanted]) for _, signs, level in looks], {})
            for wanted in ("easy", "hard")
        ]
        self._folds = np.array([fold for fold, _, _ in looks], int)

    def fit(self, without: int = -1) -> Outlook | None:
        kept = self._folds != without
        if kept.sum() < MIN_GOLD:
            return None
        return Outlook(*(each.fit([(kept, LOOK_SPREAD)])[0] for each in self._regressions))


def _drilled(reviewed: Reviewed, case: Case) -> Iterator[tuple[Slot, float]]:
    """Every slot outside the tables and a few inside, so that no long table outweighs the rest."""
    by_fate: dict[bool, list[Slot]] = {}
    for slot in case.slots:
        if slot.field.table:
            plain = len(slot.offers) == 1 and reviewed.is_right(case, slot, slot.offers[0])
            by_fate.setdefault(plain, []).append(slot)
        else:
            yield slot, 1.0
    cells = sum(map(len, by_fate.values()))
    for slots in by_fate.values():
        drawn = random.Random(cells).sample(slots, min(len(slots), _TABLE_CELLS // 2))
        weight = len(slots) / len(drawn) * min(1.0, (_TABLE_CELLS / cells) ** 0.5)
        yield from ((slot, weight) for slot in drawn)


def _groups(names: Sequence[str]) -> dict[str, Flags]:
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    coded = np.array([codes[name] for name in names], int)
    return {name: coded == code for name, code in codes.items()}


def _added(weights: Signs, changes: Signs) -> Signs:
    return weights | {name: round(weights.get(name, 0.0) + c, 3) for name, c in changes.items()}
