"""The rows of an answer placed on the page, and the lines like them that are left over."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from doctriage_router.evidence.page import Page, words_of
from doctriage_router.evidence.sighting import (
    Sighting,
    cut_signs,
    format_signs,
    is_checkable,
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
_MOST_TRIED = 6
_FEWEST_UNREAD = 5
_COMMON = 0.8
_FIGURE = re.compile(r"(?<![^\s|])[^\s|\d]*\d[^\s|]*")
_AMOUNT = re.compile(r"\D{0,4}[\d.,']*[.,]\d\d\D{0,4}")
_COUNT = re.compile(r"-?[\d.,]+")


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
        self.rows = self._place(grouped)
        self._lines = {row.line.start: row.line for row in self.rows.values() if row.line}
        self._starts = sorted(self._lines)
        self._orders = Counter(
            (name, _follows(row, name, place))
            for row in self.rows.values()
            for name, place in row.places.items()
        )
        self._usual = {name: before for (name, before), _ in self._orders.most_common()[::-1]}

    def sight(self, path: Path, field: Field, value: Any) -> Sighting:
        """A value offered for a cell, looked for in that cell's row."""
        if value is None:
            filled = self._filled[field.name] / len(self.rows)
            return Sighting({"empty": 1.0, "column_filled": filled, "column_empty": not filled})
        if not is_checkable(field, value):
            return Sighting({"unchecked": 1.0})
        row = self.rows[row_path(path)]
        signs, place = self._find(row, field, value)
        if not signs:
            found = sight(self._page, field, value).signs
            signs = {name: found[name] for name in _OFF_PAGE if name in found}
            signs = signs or {"outside_row": 1.0}
        marks: tuple[tuple[str, str], ...] = ()
        if isinstance(value, str) and field.kind != "date":
            signs |= format_signs(field, value)
            signs |= cut_signs(self._page, value, place) if place else {}
            marks = text_marks(value, tuple(words_of(value))) if field.critical else ()
        if place and "in_row" in signs:
            before = _follows(row, field.name, place)
            marks += (("follows", before),)
            if before != self._usual.get(field.name, before):
                signs["out_of_order"] = 1.0
        if row.doubled:
            signs["doubled_row"] = 1.0
        return Sighting(signs, place, (), marks)

    def taken(self) -> set[int]:
        """The numbers of the lines that the rows stand on."""
        return {line.number for line in self._lines.values()}

    def left_over(self, taken: set[int]) -> list[Line]:
        """Lines that look like the rows but are not `taken`."""
        free = [line for line in self._page.content.lines if line.number not in taken]
        if not self.rows:
            shapes = Counter(_shape(line) for line in free)
            most = max(shapes, key=lambda each: shapes[each] * (len(each) > 1), default="")
            unread = len(most) > 1 and shapes[most] >= _FEWEST_UNREAD
            return [line for line in free if _shape(line) == most] if unread else []
        leads = Counter(_lead(line) for line in self._lines.values())
        lead, count = leads.most_common(1)[0] if leads else ("", 0)
        shared = lead.isalpha() and count >= max(3, _COMMON * len(self._lines))
        alike = {shape for line in self._lines.values() if len(shape := _shape(line)) > 1 or shared}
        return [
            line for line in free if _shape(line) in alike and (not shared or _lead(line) == lead)
        ]

    def _place(self, grouped: dict[Path, list[Cell]]) -> dict[Path, Row]:
        rows: dict[Path, Row] = {}
        seen: set[tuple[Place, ...]] = set()
        cursor = 0
        for path, cells in grouped.items():
            row = self._best_line([c for c in cells if is_checkable(c.field, c.value)], cursor)
            places = tuple(row.places.values())
            rows[path] = row._replace(doubled=True) if len(places) > 1 and places in seen else row
            seen.add(places)
            cursor = max((place.end for place in places), default=cursor)
        return rows

    def _best_line(self, cells: Sequence[Cell], cursor: int) -> Row:
        """The line with most of the cells, among those where one of them next appears."""
        best, places, tried = Row(None, {}), self._page.places, set()
        for ahead in (True, False):
            for _, field, value in cells[:_MOST_TRIED]:
                if ahead:
                    place = places.first(value, field.kind, cursor, cursor + _AHEAD)
                else:
                    place = _next_or_last(places.find(value, field.kind), cursor)
                line = self._page.content.line_at(place.start) if place else None
                if place and line and (line.number, ahead) not in tried:
                    tried.add((line.number, ahead))
                    start = max(line.start, cursor if ahead else place.start - _BESIDE)
                    found = self._on_line(cells, start, _end(line, place.end))
                    best = Row(line, found) if len(found) > len(best.places) else best
                if len(best.places) == len(cells):
                    return best
            # Cells of one record may stand on several lines, so a near find ends the search.
            if best.line and self._all_near(cells, cursor, best.line):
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

    def _between_neighbours(self, line: Line, start: int, end: int) -> tuple[int, int]:
        """The text after the row before, and up to the row after."""
        at, low, high = bisect_right(self._starts, line.start), start - _BESIDE, end + _BESIDE
        if at > 1:
            before = self._lines[self._starts[at - 2]]
            low = max(low, before.start + len(before.text))
        return max(low, 0), min(high, self._starts[at]) if at < len(self._starts) else high


_OFF_PAGE = ("absent", "misspelt", "differs", "other_digits", "scattered", "other_sign")


def row_path(path: Path) -> Path:
    """A cell's path up to the number of its nearest row."""
    end = len(path)
    while not isinstance(path[end - 1], int):
        end -= 1
    return path[:end]


def _end(line: Line, offset: int) -> int:
    """The line's end, or near the offset on a line too long to be one row."""
    return min(line.start + len(line.text), offset + _BESIDE)


def _next_or_last(places: list[Place], cursor: int) -> Place | None:
    return places[min(bisect_left(places, (cursor,)), len(places) - 1)] if places else None


def _overlap(a: Place, b: Place) -> bool:
    return a.start < b.end and b.start < a.end


def _follows(row: Row, name: str, place: Place) -> str:
    """The field whose cell comes just before this place on the row's line."""
    before = [(p.start, n) for n, p in row.places.items() if p.start < place.start and n != name]
    return max(before)[1] if before else ""


def _lead(line: Line) -> str:
    return next(iter(words_of(line.text[:40])), "")


def _shape(line: Line) -> str:
    """A letter for each of the line's last figures: an amount, a count or something else."""
    return "".join(
        "a" if _AMOUNT.fullmatch(figure) else "c" if _COUNT.fullmatch(figure) else "x"
        for figure in _FIGURE.findall(line.text[-300:])[-3:]
    )
