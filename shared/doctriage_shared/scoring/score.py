"""A score, and the level that follows from it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from doctriage_shared.records import Level, Path
from doctriage_shared.tasks.spec import Thresholds

Outcome: TypeAlias = Literal["right", "wrong", "missing", "invented"]


class Verdict(NamedTuple):
    """How one cell fared. A path is None on the side that lacks the cell's whole row."""

    field: str
    outcome: Outcome
    path: Path | None
    gold_path: Path | None
    critical: bool = False
    weight: float = 1.0


class Counts(Struct, frozen=True):
    """How many things were `right`, of those `given` and those `wanted`."""

    right: float = 0
    given: float = 0
    wanted: float = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.right + other.right, self.given + other.given, self.wanted + other.wanted
        )

    @classmethod
    def of(cls, verdicts: Sequence[Verdict]) -> "Counts":
        return cls(
            sum(verdict.weight for verdict in verdicts if verdict.outcome == "right"),
            sum(verdict.weight for verdict in verdicts if verdict.outcome != "missing"),
            sum(verdict.weight for verdict in verdicts if verdict.outcome != "invented"),
        )

    @property
    def precision(self) -> float:
        return self.right / self.given if self.given else float(not self.wanted)

    @property
    def recall(self) -> float:
        return self.right / self.wanted if self.wanted else float(not self.given)

    @property
    def f1(self) -> float:
        total = self.given + self.wanted
        return 2 * self.right / total if total else 1.0


class Score(Struct, frozen=True):
    """`value` is F1 over weighted `cells`. `records` counts whole rows, and the header as one."""

    value: float
    level: Level
    cells: Counts
    records: Counts
    verdicts: tuple[Verdict, ...]

    @classmethod
    def of(cls, verdicts: Sequence[Verdict], records: Counts, thresholds: Thresholds) -> "Score":
        cells = Counts.of(verdicts)
        spoilt = any(verdict.critical and verdict.outcome != "right" for verdict in verdicts)
        return cls(cells.f1, level_of(cells.f1, thresholds, spoilt), cells, records, (*verdicts,))


def level_of(value: float, thresholds: Thresholds, spoilt: bool = False) -> Level:
    """A score that is `spoilt` by a critical cell cannot be Easy."""
    value = round(value, 9)
    if value < thresholds.hard:
        return "hard"
    return "easy" if value >= thresholds.easy and not spoilt else "medium"
