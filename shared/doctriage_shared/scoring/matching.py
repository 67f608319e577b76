"""One-to-one pairing: of rows, of spans, and of two reviewers' markups."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray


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
