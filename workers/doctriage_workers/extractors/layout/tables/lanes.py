"""Cards and tables that stand side by side, put one after the other."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from doctriage_workers.extractors.layout.tables.cells import Cell, Row, overlap
from doctriage_workers.extractors.layout.tables.terms import is_known
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, SURE, Wanted

_LABEL = re.compile(r"[^:\d]*")


def unfold(rows: list[Row], wanted: Wanted) -> list[Row]:
    """The rows, with each block of lanes read down one lane and then down the next."""
    unfolded: list[Row] = []
    at = 0
    while at < len(rows):
        if size := _turned_size(rows, at, wanted):
            unfolded += _as_cards(rows[at : at + size])
            at += size
            continue
        first, starts = rows[at], _lane_starts(rows[at], wanted)
        if not starts and (titles := _titles(first, wanted)):
            # Titles may be centred, so the headings below them say best where the lanes are.
            below = _lane_starts(rows[at + 1], wanted) if at + 1 < len(rows) else ()
            first, starts = (rows[at + 1], below) if below else (first, titles)
        if not starts or _turned_size(rows, at + 1, wanted):
            unfolded.append(rows[at])
            at += 1
            continue
        edges = [first.cells[start].left + 1 for start in starts]
        limits = [first.cells[start - 1].right for start in starts]
        end = at + 1 + (first is not rows[at])
        while end < len(rows) and _stays_in_lanes(rows[end], first, edges, limits):
            end += 1
        unfolded += _by_lane(rows[at:end], edges)
        at = end
    return unfolded


def _turned_size(rows: list[Row], start: int, wanted: Wanted) -> int:
    """The number of lines of a table that has a field on each line and a record in each column."""
    fields: set[str] = set()
    end = start
    while end < len(rows) and (end == start or rows[end].follows(rows[end - 1])):
        label, *values = rows[end].cells
        scores = wanted.scores(label.text) if label.shape == "text" else {}
        name = max(scores, key=scores.__getitem__, default="")
        is_field = bool(name) and scores[name] >= SURE
        has_labels = any(
            c.text.endswith(":") or (c.shape == "text" and is_known(c.text)) for c in values[1::2]
        )
        if name in fields or (end == start and (not is_field or len(values) < 2)) or has_labels:
            break
        fields |= {name} if is_field and len(values) > 1 else set()
        end += 1
    return (
        end - start if len(fields) >= max(3, 0.6 * (end - start), 0.5 * len(wanted.targets)) else 0
    )


def _as_cards(rows: list[Row]) -> Iterator[Row]:
    for column in max(rows, key=lambda row: len(row.cells)).cells[1:]:
        for row in rows:
            values = [cell for cell in row.cells[1:] if overlap(cell, column) > 0]
            yield Row(row.line, [row.cells[0], *values[:1]], row.top, row.bottom)


def _label(cell: Cell) -> str:
    found = _LABEL.match(cell.text)
    return found[0].strip() if found else ""


def _titles(row: Row, wanted: Wanted) -> Sequence[int]:
    """Where a line of words goes on from naming one of the schema's arrays to naming another."""
    if not wanted.has_siblings or len(row.cells) < 2 or row.has_figures:
        return ()
    firsts: dict[str, int] = {}
    for at, cell in enumerate(row.cells):
        if name := wanted.array_named(cell.text):
            firsts.setdefault(name, at)
    return list(firsts.values())[1:] if 0 in firsts.values() else ()


def _lane_starts(row: Row, wanted: Wanted) -> Sequence[int]:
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
