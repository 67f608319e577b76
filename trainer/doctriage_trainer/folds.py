"""Examples dealt into folds."""

import random
from collections.abc import Sequence
from typing import Literal

from doctriage_shared.records import Example


def split(
    examples: Sequence[Example], by: Literal["group", "random"], count: int = 5, seed: int = 0
) -> list[list[int]]:
    """The indexes held out in each fold: fewer than `count` folds if there are fewer groups."""
    clusters = _clusters(examples, by)
    random.Random(seed).shuffle(clusters)
    folds: list[list[int]] = [[] for _ in range(count)]
    for cluster in sorted(clusters, key=len, reverse=True):
        min(folds, key=len).extend(cluster)
    return [sorted(fold) for fold in folds if fold]


def _clusters(examples: Sequence[Example], by: str) -> list[list[int]]:
    """Examples that must stay together: those joined by an equal text, or by a group."""
    leaders = list(range(len(examples)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first: dict[tuple[str, str], int] = {}
    for index, example in enumerate(examples):
        ties = [("text", example.content.text)]
        if by == "group" and example.group is not None:
            ties.append(("group", example.group))
        for tie in ties:
            leaders[leader(index)] = leader(first.setdefault(tie, index))
    clusters: dict[int, list[int]] = {}
    for index in range(len(examples)):
        clusters.setdefault(leader(index), []).append(index)
    return list(clusters.values())
