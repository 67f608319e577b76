"""Any number of reviewers' rows or spans lined up, so that each stands with its likes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def line_up(
    lists: Sequence[Sequence[T]], pair: Callable[[Sequence[T], Sequence[T]], list[tuple[int, int]]]
) -> list[dict[int, T]]:
    """Groups of at most one item from each list, by the list's number, in the lists' own order.

    Each list in turn, the longest first, is paired with the first item of each group so far.
    """
    groups: list[dict[int, T]] = []
    for owner in sorted(range(len(lists)), key=lambda owner: -len(lists[owner])):
        partners = dict(pair(lists[owner], [next(iter(group.values())) for group in groups]))
        new_after: dict[int, list[dict[int, T]]] = defaultdict(list)
        last = -1
        for number, item in enumerate(lists[owner]):
            if number in partners:
                last = partners[number]
                groups[last][owner] = item
            else:
                new_after[last].append({owner: item})
        groups = new_after[-1] + [g for n, old in enumerate(groups) for g in (old, *new_after[n])]
    return groups
