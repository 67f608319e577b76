"""Fitting the weights of the signs: for cells, for whole documents, and for the first look."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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
from doctriage_trainer.regression import Contest, Regression

SHARED_SPREAD = 0.6
FIELD_SPREAD = 0.35
WITNESS_SPREAD = 0.25
DOCUMENT_SPREAD = 0.25
LOOK_SPREAD = 1.0

_TABLE_CELLS = 24


class Drill(NamedTuple):
    """A slot to learn from, and how many like it that it stands for."""

    case: Case
    slot: Slot
    weight: float


def drills(reviewed: Reviewed, panels: Sequence[Panel]) -> list[Drill]:
    """Every slot outside the tables and a few inside, so that no long table outweighs the rest."""
    found: dict[tuple[str, ...], list[Drill]] = {}
    for panel in panels:
        case = reviewed.dossier.case(panel)
        if case.witnesses not in found and not reviewed.dossier.is_blank(case.base):
            heading = [Drill(case, slot, 1.0) for slot in case.slots if not slot.field.table]
            found[case.witnesses] = [*heading, *_table_drills(reviewed, case)]
    return [drill for each in found.values() for drill in each]


def _table_drills(reviewed: Reviewed, case: Case) -> Iterator[Drill]:
    slots = [slot for slot in case.slots if slot.field.table]
    by_fate: dict[bool, list[Slot]] = {}
    for slot in slots:
        plain = len(slot.offers) == 1 and reviewed.is_right(case, slot, slot.offers[0])
        by_fate.setdefault(plain, []).append(slot)
    for each in by_fate.values():
        drawn = random.Random(len(slots)).sample(each, min(len(each), _TABLE_CELLS // 2))
        weight = len(each) / len(drawn) * min(1.0, (_TABLE_CELLS / len(slots)) ** 0.5)
        yield from (Drill(case, slot, weight) for slot in drawn)


def fit_cells(taught: Sequence[tuple[Reviewed, list[Drill]]], memory: Memory) -> Weights:
    """Each document is seen without its own lesson, as a new document will be."""
    contests, fields, witnesses = [], [], []
    for reviewed, own_drills in taught:
        dossier = reviewed.dossier
        seen = Recollection(dossier, Recall(memory, dossier.sketch, reviewed.lesson))
        for case, slot, weight in own_drills:
            offers = seen.offers(case, slot)
            right = [reviewed.is_right(case, slot, offer) for offer in offers]
            contests.append(Contest([offer.signs for offer in offers], right, weight))
            fields.append(slot.field.name)
            witnesses.append(" ".join(case.witnesses))
    believed = priors(CELL_SIGNS)
    regression = Regression(contests, believed)
    shared = _added(believed, regression.fit(SHARED_SPREAD))
    return Weights(
        shared,
        _layer(regression, fields, FIELD_SPREAD),
        _layer(regression, witnesses, WITNESS_SPREAD),
    )


def _layer(regression: Regression, groups: Sequence[str], spread: float) -> dict[str, Signs]:
    names = dict.fromkeys(groups)
    return {name: regression.fit(spread, [each == name for each in groups]) for name in names}


def fit_documents(judged: Sequence[tuple[Signs, bool]]) -> Signs:
    """From the signs of documents judged out of fold, and whether each answer was Easy."""
    believed = priors(DOCUMENT_SIGNS)
    return _added(believed, _fit_plain(judged, believed, DOCUMENT_SPREAD))


def fit_outlook(looks: Sequence[tuple[Signs, Level]]) -> Outlook | None:
    if len(looks) < MIN_GOLD:
        return None
    easy, hard = (
        _fit_plain([(signs, level == wanted) for signs, level in looks], {}, LOOK_SPREAD)
        for wanted in ("easy", "hard")
    )
    return Outlook(easy, hard)


def _fit_plain(cases: Sequence[tuple[Signs, bool]], believed: Signs, spread: float) -> Signs:
    return Regression([Contest([signs], [right]) for signs, right in cases], believed).fit(spread)


def _added(weights: Signs, changes: Signs) -> Signs:
    return weights | {name: round(weights.get(name, 0.0) + c, 3) for name, c in changes.items()}
