"""One reading of a document for one array: its layouts, and which of them hold the rows."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import inf, log

from doctriage_workers.extractors.layout.tables.cells import Row
from doctriage_workers.extractors.layout.tables.entries import (
    Entry,
    add_remarks,
    fact_entries,
    record_entries,
    title_entries,
)
from doctriage_workers.extractors.layout.tables.grids import grid_of
from doctriage_workers.extractors.layout.tables.lessons import LayoutLesson, TableLesson
from doctriage_workers.extractors.layout.tables.lists import scope_of
from doctriage_workers.extractors.layout.tables.mapping import Mapping
from doctriage_workers.extractors.layout.tables.records import Record
from doctriage_workers.extractors.layout.tables.sections import Layout, layouts_of, parts_of
from doctriage_workers.extractors.layout.tables.summaries import is_recap, summary_of
from doctriage_workers.extractors.layout.tables.terms import is_known
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, Wanted

_NEARLY_AS_GOOD = 0.7
_MOST_TIERS = 4
_DIGIT = re.compile(r"\d")


class Survey:
    """`tables` are the layouts taken to hold rows, and `others` the rest."""

    def __init__(
        self,
        rows: list[Row],
        wanted: Wanted,
        lesson: TableLesson,
        decimal: str | None,
        lenient: bool,
    ) -> None:
        self.rows = rows
        self.wanted = wanted
        self.decimal = decimal
        self._lesson = lesson
        self._lenient = lenient
        self.scope = scope_of(rows, wanted)
        self.tables: list[Mapping] = []
        self.others: list[Mapping] = []
        self.set_aside: set[Row] = set()
        self._labels: set[Row] = set()
        self._facts: list[Entry] = []

    def headed(self) -> list[Entry]:
        """What the tables with headings and the labelled values say."""
        layouts = layouts_of(parts_of(self.rows, self.wanted), self.wanted)
        return self.entries([mapping for layout in layouts for mapping in self._read(layout)])

    def map(self, layout: Layout, depth: int = 1) -> Mapping:
        grid = grid_of(layout, self.wanted, self.decimal, self._lenient, depth)
        lesson = self._lesson.layouts.get(layout.key, LayoutLesson())
        return Mapping(grid, self.wanted, lesson, self.decimal)

    def _read(self, layout: Layout) -> list[Mapping]:
        """A heading of several lines has wrapped, or has a tier for each line of a record."""
        wrapped = self.map(layout)
        heading = layout.sections[0].part.heading if layout.sections else []
        naming = [
            row
            for row in heading
            if any(self.wanted.best(c.text) >= LIKELY or is_known(c.text) for c in row.cells)
        ]
        if (
            not 1 < len(heading) <= _MOST_TIERS
            or len(naming) < len(heading)
            or len(heading[0].cells) < max(2, *(0.7 * len(row.cells) for row in heading))
        ):
            return [wrapped]
        records = wrapped.grid.body.records
        if len(records) < 2 and not any(len(record.lines) > 1 for record in records):
            return [wrapped]
        parts = [section.part for section in layout.sections if section.headed]
        tiered = [self.map(each, len(heading)) for each in layouts_of(parts, self.wanted, slice(1))]
        unnamed = [key for key in tiered[0].grid.shapes if "+" in key]
        # Tiers must be much the better reading if they cost rows.
        margin = 0.25 * _yield(wrapped) if len(tiered[0].grid.body.records) < len(records) else 0.15
        return (
            tiered
            if len(unnamed) < 2 and _yield(tiered[0]) > _yield(wrapped) + margin
            else [wrapped]
        )

    def entries(self, mappings: Sequence[Mapping]) -> list[Entry]:
        mappings = [mapping for mapping in mappings if self._records(mapping)]
        self._choose(mappings, self._stated(mappings))
        entries = [entry for mapping in self.tables for entry in self._rows(mapping)]
        taken = {entry.rows[0] for entry in entries}
        taken |= {
            row for m in self.tables for s in m.grid.layout.sections for row in s.part.heading
        }
        for mapping in self.others:
            mapping.forget_guesses()
            if firsts := _firsts(self._records(mapping), _has_run(mapping)):
                parts = record_entries(mapping, firsts, "part", self.wanted)
                entries += [part for part in parts if part.values]
                if mapping.columns:
                    taken |= {part.rows[0] for part in parts}
                    self._labels |= {
                        row for s in mapping.grid.layout.sections for row in s.part.heading
                    }
        facts = [
            entry
            for entry in self._facts
            if entry.rows[0] not in taken and entry.rows[0] not in self._labels
        ]
        titles = title_entries(
            self.tables,
            {n for e in facts + entries for n in e.values},
            self.wanted,
            self._above_cards(entries + facts),
        )
        # What stands at the top of the first page stands there on the others too.
        running = {row.text for row in self.rows[:2]} if len(self.rows) > 40 else set()
        titles = [t for t in titles if t.rows[0].text not in running or self.order[t.rows[0]] < 2]
        return self.in_order(entries + facts + titles)

    def _rows(self, mapping: Mapping) -> list[Entry]:
        entries = record_entries(mapping, self._wanted_records(mapping), "row", self.wanted)
        filled = mapping.fields | {name for fact in self._facts for name in fact.values}
        left = [t for t in self.wanted.targets.values() if t.is_prose and t.name not in filled]
        if left:
            add_remarks(mapping, entries, {fact.rows[0] for fact in self._facts}, left[0].name)
        return entries

    def _above_cards(self, entries: list[Entry]) -> list[Row]:
        """The lone lines that stand just before a card."""
        if self.tables or not entries:
            return []
        first = min(entries, key=lambda entry: self.order[entry.rows[0]])
        used = {row for entry in entries for row in entry.rows}
        places = (self.order[entry.rows[0]] for entry in entries if entry.source == first.source)
        above = (self.rows[at - 1 - (self.rows[at - 1] in self._labels)] for at in places if at > 1)
        return [row for row in above if len(row.cells) == 1 and row not in used]

    def in_order(self, entries: list[Entry]) -> list[Entry]:
        """The entries with the totals among them, in reading order."""
        totals = {
            p.row for m in self.tables for kind, p in m.grid.body.summaries if kind == "total"
        }
        if not self.tables:
            used = {entry.rows[0] for entry in entries}
            rest = (row for row in self.rows if row not in used and _DIGIT.search(row.line.text))
            totals = {row for row in rest if summary_of(row) == "total"}
        else:
            totals |= {
                p.row
                for m in self.others
                if not _has_run(m)
                for kind, p in m.grid.body.summaries
                if kind == "total"
            }
        entries = [e for e in entries if e.rows[0] not in totals or self._is_field(e)]
        totals -= {entry.rows[0] for entry in entries}
        entries += [Entry("total", "total", {}, [row]) for row in totals]
        inside = [e for e in entries if self.scope is None or e.rows[0] in self.scope]
        return sorted(inside, key=lambda entry: self.order[entry.rows[0]])

    def _is_field(self, entry: Entry) -> bool:
        """Whether "Total incurred: 5" is a record's own value rather than a sum of records."""
        name = next(iter(entry.values), "")
        in_columns = any(name in mapping.columns for mapping in self.tables)
        return bool(name) and "total" in self.wanted.targets[name].concepts and not in_columns

    @cached_property
    def order(self) -> dict[Row, int]:
        return {row: at for at, row in enumerate(self.rows)}

    def _stated(self, mappings: Sequence[Mapping]) -> set[str]:
        """Finds the labelled values, and gives the fields that stand outside the tables."""
        runs = [mapping for mapping in mappings if _has_run(mapping)]
        is_whole = any(len(m.columns) >= len(self.wanted.targets) for m in mappings)
        anchors = {r.anchor.row for m in runs if m.strength > 1.5 for r in m.grid.body.records}
        headings = {row for m in runs for s in m.grid.layout.sections for row in s.part.heading}
        rows = [row for row in self.rows if row not in anchors and row not in headings]
        in_tables = {r.anchor.row for m in runs for r in m.grid.body.records}
        self._facts = list(fact_entries(rows, self.wanted, set(rows) if is_whole else in_tables))
        stated = {name for entry in self._facts for name, value in entry.values.items() if value}
        stated = {name for name in stated if self.wanted.targets[name].expects != "number"}
        return stated.union(
            *(
                m.columns
                for m in mappings
                if m not in runs and len(m.columns) < 3 and len(mappings) > 1
            )
        )

    def _choose(self, mappings: Sequence[Mapping], stated: set[str]) -> None:
        count = len(self.wanted.targets)
        leader = max(mappings, key=_worth, default=None)
        candidates = [
            m
            for m in mappings
            if not m.lesson.ignored
            and len(m.grid.labelled) <= 2 * len(m.columns)
            and (
                _has_run(m)
                or len(m.fields) >= 0.6 * count
                or (m is leader and len(self._records(m)) == 1)
            )
        ]
        for mapping in candidates:
            mapping.complete(stated - mapping.columns.keys())
        best = max(candidates, key=_worth, default=None)
        if best and (best.strength >= min(1.4, 0.2 + 0.3 * count) or _is_filled(best, count)):
            for mapping in candidates:
                mapping.follow(best)
            self.tables = [m for m in candidates if m is best or _is_as_good(m, best)]
        self.others = [mapping for mapping in mappings if mapping not in self.tables]

    def _records(self, mapping: Mapping) -> list[Record]:
        records = mapping.grid.body.records
        return records if self.scope is None else [r for r in records if r.anchor.row in self.scope]

    def _wanted_records(self, mapping: Mapping) -> list[Record]:
        """The records but for those of a table that only sums the others up."""
        recaps = {
            id(section.part)
            for table in self.tables
            for section in table.grid.layout.sections
            if section.part.above
            and len(section.part.above[0].cells) == 1
            and is_recap(section.part.above[0].text)
        }
        parts = {
            id(record.section.part) for table in self.tables for record in self._records(table)
        }
        records = self._records(mapping)
        if not parts - recaps or 2 * len(recaps) > len(parts):
            return records
        self.set_aside |= {
            p.row for s in mapping.grid.layout.sections if id(s.part) in recaps for p in s.placed
        }
        return [record for record in records if id(record.section.part) not in recaps]


def _worth(mapping: Mapping) -> float:
    """More for surer and better filled columns, and a little more for more rows."""
    shapes, rows = mapping.grid.shapes, max(len(mapping.grid.sample), 1)
    empty = sum(
        score
        for name, score in mapping.scores.items()
        if 4 * shapes[mapping.columns[name]].total() < rows
    )
    return mapping.strength - 0.5 * empty + 0.05 * log(len(mapping.grid.body.records) or 1)


def _is_filled(mapping: Mapping, count: int) -> bool:
    """Whether guesses found most fields in a table that has few other columns."""
    spare = len(mapping.grid.shapes) - len(mapping.columns)
    return (
        len(mapping.columns) >= 0.7 * count
        and len(mapping.grid.body.records) > (1, 4, inf)[min(spare, 2)]
    )


def _yield(mapping: Mapping) -> float:
    """More for surer columns that are filled in more rows, and less for lines left unread."""
    grid = mapping.grid
    filled = sum(
        score * grid.shapes[mapping.columns[n]].total() for n, score in mapping.scores.items()
    )
    unread = len(grid.body.unread) / max(len(grid.body.records), 1)
    return filled / max(len(grid.sample), 1) + 0.8 * len(grid.labelled) - min(unread, 1)


def _is_as_good(mapping: Mapping, best: Mapping) -> bool:
    if mapping.lesson.columns:
        return True
    sure = mapping.fields - mapping.guessed
    spare = len(mapping.grid.shapes) - len(mapping.columns)
    is_other = (
        spare > len(best.grid.shapes) - len(best.columns) + 2
        and not sure >= best.fields - best.guessed
    )
    shared = len(sure & best.fields)
    return (
        not is_other
        and shared >= _NEARLY_AS_GOOD * len(best.fields)
        and mapping.strength >= 0.55 * best.strength
    )


def _has_run(mapping: Mapping) -> bool:
    """Whether rows follow one another, as they do not below the labels of a card."""
    runs = sum(
        a.section is b.section
        and b.lines[0].row.gap_after(a.lines[-1].row) < 2.5 * b.anchor.row.height
        for a, b in pairwise(mapping.grid.body.records)
    )
    return 5 * runs >= len(mapping.grid.layout.sections)


def _firsts(records: Sequence[Record], has_run: bool) -> list[Record]:
    """The values straight below each heading. Among rows, only those that stand apart."""
    return [
        record
        for record, after in zip(records, [*records[1:], None], strict=True)
        if record.section.headed
        and record.anchor is record.section.placed[0]
        and not (
            has_run
            and (
                not after
                or after.anchor.row.gap_after(record.lines[-1].row) < 0.9 * record.anchor.row.height
            )
        )
    ]
