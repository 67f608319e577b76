"""Markup Matching Loss: two markups paired one to one at the least cost."""

from collections.abc import Sequence
from typing import NamedTuple

from doctriage_shared.records import Data
from doctriage_shared.scoring.cells import judge_records
from doctriage_shared.scoring.spans import pair_spans
from doctriage_shared.spans.span import Span, same_target
from doctriage_shared.tasks.schema import Group

BONUS = 0.1
"""What the same class, or the same target, takes off a pair's cost."""


class Matching(NamedTuple):
    """Sums over the `pairs` found among two markups' `items`. A perfect pair gains `best_gain`.

    `same_class` is None for a task that has no choice of class.
    """

    items: int
    pairs: int
    overlap: float
    gain: float
    best_gain: float = 1.0
    same_class: int | None = None

    @property
    def loss(self) -> float:
        return self.items - 2 * self.pairs - self.gain

    @property
    def agreement(self) -> float:
        return 2 * self.gain / (self.best_gain * self.items) if self.items else 1.0

    @property
    def jaccard(self) -> float:
        """The mean overlap, an unmatched item counting as none."""
        return self.overlap / (self.items - self.pairs) if self.items else 1.0

    @property
    def class_accuracy(self) -> float | None:
        return self.same_class / self.pairs if self.pairs and self.same_class is not None else None


class SpanLoss(NamedTuple):
    """The loss for spans. A bonus is zero for a task without classes, or without targets."""

    class_bonus: float = BONUS
    target_bonus: float = BONUS

    def gain(self, a: Span, b: Span) -> float:
        return (
            a.fragment.jaccard(b.fragment)
            + self.class_bonus * (a.label == b.label)
            + self.target_bonus * same_target(a.target, b.target)
        )

    def pair(self, x: Sequence[Span], y: Sequence[Span]) -> list[tuple[int, int]]:
        # A pair also saves the cost of two unmatched spans.
        return pair_spans(x, y, lambda a, b: 2 + self.gain(a, b))

    def match(self, x: Sequence[Span], y: Sequence[Span]) -> Matching:
        pairs = [(x[a], y[b]) for a, b in self.pair(x, y)]
        return Matching(
            len(x) + len(y),
            len(pairs),
            sum(a.fragment.jaccard(b.fragment) for a, b in pairs),
            sum(self.gain(a, b) for a, b in pairs),
            1 + self.class_bonus + self.target_bonus,
            sum(a.label == b.label for a, b in pairs) if self.class_bonus else None,
        )


def match_records(root: Group, x: Data, y: Data) -> Matching:
    """Each header cell and each row is an item. Rows overlap by their share of agreeing cells."""
    header, *rows = judge_records(root, x, y)
    items, overlaps = 0, []
    for cells in [*([cell] for cell in header), *rows]:
        items += any(cell.outcome != "missing" for cell in cells)
        items += any(cell.outcome != "invented" for cell in cells)
        if right := sum(cell.outcome == "right" for cell in cells):
            overlaps.append(right / len(cells))
    return Matching(items, len(overlaps), sum(overlaps), sum(overlaps))
