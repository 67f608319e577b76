"""Where each value of an answer is printed, to point it out to a reviewer."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from doctriage_shared.places import Place, Places
from doctriage_shared.records import Path
from doctriage_shared.tasks.schema import Cell

_REACH = 600
"""How many characters from its row's anchor a cell is looked for."""

_MOST_TRIED = 50
_LEAST_LIKENESS = 0.85


def locate(cells: Sequence[Cell], places: Places) -> Iterator[tuple[Path, Place]]:
    rows: dict[Path, list[Cell]] = defaultdict(list)
    for cell in (cell for cell in cells if cell.value is not None):
        if cell.field.table:
            last_number = max(n for n, step in enumerate(cell.path) if isinstance(step, int))
            rows[cell.path[: last_number + 1]].append(cell)
        elif place := _best(cell, places):
            yield cell.path, place
    reached: dict[Path, int] = defaultdict(int)
    for path, row in rows.items():
        if anchor := _anchor(row, places, reached[path[:-1]]):
            reached[path[:-1]] = anchor.end
            yield from _around(anchor, row, places)


def _found(cell: Cell, places: Places) -> list[Place]:
    """A loose likeness would make a wrong value look confirmed."""
    found = places.find(cell.value, cell.field.kind)
    return found if found and found[0].likeness >= _LEAST_LIKENESS else []


def _best(cell: Cell, places: Places) -> Place | None:
    """A whole word, on a line that names the field. Failing that, amounts come last on a page."""
    found = _found(cell, places)
    if cell.field.kind in ("number", "integer"):
        found = found[::-1]
    name = cell.field.key.casefold().split("_")

    def fit(place: Place) -> tuple[bool, int]:
        line = places.content.line_at(place.start)
        at = place.start - line.start
        label = line.text[max(at - _REACH, 0) : at].casefold()
        return _is_whole(place, places), sum(word in label for word in name)

    return max(found[:_MOST_TRIED], key=fit, default=None)


def _is_whole(place: Place, places: Places) -> bool:
    text = places.content.text
    beside = text[max(place.start - 1, 0) : place.start] + text[place.end : place.end + 1]
    return not any(map(str.isalnum, beside))


def _anchor(row: list[Cell], places: Places, after: int) -> Place | None:
    """The row's rarest value, at its first place after the row before."""
    found = [each for cell in row if (each := _found(cell, places))]
    if not found:
        return None
    rarest = min(found, key=lambda each: (each[0].likeness < 1, each[-1].start < after, len(each)))
    return rarest[min(bisect_left(rarest, (after,)), len(rarest) - 1)]


def _around(anchor: Place, row: list[Cell], places: Places) -> Iterator[tuple[Path, Place]]:
    """Cells take the anchor's line from left to right, so equal values get a place each."""
    line = places.content.line_at(anchor.start)
    start = max(line.start, anchor.start - _REACH)
    end = min(line.start + len(line.text), anchor.end + _REACH)
    reached = start
    for cell in row:
        on_line = _first(cell, places, reached, end) or _first(cell, places, start, end)
        reached = on_line.end if on_line else reached
        if place := on_line or _nearest(cell, places, anchor):
            yield cell.path, place


def _first(cell: Cell, places: Places, start: int, end: int) -> Place | None:
    """The first place that is not part of a longer word."""
    while (place := places.first(cell.value, cell.field.kind, start, end)) is not None:
        if _is_whole(place, places):
            break
        start = place.start + 1
    return place


def _nearest(cell: Cell, places: Places, anchor: Place) -> Place | None:
    found = _found(cell, places)
    at = bisect_left(found, (anchor.start,))
    below = _first(cell, places, anchor.start, anchor.end + _REACH)
    near = [*found[max(at - 1, 0) : at + 1], *filter(None, [below])]
    return min(near, key=lambda place: abs(place.start - anchor.start), default=None)
