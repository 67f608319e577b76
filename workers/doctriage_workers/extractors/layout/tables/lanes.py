"""Cards and tables that stand side by side, put one after the other."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from doctriage_workers.extractors.layout.tables.cells import Cell, Row
from doctriage_workers.extractors.layout.tables.terms import is_known
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, Wanted

_LABEL = re.compile(r"[^:\d]*")


def unfold(rows: list[Row], wanted: Wanted) -> list[Row]:
    """The rows, with each block of lanes read down one lane and then down the next."""
    unfolded: list[Row] = []
    at = 0
    while at < len(rows):
        starts = _lane_starts(rows[at], wanted)
        if not starts:
            unfolded.append(rows[at])
            at += 1
            continue
        first, edges = rows[at], [rows[at].cells[start].left + 1 for start in starts]
        limits = [first.cells[start - 1].right for start in starts]
        end = at + 1
        while end < len(rows) and _stays_in_lanes(rows[end], first, edges, limits):
            end += 1
        unfolded += _by_lane(rows[at:end], edges)
        at = end
    return unfolded


def _label(cell: Cell) -> str:
    found = _LABEL.match(cell.text)
    return found[0].strip() if found else ""


def _lane_starts(row: Row, wanted: Wanted) -> range:
    """The cells at which a line begins again with its first label."""
    first = row.cells[0]
    label = _label(first) if first.shape in ("text", "mixed") else ""
    if not label or row.line.text.count(label) < 2:
        return range(0)
    labels = [_label(cell) for cell in row.cells]
    lanes = labels.count(label)
    size = len(labels) // lanes
    if lanes < 2 or len(labels) % lanes or set(labels[::size]) != {label}:
        return range(0)
    has_values = not all(cell.shape == "text" and is_known(cell.text) for cell in row.cells)
    is_labelled = label != first.text or (
        size > 1 and (has_values or labels == labels[:size] * lanes)
    )
    return (
        range(size, len(labels), size)
        if is_labelled and (wanted.best(label) >= LIKELY or is_known(label))
        else range(0)
    )


def _stays_in_lanes(row: Row, first: Row, edges: list[float], limits: list[float]) -> bool:
    if row.line.page != first.line.page or _label(row.cells[0]) == _label(first.cells[0]):
        return False
    gutters = list(zip(limits, edges, strict=True))
    return not any(
        cell.left < limit and cell.right > edge for cell in row.cells for limit, edge in gutters
    )


def _by_lane(rows: list[Row], edges: list[float]) -> Iterator[Row]:
    for lane in range(len(edges) + 1):
        for row in rows:
            # A grid's cells are one unit wide, so each ends exactly on its lane's edge.
            if cells := [c for c in row.cells if bisect_left(edges, c.right + 0.5) == lane]:
                yield Row(row.line, cells, row.top, row.bottom)
