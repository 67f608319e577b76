"""Rows of two tables paired one to one, so that the most cells agree."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from rapidfuzz import fuzz, process

from doctriage_shared.scoring.matching import best_pairs
from doctriage_shared.scoring.values import canonical, is_loose, same
from doctriage_shared.tasks.schema import Field, Group, Node, member_of
from doctriage_shared.text import SIMILAR, digits

if TYPE_CHECKING:
    from numpy.typing import NDArray


def pair_rows(row: Node, given: Sequence[Any], wanted: Sequence[Any]) -> list[tuple[int, int]]:
    """(given, wanted) row numbers, in the order given. Rows that share no cell stay unpaired."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for number, value in enumerate(wanted):
        waiting[_key(row, value)].append(number)
    # Equal rows pair off at once, which leaves few for the quadratic search.
    pairs, left = [], []
    for number, value in enumerate(given):
        if equals := waiting.get(_key(row, value)):
            pairs.append((number, equals.popleft()))
        else:
            left.append(number)
    right = sorted(number for numbers in waiting.values() for number in numbers)
    if left and right:
        gains = agreeing_cells(row, [given[n] for n in left], [wanted[n] for n in right])
        pairs += [(left[a], right[b]) for a, b in best_pairs(gains)]
    return sorted(pairs)


def _key(node: Node, value: Any) -> Hashable:
    if isinstance(node, Field):
        return canonical(node, value)
    if isinstance(node, Group):
        return tuple(_key(member, member_of(value, key)) for key, member in node.members.items())
    return tuple(_key(node.row, row) for row in rows_of(value))


def rows_of(table: Any) -> list[Any]:
    return table if isinstance(table, list) else []


def agreeing_cells(node: Node, given: Sequence[Any], wanted: Sequence[Any]) -> "NDArray[Any]":
    """For each given value and each wanted one, how many of their cells agree."""
    import numpy as np

    gains = np.zeros((len(given), len(wanted)), np.int32)
    if isinstance(node, Field):
        gains += _agreeing_values(node, given, wanted)
    elif isinstance(node, Group):
        for key, member in node.members.items():
            gains += agreeing_cells(
                member, [member_of(v, key) for v in given], [member_of(v, key) for v in wanted]
            )
    else:
        inner = agreeing_cells(
            node.row, *([row for v in side for row in rows_of(v)] for side in (given, wanted))
        )
        tops, lefts = (np.cumsum([0, *(len(rows_of(v)) for v in s)]) for s in (given, wanted))
        for a, b in np.ndindex(gains.shape):
            block = inner[tops[a] : tops[a + 1], lefts[b] : lefts[b + 1]]
            gains[a, b] = sum(block[pair] for pair in best_pairs(block)) if block.any() else 0
    return gains


def _agreeing_values(field: Field, given: Sequence[Any], wanted: Sequence[Any]) -> "NDArray[Any]":
    import numpy as np

    if field.rule.tolerance:
        return np.array([[a is not None and same(field, a, b) for b in wanted] for a in given])

    def equal(left: Sequence[Hashable], right: Sequence[Hashable]) -> "NDArray[Any]":
        codes = {key: code for code, key in enumerate(left) if key is not None}
        table: NDArray[Any] = np.equal.outer(
            [codes.get(key, -1) for key in left], [codes.get(key, -2) for key in right]
        )
        return table

    left, right = ([canonical(field, value) for value in side] for side in (given, wanted))
    agree = equal(left, right)
    loose = np.array([is_loose(field, value) for value in wanted])
    if loose.any():
        a, b = ([key if isinstance(key, str) else "" for key in side] for side in (left, right))
        near = process.cdist(a, b, scorer=fuzz.ratio, score_cutoff=SIMILAR, dtype=np.uint8) > 0
        agree |= near & loose & equal([*map(digits, a)], [*map(digits, b)])
    return agree
