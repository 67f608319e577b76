"""One-to-one pairing: of rows, of spans, and of two reviewers' markups."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

_FEW = 8
_PRECISION = 100_000


def best_pairs(gains: "NDArray[Any]") -> list[tuple[int, int]]:
    """The (row, column) pairs with the greatest total gain. A gain of zero is never a pair."""
    if not gains.size:
        return []
    if 1 in gains.shape:
        pairs = [divmod(int(gains.argmax()), gains.shape[1])]
    else:
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(gains, maximize=True)
        pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
    return [pair for pair in pairs if gains[pair] > 0]


def best_listed_pairs(gains: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    """As `best_pairs`, where few pairs are possible: the work grows with their number."""
    possible = [pair for pair, gain in gains.items() if gain > 0]
    rows, columns = (Counter(pair[side] for pair in possible) for side in (0, 1))
    pairs = [(a, b) for a, b in possible if rows[a] == columns[b] == 1]
    if contested := {(a, b): gains[a, b] for a, b in possible if rows[a] + columns[b] > 2}:
        pairs += _try_all([*contested], gains) if len(contested) <= _FEW else _solve(contested)
    return sorted(pairs)


def _try_all(
    possible: list[tuple[int, int]], gains: Mapping[tuple[int, int], float]
) -> list[tuple[int, int]]:
    """For a handful of pairs, this is quicker than setting the solver up."""
    if len(possible) < 2:
        return possible
    (a, b), *rest = possible
    taken = [(a, b), *_try_all([pair for pair in rest if pair[0] != a and pair[1] != b], gains)]
    return max(taken, _try_all(rest, gains), key=lambda pairs: sum(gains[pair] for pair in pairs))


def _solve(gains: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    height, width = (max(side) + 1 for side in zip(*gains, strict=True))
    # The solver must pair every row, so each gets a spare column. Whole weights keep it exact.
    weights = {pair: 1 + round(gain * _PRECISION) for pair, gain in gains.items()}
    weights |= {(row, width + row): 1 for row in range(height)}
    graph = csr_array(([*weights.values()], tuple(zip(*weights, strict=True))), dtype=float)
    rows, columns = min_weight_full_bipartite_matching(graph, maximize=True)
    return [(a, b) for a, b in zip(rows.tolist(), columns.tolist(), strict=True) if b < width]
