"""Rows of two tables paired one to one, so that the most cells agree."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from itertools import chain, product
from typing import TYPE_CHECKING, Any

from rapidfuzz import fuzz, process

from doctriage_shared.scoring.matching import best_listed_pairs, best_pairs
from doctriage_shared.scoring.values import canonical, is_loose
from doctriage_shared.tasks.schema import Field, Group, Node, cells_of, member_of
from doctriage_shared.text import SIMILAR, digits

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_SEARCH = 1_000
"""Up to this many unequal rows on each side, every row is compared with every other."""

_RARE = 4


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
        search = _pair_all if len(left) * len(right) <= MAX_SEARCH**2 else _pair_many
        found = search(row, [given[n] for n in left], [wanted[n] for n in right])
        pairs += [(left[a], right[b]) for a, b in found]
    return sorted(pairs)


def _pair_all(row: Node, given: Sequence[Any], wanted: Sequence[Any]) -> list[tuple[int, int]]:
    return best_pairs(agreeing_cells(row, given, wanted))


def _pair_many(row: Node, given: Sequence[Any], wanted: Sequence[Any]) -> list[tuple[int, int]]:
    """Rows that share rare values pair first. The rest are searched a stretch at a time."""
    holders: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((given, wanted)):
        for number, value in enumerate(rows):
            for _, field, cell in cells_of(row, value):
                if cell is not None:
                    holders[field.name, canonical(field, cell)][side].append(number)
    rare = (product(a, b) for a, b in holders.values() if max(len(a), len(b)) <= _RARE)
    pairs = best_listed_pairs(Counter(chain.from_iterable(rare)))
    left = sorted(set(range(len(given))) - {a for a, _ in pairs})
    right = sorted(set(range(len(wanted))) - {b for _, b in pairs})
    stretches = math.ceil(max(len(left), len(right)) / MAX_SEARCH)
    for n in range(stretches):
        xs, ys = (s[len(s) * n // stretches : len(s) * (n + 1) // stretches] for s in (left, right))
        if xs and ys:
            found = _pair_all(row, [given[x] for x in xs], [wanted[y] for y in ys])
            pairs += [(xs[a], ys[b]) for a, b in found]
    return pairs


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
    if not gains.size:
        return gains
    if isinstance(node, Field):
        gains += _agreeing_values(node, given, wanted)
    elif isinstance(node, Group):
        for key, member in node.members.items():
            gains += agreeing_cells(
                member, [member_of(v, key) for v in given], [member_of(v, key) for v in wanted]
            )
    elif (
        math.prod(sum(len(rows_of(v)) for v in s) for s in (given, wanted)) > (4 * MAX_SEARCH) ** 2
    ):
        gains += _shared_values(node, given, wanted)
    else:
        inner = agreeing_cells(
            node.row, *([row for v in side for row in rows_of(v)] for side in (given, wanted))
        )
        tops, lefts = (np.cumsum([0, *(len(rows_of(v)) for v in s)]) for s in (given, wanted))
        owners = np.repeat(range(len(wanted)), np.diff(lefts))
        for a in range(len(given)):
            band = inner[tops[a] : tops[a + 1]]
            for b in np.unique(owners[band.any(axis=0)]):
                block = band[:, lefts[b] : lefts[b + 1]]
                gains[a, b] = sum(block[pair] for pair in best_pairs(block))
    return gains


def _shared_values(table: Node, given: Sequence[Any], wanted: Sequence[Any]) -> "NDArray[Any]":
    """For inner tables too long to pair row by row: how many equal values each two have."""
    from scipy.sparse import csr_array

    codes: dict[Hashable, int] = {}
    sides = []
    for tables in (given, wanted):
        places = []
        for number, rows in enumerate(tables):
            cells = (cell for cell in cells_of(table, rows) if cell.value is not None)
            values = Counter((field.name, canonical(field, value)) for _, field, value in cells)
            repeats = ((value, n) for value, count in values.items() for n in range(count))
            places += [(number, codes.setdefault(key, len(codes))) for key in repeats]
        sides.append((places, len(tables)))
    left, right = (
        csr_array(([1] * len(at), ([a for a, _ in at], [b for _, b in at])), (height, len(codes)))
        for at, height in sides
    )
    shared: NDArray[Any] = (left @ right.T).toarray()
    return shared


def _agreeing_values(field: Field, given: Sequence[Any], wanted: Sequence[Any]) -> "NDArray[Any]":
    import numpy as np

    def equal(left: Sequence[Hashable], right: Sequence[Hashable]) -> "NDArray[Any]":
        codes = {key: code for code, key in enumerate(left) if key is not None}
        table: NDArray[Any] = np.equal.outer(
            [codes.get(key, -1) for key in left], [codes.get(key, -2) for key in right]
        )
        return table

    left, right = ([canonical(field, value) for value in side] for side in (given, wanted))
    agree = equal(left, right)
    if field.rule.tolerance:
        x, y = ([k if isinstance(k, int | float) else np.nan for k in s] for s in (left, right))
        agree |= abs(np.subtract.outer(x, y, dtype=float)) <= field.rule.tolerance + 1e-9
    loose = np.array([is_loose(field, value) for value in wanted])
    if loose.any():
        a, b = ([key if isinstance(key, str) else "" for key in side] for side in (left, right))
        near = process.cdist(a, b, scorer=fuzz.ratio, score_cutoff=SIMILAR, dtype=np.uint8) > 0
        agree |= near & loose & equal([*map(digits, a)], [*map(digits, b)])
    return agree
