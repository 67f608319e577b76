"""The best-supported answer in a case, and its chance of being Easy."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from doctriage_router.evidence.dossier import ROWS, Offer, Slot, agree
from doctriage_router.evidence.inspection import Inspection
from doctriage_router.evidence.memory import fact
from doctriage_router.evidence.recollection import Recollection
from doctriage_router.evidence.rules import Choice, broken_rules
from doctriage_router.evidence.signs import Signs
from doctriage_router.evidence.weights import Weights, shares, weigh
from doctriage_router.paper import sigmoid
from doctriage_shared.records import Data, Level, Path, Reason

_SUREST = 1e-4


class Weighed(NamedTuple):
    """A slot's offers, each with its chance of being right, the best first."""

    slot: Slot
    ranked: list[tuple[float, Offer]]

    def pick(self, extractor: str | None = None) -> Choice:
        """The best offer, or that extractor's. One that has no such cell cannot be right."""
        for chance, offer in self.ranked:
            if extractor in offer.sources if extractor else _may_stand(offer):
                return Choice(self.slot, offer, chance)
        chance, offer = self.ranked[0]
        return Choice(self.slot, offer, chance if self.slot.field is ROWS else 0.0)


def _may_stand(offer: Offer) -> bool:
    """What neither an extractor nor a reviewer ever gave is only a rival, which casts doubt."""
    return bool(offer.sources) or "confirmed" in offer.signs


class Judgement:
    """`blocks` are the broken rules, which keep the answer from being accepted."""

    def __init__(self, seen: Recollection, panel: tuple[str, ...], weights: Weights) -> None:
        self.seen = seen
        self.weights = weights
        self.case = case = seen.dossier.case(panel)
        self.weighed = [self._weigh(slot) for slot in case.slots]
        self.choices = [each.pick() for each in self.weighed]
        self.data, self.blocks = self._assemble(self.choices)
        if self.blocks and self.data is not case.inspection.data:
            # Mixing answers can break a sum that one of them keeps.
            own = [each.pick(case.base) for each in self.weighed]
            data, blocks = self._assemble(own)
            if not blocks:
                self.choices, self.data, self.blocks = own, data, blocks

    @cached_property
    def sender(self) -> str | None:
        return self.seen.dossier.sender(self.data)

    @cached_property
    def signs(self) -> Signs:
        """The signs of the document as a whole."""
        return self._signs(self.choices)

    @property
    def p_easy(self) -> float:
        return 0.0 if self.blocks else self._chance(self.choices, self.signs)

    @property
    def level_if_doubted(self) -> Level:
        filled = [c for c in self.choices if c.slot.field is not ROWS and c.offer.value is not None]
        total = sum(choice.slot.field.rule.weight for choice in filled)
        right = sum(choice.slot.field.rule.weight * choice.chance for choice in filled)
        task = self.seen.dossier.task
        expected = right / total if total else float(task.may_be_empty)
        return "hard" if expected < task.spec.thresholds.hard else "medium"

    def p_own(self, extractor: str) -> float:
        """The chance that one extractor's own answer is Easy."""
        dossier = self.seen.dossier
        if extractor not in self.case.witnesses or dossier.is_blank(extractor):
            return 0.0
        if extractor != self.case.base and extractor in self.case.with_other_rows:
            return 0.0
        choices = [each.pick(extractor) for each in self.weighed]
        return self._chance(choices, self._signs(choices))

    def _chance(self, choices: Sequence[Choice], signs: Signs) -> float:
        """A document is no surer than its least sure critical cell."""
        critical = [choice.chance for choice in choices if choice.slot.field.critical]
        return min([sigmoid(weigh(signs, self.weights.document)), *critical])

    def _weigh(self, slot: Slot) -> Weighed:
        offers = self.seen.offers(self.case, slot)
        weights = self.weights.of_cell(slot.field.name, self.case.witnesses)
        if len(offers) == 1:
            return Weighed(slot, [(sigmoid(weigh(offers[0].signs, weights)), offers[0])])
        own = list(zip(shares([weigh(o.signs, weights) for o in offers]), offers, strict=True))
        own.sort(key=lambda each: -each[0])
        # Texts that differ by a letter are right together.
        ranked = [
            (sum(share for share, other in own if agree(slot.field, o.value, other.value)), o)
            for _, o in own
        ]
        return Weighed(slot, sorted(ranked, key=lambda each: -each[0]))

    def _assemble(self, choices: list[Choice]) -> tuple[Data, list[Reason]]:
        inspection: Inspection = self.case.inspection
        changes = {
            slot.path: offer.value
            for slot, offer, _ in choices
            if self.case.base not in offer.sources
        }
        if changes:
            inspection = self.seen.dossier.inspect(_changed(inspection.data, changes))
        return inspection.data, broken_rules(self.seen, self.case, inspection, choices)

    def _signs(self, choices: Sequence[Choice]) -> Signs:
        seen, dossier = self.seen, self.seen.dossier
        chance = _chance_easy(choices, dossier.task.spec.thresholds.easy)
        chance = min(max(chance, _SUREST), 1 - _SUREST)
        disputes = sum("disputed" in choice.offer.signs for choice in choices)
        return {
            "any": 1.0,
            "cells": math.log(chance / (1 - chance)),
            "instructs": float(dossier.instruction is not None),
            "unfamiliar": 1 - seen.recall.familiarity,
            "sender_record": seen.recall.odds(fact("sender", self.sender or "")),
            "poor_page": float(dossier.page.poor),
            "witnesses": math.log2(len(self.case.witnesses)),
            "disputes": min(math.log2(1 + disputes), 3.0),
            "size": math.log((1 + len(choices)) / (1 + len(dossier.task.fields))),
            "length": math.log10(1 + len(dossier.page.text)) - 3,
        }


def _chance_easy(choices: Sequence[Choice], easy: float) -> float:
    """That no critical cell is wrong, and few enough of the others."""
    total = sum(slot.field.rule.weight for slot, offer, _ in choices if offer.value is not None)
    allowed = (1 - easy) * total
    risks: dict[str, float] = {}
    mean = variance = 0.0
    for slot, _, chance in choices:
        field, weight = slot.field, slot.field.rule.weight
        if field.critical or weight > allowed:
            risks[field.name] = risks.get(field.name, 0.0) + math.log(max(chance, 1e-9)) ** 2
        else:
            mean += weight * (1 - chance)
            variance += weight**2 * chance * (1 - chance)
    # A column's cells go wrong together, so their risks add as squares do.
    chance = math.exp(-sum(map(math.sqrt, risks.values())))
    if mean:
        spread = math.sqrt(variance + mean**2 + 1e-9)
        chance *= sigmoid(1.7 * (math.floor(allowed) + 0.5 - mean) / spread)
    return chance


def _changed(data: Any, changes: dict[Path, Any]) -> Any:
    """A copy with new values at these paths, sharing all that is unchanged."""
    if () in changes:
        return changes[()]
    below: dict[Any, dict[Path, Any]] = {}
    for path, value in changes.items():
        below.setdefault(path[0], {})[path[1:]] = value
    copy = data.copy()
    for step, inner in below.items():
        copy[step] = _changed(data[step], inner)
    return copy
