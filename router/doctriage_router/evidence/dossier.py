"""A document's answers side by side, cell by cell, before anything is recalled from gold."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from doctriage_router.evidence.inspection import Inspection, Seen, inspect
from doctriage_router.evidence.instructions import find_instruction
from doctriage_router.evidence.page import Page
from doctriage_router.evidence.rereading import rereadings
from doctriage_router.evidence.sighting import Sighting
from doctriage_router.evidence.signs import Signs
from doctriage_router.evidence.similarity import sketch
from doctriage_router.evidence.stated import gap_signs, stated_signs
from doctriage_router.identity import key_of, sender_of
from doctriage_shared.content import Content
from doctriage_shared.records import Data, Extraction, Path, Reason, Rung
from doctriage_shared.scoring.values import same
from doctriage_shared.tasks.schema import Cell, Field
from doctriage_shared.tasks.shaping import is_empty
from doctriage_shared.tasks.task import Task
from doctriage_shared.text import is_identifier, similar

ROWS = Field("(rows)", "boolean")
"""Stands for the claim that the tables have all their rows and no others."""


class Offer(NamedTuple):
    """A value for a cell, the extractors that gave it, and its signs so far."""

    value: Any
    key: str
    sources: tuple[str, ...]
    sighting: Sighting
    signs: Signs


class Slot(NamedTuple):
    """One cell and the distinct values offered for it. The first is the base's."""

    path: Path
    field: Field
    offers: tuple[Offer, ...]


class Case(NamedTuple):
    """The `base` answer gives the rows. The `witnesses`, base included, offer values for them."""

    base: str
    witnesses: tuple[str, ...]
    inspection: Inspection
    slots: list[Slot]
    problems: tuple[Reason, ...]
    with_other_rows: tuple[str, ...]


class Dossier:
    """Caches all that does not depend on gold, as the trainer judges each document many times.

    It shares what was found on the page with an `earlier` dossier of the same document.
    """

    def __init__(
        self,
        task: Task,
        ladder: Sequence[Rung],
        content: Content,
        extractions: Mapping[str, Extraction],
        earlier: "Dossier | None" = None,
    ) -> None:
        self.task = task
        self.page: Page = earlier.page if earlier else Page(content, task.spec.locale)
        self.extractions = extractions
        # Other things being equal, a later paid rung is there because it is the better one.
        self._preferred = [rung.name for rung in sorted(ladder, key=lambda rung: rung.paid)][::-1]
        self._seen: Seen = earlier._seen if earlier else {}
        self._inspections: dict[str, Inspection] = {}
        self._cases: dict[tuple[str, ...], Case] = {}

    @cached_property
    def sketch(self) -> frozenset[int]:
        return sketch(self.page.text)

    @cached_property
    def instruction(self) -> str | None:
        return find_instruction(self.page.text)

    def inspect(self, data: Data) -> Inspection:
        return inspect(self.task, self.page, data, self._seen)

    def sender(self, data: Data) -> str | None:
        return sender_of(self.task, self.page.content, data)

    def case(self, panel: tuple[str, ...]) -> Case:
        """The answers of these extractors, at least one, as one case."""
        if panel not in self._cases:
            self._cases[panel] = self._hear([name for name in self._preferred if name in panel])
        return self._cases[panel]

    def is_blank(self, name: str) -> bool:
        return not self.task.may_be_empty and is_empty(self.extractions[name].data)

    def inspection(self, name: str) -> Inspection:
        if name not in self._inspections:
            self._inspections[name] = self.inspect(self.extractions[name].data)
        return self._inspections[name]

    def _hear(self, names: list[str]) -> Case:
        said = [name for name in names if not self.is_blank(name)] or names[:1]
        sound = [name for name in said if not self.extractions[name].problems] or said
        base = sound[0]
        if len(sound) > 1:
            base = max(sound, key=lambda name: self.inspection(name).merit())
        others = [name for name in said if name != base and () not in self._spoilt(name)]
        inspection = self.inspection(base)
        aligned = {name: self._align(name, inspection) for name in others}
        slots = [self._slot(cell, base, aligned) for cell in inspection.cells]
        unlike = tuple(name for name, (_, lone) in aligned.items() if lone)
        gaps = gap_signs(self.extractions[base]) if self.task.may_be_empty else {}
        if signs := inspection.row_signs() | gaps:
            signs["rows_agreed"] = float(len(unlike) < len(others))
            signs["rows_disputed"] = float(bool(unlike))
            slots.append(Slot((), ROWS, (Offer(True, "", (base,), Sighting({}), signs),)))
        witnesses = tuple(sorted([base, *others]))
        # What one extractor found amiss with the document itself, no other answer can mend.
        noticed = (
            p for n in names for p in self.extractions[n].problems if p.code == "contradicted"
        )
        problems = tuple(dict.fromkeys((*self.extractions[base].problems, *noticed)))
        return Case(base, witnesses, inspection, slots, problems, unlike)

    def _spoilt(self, name: str) -> set[Path]:
        return {problem.path for problem in self.extractions[name].problems}

    def _align(self, name: str, base: Inspection) -> tuple[dict[Path, Path | None], int]:
        """Where another answer has each of the base's table cells, and how many lack a partner."""
        other = self.inspection(name)
        if not any(cell.field.table for each in (base, other) for cell in each.cells):
            return {}, 0
        verdicts = self.task.score(other.data, base.data).verdicts
        paths = {each.gold_path: each.path for each in verdicts if each.gold_path is not None}
        return paths, sum(each.path is None or each.gold_path is None for each in verdicts)

    def _slot(
        self, cell: Cell, base: str, aligned: Mapping[str, tuple[dict[Path, Path | None], int]]
    ) -> Slot:
        path, field, value = cell
        inspection = self.inspection(base)
        given = {base: (value, self._own_signs(base, path))}
        lone = False
        for name, (paths, _) in aligned.items():
            own, other = paths.get(path, path), self.inspection(name)
            if own is None:
                lone = True
            elif not any(own[: len(spoilt)] == spoilt for spoilt in self._spoilt(name)):
                # A paired span agrees with the base's, and a cell left unpaired is empty on both.
                is_own = not field.table or (path in paths and not isinstance(value, dict))
                given[name] = other.values.get(own) if is_own else value, self._own_signs(name, own)
        sources: dict[str, list[str]] = {}
        for name, (offered, _) in given.items():
            sources.setdefault(key_of(offered), []).append(name)
        offers = []
        for key, names in sources.items():
            offered = given[names[0]][0]
            sighting = inspection.sight(path, field, offered)
            signs = sighting.signs | vote_signs(field, offered, {n: v[0] for n, v in given.items()})
            for name in names:
                signs |= given[name][1] | {f"by {name}": 1.0}
            if field.table:
                signs |= {"in_table": 1.0, "lone_row": float(lone)}
            signs = {name: size for name, size in signs.items() if size}
            offers.append(Offer(offered, key, tuple(names), sighting, signs))
        if self.is_mendable(field):
            offers += self._reread(inspection, Slot(path, field, tuple(offers)))
        return Slot(path, field, tuple(offers))

    def _own_signs(self, name: str, path: Path) -> Signs:
        return self.inspection(name).sum_signs(path) | stated_signs(self.extractions[name], path)

    def is_mendable(self, field: Field) -> bool:
        """Whether a value that no extractor gave may be offered: only ever for plain wording."""
        plain = field.kind == "string" and not (field.table or field.choices or field.format)
        return plain and field.name not in self.task.spec.guarded

    def _reread(self, inspection: Inspection, slot: Slot) -> list[Offer]:
        offers = list(slot.offers)
        for offer in slot.offers:
            for sign, text in rereadings(self.page, offer.sighting) if is_name(offer.value) else ():
                if is_new(slot.field, text, offers):
                    offers.append(mend(inspection, slot, text, sign))
        return offers[len(slot.offers) :]


def is_name(value: Any) -> bool:
    """Words, as opposed to a code, which is never mended."""
    return isinstance(value, str) and (value.isalpha() or not is_identifier(value))


def is_new(field: Field, text: str, offers: Sequence[Offer]) -> bool:
    return is_name(text) and not any(agree(field, text, offer.value) for offer in offers)


def mend(inspection: Inspection, slot: Slot, text: str, sign: str) -> Offer:
    """An offer that no extractor made. `sign` says where it comes from."""
    sighting = inspection.sight(slot.path, slot.field, text)
    signs = {name: size for name, size in sighting.signs.items() if size}
    agreed = max(offer.signs.get("agreed", 0.0) for offer in slot.offers)
    return Offer(text, key_of(text), (), sighting, signs | {"any": 1, sign: 1, "overrules": agreed})


def agree(field: Field, a: Any, b: Any) -> bool:
    if isinstance(a, str) and isinstance(b, str) and field.rule.match != "exact":
        # Most pairs are settled by their keys, which are cached.
        own, other = key_of(a), key_of(b)
        if not similar(own, other):
            return False
    return bool(a == b) or (same(field, a, b) and same(field, b, a))


def vote_signs(field: Field, value: Any, given: Mapping[str, Any]) -> Signs:
    """How a value stands among those that the extractors gave."""
    against = [other for other in given.values() if not agree(field, value, other)]
    signs = {"any": 1.0, "agreed": max(len(given) - len(against) - 1, 0) ** 0.5}
    for other in against:
        signs["left_out" if other is None else "disputed"] = 1.0
        if isinstance(value, str) and isinstance(other, str):
            own, rival = key_of(value), key_of(other)
            signs |= {"part_of_rival": float(own in rival), "holds_rival": float(rival in own)}
    return signs
