"""What each reviewed document teaches, and the memory that these lessons add up to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from doctriage_router.evidence.dossier import ROWS, Case, Dossier, Offer, Slot
from doctriage_router.evidence.inspection import Inspection
from doctriage_router.evidence.memory import Lesson, Memory, Precedent, Settled, fact
from doctriage_router.evidence.page import Label, ends
from doctriage_router.evidence.rules import shortfall
from doctriage_router.evidence.sighting import Sighting
from doctriage_router.identity import key_of
from doctriage_shared.records import Data, Level, Path
from doctriage_shared.scoring.score import Score, Verdict
from doctriage_shared.scoring.values import same
from doctriage_shared.tasks.schema import Cell, Field

MAX_FACTS = 40_000

_TABLE_CELLS = 200
_LONGEST_TEXT = 300
_CORRECTIONS_KEPT = 3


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
            return _has_all_rows(self.scores[case.base])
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


def _has_all_rows(score: Score) -> bool:
    return not any(v.critical and None in (v.path, v.gold_path) for v in score.verdicts)


def remember(lessons: Sequence[Lesson]) -> Memory:
    """The lessons, oldest first, added up. Beyond a limit the rarest and oldest facts go."""
    corrections: dict[str, dict[str, str]] = {}
    for lesson in reversed(lessons):
        for wrong, text in lesson.corrections.items():
            if len(made := corrections.setdefault(wrong, {})) < _CORRECTIONS_KEPT:
                made[lesson.precedent.id] = text
    return Memory(
        _count([lesson.right for lesson in lessons]),
        _count([lesson.wrong for lesson in lessons]),
        dict(islice(corrections.items(), MAX_FACTS // 10)),
        tuple(lesson.precedent for lesson in lessons),
    )


def _count(facts: Sequence[frozenset[str]]) -> dict[str, int]:
    counts = Counter(chain.from_iterable(reversed(facts)))
    return dict(counts if len(counts) <= MAX_FACTS else counts.most_common(MAX_FACTS))


class _Teaching:
    """Gathers one document's facts. A fact that goes with its gold is never also counted wrong."""

    def __init__(self, reviewed: Reviewed) -> None:
        self._reviewed = reviewed
        self._dossier = reviewed.dossier
        self._gold: Inspection = reviewed.gold
        self._right: set[str] = set()
        self._wrong: set[str] = set()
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
        right, wrong = frozenset(self._right), frozenset(self._wrong - self._right)
        return Lesson(precedent, right, wrong, self._corrections)

    def _note(self, learned: str, right: bool) -> None:
        (self._right if right else self._wrong).add(learned)

    def _heading(self, cell: Cell) -> Settled:
        path, field, gold = cell
        sighting = self._gold.sight(*cell)
        is_text = field.kind == "string" and gold is not None and len(gold) <= _LONGEST_TEXT
        self._note(fact(field.name, "filled"), gold is not None)
        if gold is not None:
            self._note(fact(field.name, "printed"), "absent" not in sighting.signs)
            self._right.update(_facts(field, gold, sighting))
            self._wrong.update(fact(field.name, "word", word) for word in sighting.neighbours)
        if gold is None or sighting.labels:
            for rival in self._dossier.page.rivals(field.kind):
                self._wrong.update(_label_facts(field, rival.labels))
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

    def _mistake(self, cell: Cell, text: str | None) -> None:
        if cell.value is not None:
            self._wrong.update(_facts(cell.field, cell.value, self._gold.sight(*cell)))
            if text:
                self._corrections[fact(cell.field.name, "value", key_of(cell.value))] = text

    def _tables(self, cells: list[Cell]) -> None:
        """A column counts once, by what most of its cells do."""
        tally: Counter[tuple[str, bool]] = Counter()
        for cell in ends(cells, _TABLE_CELLS):
            name, sighting = cell.field.name, self._gold.sight(*cell)
            tally[fact(name, "filled"), cell.value is not None] += 1
            if cell.value is not None:
                tally[fact(name, "printed"), "absent" not in sighting.signs] += 1
                self._right.update(fact(name, *mark) for mark in sighting.marks)
        for (learned, right), count in tally.items():
            if count > tally[learned, not right] * (1 if right else 0.1):
                self._note(learned, right)
        self._right -= self._wrong & {learned for learned, _ in tally}
        for table, (rows, lines) in self._gold.left_over().items():
            short = shortfall(rows, len(lines))
            self._note(fact(table, "left", "some"), short is not None)
            self._note(fact(table, "left", "many"), short == "many")


def _facts(field: Field, value: object, sighting: Sighting) -> Iterator[str]:
    yield from _label_facts(field, sighting.labels)
    yield from (fact(field.name, *mark) for mark in sighting.marks)
    if field.kind == "string":
        yield fact(field.name, "value", key_of(value))
        yield from (fact(field.name, "word", word) for word in sighting.words[:40])


def _label_facts(field: Field, labels: Sequence[Label]) -> Iterator[str]:
    for label in labels:
        yield f"{field.name}|phrase|{' '.join(label)}"
        for word in label:
            yield f"{field.name}|label|{word}"
