"""What each reviewed document teaches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from doctriage_router.evidence.dossier import ROWS, Case, Dossier, Offer, Slot
from doctriage_router.evidence.inspection import Inspection
from doctriage_router.evidence.leftovers import SHORTFALLS, shortfall
from doctriage_router.evidence.memory import Precedent, Settled, fact
from doctriage_router.evidence.page import Label, ends
from doctriage_router.evidence.sighting import Sighting, is_printed
from doctriage_router.identity import key_of
from doctriage_shared.records import Data, Level, Path
from doctriage_shared.scoring.score import Counts, Score, Verdict
from doctriage_shared.scoring.values import same
from doctriage_shared.tasks.schema import Cell, Field
from doctriage_shared.tasks.task import Task
from doctriage_trainer.remembering import Facts, Lesson

_TABLE_CELLS = 200
_NEARLY_ALL = 0.9
_LONGEST_TEXT = 300


class Reviewed:
    """A document with its gold, which says of any answer or offer whether it is right."""

    def __init__(self, id: str, dossier: Dossier, gold: Data) -> None:
        self.id = id
        self.dossier = dossier
        self.gold = dossier.inspect(gold)
        self.scores = {
            name: dossier.task.score(extraction.data, gold)
            for name, extraction in dossier.extractions.items()
        }
        self._verdicts: dict[str, dict[Path | None, Verdict]] = {}

    def level(self, data: Data) -> Level:
        for name, extraction in self.dossier.extractions.items():
            if extraction.data is data:
                return self.scores[name].level
        return self.dossier.task.score(data, self.gold.data).level

    def is_right(self, case: Case, slot: Slot, offer: Offer) -> bool:
        if slot.field is ROWS:
            return _has_all_rows(self.dossier.task, self.scores[case.base])
        if not slot.field.table:
            return same(slot.field, offer.value, self.gold.values[slot.path])
        if case.base not in self._verdicts:
            self._verdicts[case.base] = {v.path: v for v in self.scores[case.base].verdicts}
        verdict = self._verdicts[case.base].get(slot.path)
        if case.base in offer.sources:
            return verdict is None or verdict.outcome == "right"
        if verdict is None or verdict.gold_path is None:
            return False
        return same(slot.field, offer.value, self.gold.values[verdict.gold_path])

    @cached_property
    def lesson(self) -> Lesson:
        return _Teaching(self).lesson()


def _has_all_rows(task: Task, score: Score) -> bool:
    """Of spans, enough for the answer to be Easy were none of them wrong."""
    found = Counts(score.cells.right, score.cells.right, score.cells.wanted)
    if task.may_be_empty and found.f1 < task.spec.thresholds.easy:
        return False
    return not any(v.critical and None in (v.path, v.gold_path) for v in score.verdicts)


class _Teaching:
    """Gathers one document's facts. A fact that goes with its gold is never also counted wrong."""

    def __init__(self, reviewed: Reviewed) -> None:
        self._reviewed = reviewed
        self._dossier = reviewed.dossier
        self._gold: Inspection = reviewed.gold
        self._events = Facts(set(), set())
        self._cues = Facts(set(), set())
        self._corrections: dict[str, str] = {}
        self._sender = self._dossier.sender(reviewed.gold.data)
        self._answers = {
            name: self._dossier.inspection(name)
            for name in self._dossier.extractions
            if not self._dossier.is_blank(name)
        }

    def lesson(self) -> Lesson:
        cells, reviewed = self._gold.cells, self._reviewed
        settled = {cell.field.name: self._heading(cell) for cell in cells if not cell.field.table}
        self._tables([cell for cell in cells if cell.field.table])
        levels = {name: score.level for name, score in reviewed.scores.items()}
        if self._sender:
            self._note(fact("sender", self._sender), "easy" in levels.values())
        precedent = Precedent(
            reviewed.id,
            self._dossier.sketch,
            levels,
            {name: each for name, each in settled.items() if each != Settled(None, (), ())},
            self._dossier.instruction is None,
        )
        self._cues.wrong.difference_update(self._cues.right)
        return Lesson(precedent, self._sender, self._events, self._cues, self._corrections)

    def _note(self, learned: str, right: bool) -> None:
        (self._events.right if right else self._events.wrong).add(learned)

    def _heading(self, cell: Cell) -> Settled:
        path, field, gold = cell
        sighting = self._gold.sight(*cell)
        is_text = field.kind == "string" and gold is not None and len(gold) <= _LONGEST_TEXT
        self._note(fact(field.name, "filled"), gold is not None)
        if gold is not None:
            self._note(fact(field.name, "printed"), is_printed(gold, sighting.signs))
            if sighting.signs.keys() & {"valid_format", "bad_format"}:
                self._note(fact(field.name, "malformed"), "bad_format" in sighting.signs)
            self._value(cell, sighting, right=True)
            self._cues.wrong.update(fact(field.name, "word", word) for word in sighting.neighbours)
        if gold is None or sighting.labels:
            for rival in self._dossier.page.rivals(field.kind):
                self._cues.wrong.update(_label_facts(field, rival.labels))
        failed = []
        for name, answer in self._answers.items():
            value = answer.values[path]
            right = same(field, value, gold)
            if self._sender:
                self._note(fact(field.name, "sender", self._sender, name), right)
            if not right:
                failed.append(name)
                self._mistake(Cell(path, field, value), gold if is_text else None)
        labels = tuple(" ".join(label) for label in sighting.labels) if not is_text else ()
        return Settled(gold if is_text else None, labels, tuple(failed))

    def _value(self, cell: Cell, sighting: Sighting, right: bool) -> None:
        name, cues = cell.field.name, self._cues.right if right else self._cues.wrong
        cues.update(_label_facts(cell.field, sighting.labels))
        cues.update(fact(name, *mark) for mark in sighting.marks)
        cues.update(fact(name, "word", word) for word in sighting.words)
        if cell.field.kind == "string":
            self._note(fact(name, "value", key_of(cell.value)), right)

    def _mistake(self, cell: Cell, text: str | None) -> None:
        if cell.value is not None:
            self._value(cell, self._gold.sight(*cell), right=False)
            if text:
                self._corrections[fact(cell.field.name, "value", key_of(cell.value))] = text

    def _tables(self, cells: list[Cell]) -> None:
        """A column counts once, by whether nearly all its cells are filled, and printed."""
        tally: Counter[tuple[str, bool]] = Counter()
        for cell in ends(cells, _TABLE_CELLS):
            name, sighting = cell.field.name, self._gold.sight(*cell)
            tally[fact(name, "filled"), cell.value is not None] += 1
            if cell.value is not None:
                tally[fact(name, "printed"), is_printed(cell.value, sighting.signs)] += 1
                self._cues.right.update(fact(name, *mark) for mark in sighting.marks)
        for (learned, right), count in tally.items():
            if right:
                self._note(learned, count >= _NEARLY_ALL * (count + tally[learned, False]))
            elif not tally[learned, True]:
                self._note(learned, False)
        for table, (rows, lines) in self._gold.left_over().items():
            for step in range(1, len(SHORTFALLS) + 1):
                self._note(fact(table, "left", str(step)), shortfall(rows, len(lines)) >= step)


def _label_facts(field: Field, labels: Sequence[Label]) -> Iterator[str]:
    for label in labels:
        yield f"{field.name}|phrase|{' '.join(label)}"
        for word in label:
            yield f"{field.name}|label|{word}"
