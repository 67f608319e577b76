"""The rows of an answer placed on the page."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from doctriage_router.evidence.page import Page, ends, words_of
from doctriage_router.evidence.sighting import (
    Sighting,
    cut_signs,
    format_signs,
    is_checkable,
    side_marks,
    side_signs,
    sight,
    text_marks,
)
from doctriage_router.evidence.signs import Signs
from doctriage_shared.content import Line
from doctriage_shared.places import Place
from doctriage_shared.records import Path
from doctriage_shared.tasks.schema import Cell, Field
from doctriage_shared.text import is_identifier

_AHEAD = 3_000
_BESIDE = 1_000
_SPARE = re.compile(r"\d|\w{4}")
_MOST_TRIED = 6
_ROWS_FOR_ORDER = 40
_OFF_PAGE = ("absent", "misspelt", "differs", "other_digits", "scattered", "other_sign")


class Row(NamedTuple):
    """The `line` with most of a row's cells, and their places on it by field."""

    line: Line | None
    places: dict[str, Place]
    doubled: bool = False


class PlacedTable:
    """One table of one answer. Rows are looked for in order, so a long table takes linear time."""

    def __init__(self, page: Page, cells: Iterable[Cell]) -> None:
        self._page = page
        grouped: dict[Path, list[Cell]] = {}
        for cell in cells:
            row = grouped.setdefault(row_path(cell.path), [])
            if cell.value is not None:
                row.append(cell)
        self._filled = Counter(cell.field.name for row in grouped.values() for cell in row)
        self._grouped = grouped
        self._headings: dict[str, list[tuple[int, Any]]] = {}
        self.rows = self._place(grouped)
        self._lines = {row.line.start: row.line for row in self.rows.values() if row.line}
        self._starts = sorted(self._lines)
        self._in_row = Counter(name for row in self.rows.values() for name in row.places)
        self._before = Counter(
            pair
            for row in ends(list(self.rows.values()), _ROWS_FOR_ORDER)
            for pair in combinations(sorted(row.places, key=row.places.__getitem__), 2)
        )

    def sight(self, path: Path, field: Field, value: Any) -> Sighting:
        """A value offered for a cell, looked for in that cell's row."""
        row = self.rows[row_path(path)]
        if value is None:
            filled = self._filled[field.name] / len(self.rows)
            used_up = bool(self._in_row[field.name]) and _is_used_up(row)
            signs = {"empty": 1.0, "column_filled": filled, "column_empty": not filled}
            return Sighting(signs | {"line_used_up": filled * used_up})
        if not is_checkable(field, value):
            return Sighting({"unchecked": 1.0})
        signs, place = self._find(row, field, value)
        if not signs and row.line and self._heading(field, row.line) == value:
            signs = {"under_heading": 1.0}
        elif not signs:
            found = sight(self._page, field, value).signs
            signs = {name: found[name] for name in _OFF_PAGE if name in found}
            signs = signs or {"outside_row": 1.0}
        marks: tuple[tuple[str, str], ...] = ()
        if isinstance(value, str) and field.kind != "date":
            signs |= format_signs(field, value)
            signs |= cut_signs(self._page, place) if place else {}
            marks = text_marks(value, tuple(words_of(value))) if field.critical else ()
        elif not isinstance(value, str):
            signs |= side_signs(self._page, value, place) if place else {}
            marks = side_marks(signs)
        if place and "in_row" in signs:
            marks += (("follows", _follows(row, field.name, place)),)
            signs["out_of_order"] = float(self._out_of_order(path, field.name, place))
        elif self._filled[field.name] > 1:
            signs["strayed"] = (self._in_row[field.name] / (self._filled[field.name] - 1)) ** 2
        if row.doubled:
            signs["doubled_row"] = 1.0
        return Sighting(signs, place, (), marks)

    def lines(self) -> list[Line]:
        """The line that each row mostly stands on."""
        return list(self._lines.values())

    def taken(self) -> set[int]:
        """The numbers of the lines that the rows use, further lines of a record included."""
        taken = {line.number for line in self._lines.values()}
        for path, cells in self._grouped.items():
            row = self.rows[path]
            for _, field, value in cells:
                if field.name not in row.places and (place := self._find(row, field, value)[1]):
                    taken.add(self._page.content.line_at(place.start).number)
        return taken

    def _place(self, grouped: dict[Path, list[Cell]]) -> dict[Path, Row]:
        rows: dict[Path, Row] = {}
        seen: set[Place] = set()
        cursor = 0
        for path, cells in grouped.items():
            row = self._best_line([c for c in cells if is_checkable(c.field, c.value)], cursor)
            places = tuple(row.places.values())
            rows[path] = row._replace(doubled=True) if len(seen.intersection(places)) > 1 else row
            seen.update(places)
            cursor = max((place.end for place in places), default=cursor)
        return rows

    def _best_line(self, cells: Sequence[Cell], cursor: int) -> Row:
        """The line with most of the cells: next after the row before, or else anywhere."""
        places, few = self._page.places, cells[:_MOST_TRIED]
        ahead = (places.first(c.value, c.field.kind, cursor, cursor + _AHEAD) for c in few)
        best = self._best_of(cells, filter(None, ahead), cursor)
        # A record may run over several lines, so a row that is all near needs no further search.
        whole = len(best.places) == len(cells)
        if whole or (best.line and self._all_near(cells, cursor, best.line)):
            return best
        found = filter(None, (places.find(cell.value, cell.field.kind) for cell in few))
        rarest = sorted(found, key=len)[:2]
        elsewhere = self._best_of(cells, (p for each in rarest for p in _around(each, cursor)), 0)
        return elsewhere if len(elsewhere.places) > len(best.places) else best

    def _best_of(self, cells: Sequence[Cell], places: Iterable[Place], cursor: int) -> Row:
        best, tried = Row(None, {}), set()
        for place in places:
            line = self._page.content.line_at(place.start)
            start = max(line.start, cursor, place.start - _BESIDE)
            if start not in tried:
                tried.add(start)
                found = self._on_line(cells, start, _end(line, place.end))
                best = Row(line, found) if len(found) > len(best.places) else best
            if len(best.places) == len(cells):
                break
        return best

    def _all_near(self, cells: Sequence[Cell], cursor: int, line: Line) -> bool:
        first, end = self._page.places.first, _end(line, cursor) + _BESIDE
        return all(first(value, field.kind, cursor, end) for _, field, value in cells)

    def _on_line(self, cells: Sequence[Cell], start: int, end: int) -> dict[str, Place]:
        """Equal values, such as a price and the amount of one unit, take successive places."""
        found: dict[str, Place] = {}
        first = self._page.places.first
        for _, field, value in cells:
            place = spare = first(value, field.kind, start, end)
            while spare and any(_overlap(spare, other) for other in found.values()):
                spare = first(value, field.kind, spare.end, end)
            if place:
                found[field.name] = spare or place
        return found

    def _find(self, row: Row, field: Field, value: Any) -> tuple[Signs, Place | None]:
        if row.line is None:
            return {}, None
        first, own = self._page.places.first, row.places.get(field.name)
        middle = min(place.start for place in row.places.values())
        start, end = max(row.line.start, middle - _BESIDE), _end(row.line, middle)
        place = own and first(value, field.kind, own.start, own.end)
        if place := place or first(value, field.kind, start, end):
            return {"in_row": 1.0}, place
        low, high = self._between_neighbours(row.line, start, end)
        if place := first(value, field.kind, low, high):
            return {"beside_row": 1.0}, place
        wrapped = isinstance(value, str) and field.kind != "date" and not is_identifier(value)
        if wrapped and set(words_of(value)) <= set(words_of(self._page.text[low:high])):
            return {"beside_row": 1.0, "scattered": 1.0}, None
        return {}, None

    def _out_of_order(self, path: Path, name: str, place: Place) -> bool:
        """Whether the cell stands on the wrong side of another, going by the other rows."""
        row = self.rows[row_path(path)]
        for other, there in row.places.items():
            first, second = (name, other) if place < there else (other, name)
            if (
                name in row.places
                and other != name
                and self._before[second, first] >= self._before[first, second] > 0
            ):
                # A value that is on the line twice may have been placed at the wrong one.
                cell = next(c for c in self._grouped[row_path(path)] if c.field.name == first)
                start = max(place.end, there.end)
                end = _end(row.line, start) if row.line else start
                if not self._page.places.first(cell.value, cell.field.kind, start, end):
                    return True
        return False

    def _heading(self, field: Field, line: Line) -> Any:
        """Of the values that a column takes from outside its rows, the last one above a line."""
        if field.name not in self._headings:
            values = dict.fromkeys(
                cell.value
                for path, cells in self._grouped.items()
                for cell in cells
                if cell.field is field and field.name not in self.rows[path].places
                if is_checkable(field, cell.value)
            )
            found = [
                (place.start, value)
                for value in values
                for place in self._page.places.find(value, field.kind)
                if place.likeness == 1 and not cut_signs(self._page, place)
            ]
            self._headings[field.name] = sorted(found, key=itemgetter(0))
        headings = self._headings[field.name]
        at = bisect_left(headings, line.start, key=itemgetter(0))
        return headings[at - 1][1] if at else None

    def _between_neighbours(self, line: Line, start: int, end: int) -> tuple[int, int]:
        """The text after the row before, and up to the row after."""
        at, low, high = bisect_right(self._starts, line.start), start - _BESIDE, end + _BESIDE
        if at > 1:
            before = self._lines[self._starts[at - 2]]
            low = max(low, before.start + len(before.text))
        return max(low, 0), min(high, self._starts[at]) if at < len(self._starts) else high


def row_path(path: Path) -> Path:
    """A cell's path up to the number of its nearest row."""
    end = len(path)
    while not isinstance(path[end - 1], int):
        end -= 1
    return path[:end]


def _end(line: Line, offset: int) -> int:
    """The line's end, or near the offset on a line too long to be one row."""
    return min(line.start + len(line.text), offset + _BESIDE)


def _around(places: list[Place], cursor: int) -> list[Place]:
    """A few places: those after the cursor, and then those before it."""
    at = bisect_left(places, (cursor,))
    return places[at : at + _MOST_TRIED] + places[max(at - _MOST_TRIED, 0) : at][::-1]


def _overlap(a: Place, b: Place) -> bool:
    return a.start < b.end and b.start < a.end


def _is_used_up(row: Row) -> bool:
    """Whether the row's cells account for every figure and longer word on its line."""
    if row.line is None or len(row.line.text) > _BESIDE:
        return False
    text, start = row.line.text, row.line.start
    edges = [0, *(at - start for p in sorted(row.places.values()) for at in p[:2]), len(text)]
    return not any(map(_SPARE.search, repeat(text), edges[::2], edges[1::2]))


def _follows(row: Row, name: str, place: Place) -> str:
    """The field whose cell comes just before this place on the row's line."""
    before = [(p.start, n) for n, p in row.places.items() if p.start < place.start and n != name]
    return max(before)[1] if before else ""
