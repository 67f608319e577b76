"""Work cut into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def first_within(
    items: Sequence[T], cost: Callable[[T], int], most: int, fewest: int
) -> Sequence[T]:
    """The first items that together cost no more than the `most`, and at least the `fewest`."""
    spent = 0
    for count, item in enumerate(items):
        spent += cost(item)
        if spent > most:
            return items[: max(count, fewest)]
    return items
