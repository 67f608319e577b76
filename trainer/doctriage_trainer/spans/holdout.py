"""Marked texts parted into those to learn from and those to judge by."""

from collections.abc import Sequence

from doctriage_shared.content import Content
from doctriage_shared.records import Example
from doctriage_trainer.folds import split
from doctriage_trainer.spans.card import Marked, fingerprint


def hold_out(
    marked: Sequence[Marked], share: float, seed: int
) -> tuple[list[Marked], list[Marked]]:
    """The rest, and about `share`. Equal texts stay together, as do groups if there are enough."""
    examples = [Example("", Content(fingerprint(m.content)), {}, {}, None, m.group) for m in marked]
    folds = split(examples, "group", count := round(1 / share), seed)
    if len(folds) < count:
        folds = split(examples, "random", count, seed)
    telling = [fold for fold in folds if any(any(marked[number].markups) for number in fold)]
    held = set((telling or folds or [[]])[-1])
    return (
        [each for number, each in enumerate(marked) if number not in held],
        [each for number, each in enumerate(marked) if number in held],
    )
