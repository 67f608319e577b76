"""One answer held against its page. This is the only place where kinds of task differ."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from doctriage_router.evidence.leftovers import left_over, shortfall
from doctriage_router.evidence.page import Page
from doctriage_router.evidence.rows import PlacedTable
from doctriage_router.evidence.sighting import Sighting, sight
from doctriage_router.evidence.signs import Signs
from doctriage_shared.content import Line
from doctriage_shared.records import Data, Path, Reason
from doctriage_shared.scoring.values import same
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.schema import Cell, Field, show_path
from doctriage_shared.tasks.sums import Check
from doctriage_shared.tasks.task import Task
from doctriage_shared.text import is_identifier

_MOST_BROKEN = 10

Seen = dict[tuple[Path, str], Sighting]
"""Sightings that the answers for one page share."""


class Inspection:
    """What can be said under any task: the cells, with nothing to check them against."""

    def __init__(self, task: Task, page: Page, data: Data) -> None:
        self.page = page
        self.data = data
        self.cells = task.cells(data)
        self.values = {cell.path: cell.value for cell in self.cells}

    def sight(self, path: Path, field: Field, value: Any) -> Sighting:
        """What the page says of a value that is offered for one of this answer's cells."""
        return Sighting({"unchecked": 1.0})

    def sum_signs(self, path: Path) -> Signs:
        return {}

    def row_signs(self) -> Signs:
        """Signs that the tables are whole; none where the task has no tables."""
        return {}

    def left_over(self) -> dict[str, tuple[int, list[Line]]]:
        """For each table, its number of rows, and the lines like them that it lacks."""
        return {}

    def faults(self) -> list[Reason]:
        """What keeps this answer from being accepted, whatever gold has shown."""
        return self.page.faults()

    def merit(self) -> tuple[float, ...]:
        """Greater for the answer whose tables are the better ones to build on."""
        return ()


class RecordInspection(Inspection):
    def __init__(self, task: RecordTask, page: Page, data: Data, seen: Seen) -> None:
        super().__init__(task, page, data)
        self._task = task
        self._seen = seen

    def sight(self, path: Path, field: Field, value: Any) -> Sighting:
        if field.table:
            return self._tables[field.table].sight(path, field, value)
        found = self._sight_alone(path, field, value)
        signs = self._embedded_signs(path, field, value)
        if found.place and "repeated" in found.signs and not found.signs["repeated"]:
            signs["shared_place"] = float(any(self._overlapping(path, found)))
        return Sighting(found.signs | signs, *found[1:])

    def sum_signs(self, path: Path) -> Signs:
        return self._sum_signs.get(path, {})

    def row_signs(self) -> Signs:
        if not self._tables:
            return {}
        rows = [row for table in self._tables.values() for row in table.rows.values()]
        counts = {
            "rows_left": sum(len(lines) for _, lines in self.left_over().values()),
            "rows_unplaced": sum(row.line is None for row in rows),
            "rows_doubled": sum(row.doubled for row in rows),
        }
        return {name: min(math.log2(1 + count), 3.0) for name, count in counts.items()} | {
            "rows": 1.0,
            "rows_short": max(shortfall(n, len(lines)) for n, lines in self.left_over().values()),
            "rows_add_up": float(bool(self._added_up)),
            "rows_none": float(not all(table.rows for table in self._tables.values())),
            "rows_many": math.log1p(len(rows)) / 3,
        }

    def left_over(self) -> dict[str, tuple[int, list[Line]]]:
        return self._left_over

    def faults(self) -> list[Reason]:
        broken = [check.reason for check in self._checks if not check.holds]
        return [*super().faults(), *broken[:_MOST_BROKEN], *self._contradictions()]

    def merit(self) -> tuple[float, ...]:
        if not self._tables:
            return ()
        rows = [row for table in self._tables.values() for row in table.rows.values()]
        placed = sum(bool(row.line) and not row.doubled for row in rows)
        found = sum(len(row.places) for row in rows)
        return len(self._added_up), 2 * placed - len(rows), found

    def _sight_alone(self, path: Path, field: Field, value: Any) -> Sighting:
        key = path, repr(value)
        if key not in self._seen:
            self._seen[key] = sight(self.page, field, value)
        return self._seen[key]

    def _overlapping(self, path: Path, own: Sighting) -> Iterator[bool]:
        for cell in self._heading if own.place else ():
            other = self._sight_alone(*cell).place if cell.path != path else None
            if other and own.place:
                yield other.start < own.place.end and own.place.start < other.end

    @cached_property
    def _heading(self) -> list[Cell]:
        return [cell for cell in self.cells if not cell.field.table and cell.value is not None]

    @cached_property
    def _tables(self) -> dict[str, PlacedTable]:
        return {
            name: PlacedTable(self.page, (c for c in self.cells if c.field.table == name))
            for name in self._task.tables
        }

    @cached_property
    def _checks(self) -> list[Check]:
        return self._task.checks(self.data)

    @cached_property
    def _sum_signs(self) -> dict[Path, Signs]:
        signs: dict[Path, Signs] = {}
        for check in self._checks:
            for path in check.paths:
                signs.setdefault(path, {})["sum_holds" if check.holds else "sum_broken"] = 1.0
        return signs

    @cached_property
    def _added_up(self) -> set[str]:
        """The tables that a declared sum ties to a printed value outside them."""
        fields = {cell.path: cell.field for cell in self.cells}
        tables: set[str] = set()
        for check in self._checks:
            heading = [path for path in check.paths if not fields[path].table]
            places = (self.page.places.find(self.values[path], "number") for path in heading)
            if check.holds and heading and all(places):
                tables.update(filter(None, (fields[path].table for path in check.paths)))
        return tables

    @cached_property
    def _left_over(self) -> dict[str, tuple[int, list[Line]]]:
        if self._added_up.issuperset(self._tables):
            return {name: (len(table.rows), []) for name, table in self._tables.items()}
        taken = set[int]().union(*(table.taken() for table in self._tables.values()))
        for cell in self._heading:
            if place := self._sight_alone(*cell).place:
                taken.add(self.page.content.line_at(place.start).number)
        free = [line for line in self.page.content.lines if line.number not in taken]
        return {
            name: (
                len(table.rows),
                [] if name in self._added_up else left_over(table.lines(), free),
            )
            for name, table in self._tables.items()
        }

    @cached_property
    def _embedded(self) -> dict[Path, Any]:
        stated = self.page.content.embedded
        cells = self._task.cells(self._task.typed(stated).data) if stated else []
        return {c.path: c.value for c in cells if not c.field.table and c.value is not None}

    def _embedded_signs(self, path: Path, field: Field, value: Any) -> Signs:
        if path not in self._embedded:
            return {}
        return {"embedded" if same(field, value, self._embedded[path]) else "against_embedded": 1.0}

    def _contradictions(self) -> Iterator[Reason]:
        """A name may be put in other words on the page. An amount, a date or a code may not."""
        for path, field, value in self._heading if self._embedded else ():
            stated = self._embedded.get(path)
            if stated is None or same(field, value, stated):
                continue
            if field.kind != "string" or is_identifier(stated):
                text = f"{show_path(path)} is {value}, but the embedded e-invoice has {stated}"
                yield Reason("contradicted", text, path)


def inspect(task: Task, page: Page, data: Data, seen: Seen) -> Inspection:
    if isinstance(task, RecordTask):
        return RecordInspection(task, page, data, seen)
    return Inspection(task, page, data)
