"""From how much of a feature was found to its grade."""

from collections.abc import Iterable
from heapq import nsmallest

from doctriage_router.features.rows import Row
from doctriage_shared.records import Feature

MAX_LINES = 5

_ABSENT = Feature(False, 0.0)


def graded(found: float, needed: float, rows: Iterable[Row]) -> Feature:
    """The grade is 0 for nothing, one half at `needed`, and nears 1 beyond it."""
    if not found:
        return _ABSENT
    lines = nsmallest(MAX_LINES, {row.number for row in rows})
    return Feature(found >= needed, round(found / (found + needed), 4), tuple(lines))
