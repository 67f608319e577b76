"""One reading of a document for one array: its layouts, and what they and its labels say."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from doctriage_workers.extractors.layout.tables.cells import Row
from doctriage_workers.extractors.layout.tables.choosing import choose_tables, prefers_tiers
from doctriage_workers.extractors.layout.tables.entries import (
    Entry,
    add_remarks,
    fact_entries,
    record_entries,
)
from doctriage_workers.extractors.layout.tables.grids import grid_of
from doctriage_workers.extractors.layout.tables.headings import may_be_tiers
from doctriage_workers.extractors.layout.tables.lists import scope_of
from doctriage_workers.extractors.layout.tables.mapping import Mapping
from doctriage_workers.extractors.layout.tables.records import Record
from doctriage_workers.extractors.layout.tables.sections import Layout, layouts_of, parts_of
from doctriage_workers.extractors.layout.tables.summaries import is_recap, summary_of
from doctriage_workers.extractors.layout.tables.titles import (
    card_titles,
    table_titles,
    title_entries,
)
from doctriage_workers.extractors.layout.tables.wanted import Wanted


class Survey:
    """`tables` are the layouts taken to hold rows, and `others` the rest.

    `scope` has the lines that titles leave to this array, if the schema has several. `recaps` are
    the lines of a table that only sums the others up.
    """

    def __init__(self, rows: list[Row], wanted: Wanted, decimal: str | None, lenient: bool) -> None:
        self.rows = rows
        self.wanted = wanted
        self.decimal = decimal
        self._lenient = lenient
        self.scope = scope_of(rows, wanted)
        self.tables: list[Mapping] = []
        self.others: list[Mapping] = []
        self.recaps: set[Row] = set()

    @cached_property
    def order(self) -> dict[Row, int]:
        return {row: at for at, row in enumerate(self.rows)}

    def covers(self, row: Row) -> bool:
        return self.scope is None or row in self.scope

    def headed(self) -> list[Entry]:
        """What the tables with headings and the labelled values say."""
        layouts = layouts_of(parts_of(self.rows, self.wanted), self.wanted)
        return self.entries([mapping for layout in layouts for mapping in self._read(layout)])

    def map(self, layout: Layout, depth: int = 1) -> Mapping:
        grid = grid_of(layout, self.wanted, self.decimal, self._lenient, depth)
        return Mapping(grid, self.wanted, self.wanted.lesson.layout(layout.key), self.decimal)

    def _read(self, layout: Layout) -> list[Mapping]:
        """A heading of several lines has wrapped, or has a tier for each line of a record."""
        wrapped = self.map(layout)
        parts = [section.part for section in layout.sections if section.headed]
        lines = sum(len(record.lines) for record in wrapped.grid.body.records[:2])
        if lines < 2 or not may_be_tiers(parts[0].heading, self.wanted):
            return [wrapped]
        depth = len(parts[0].heading)
        tiered = [self.map(each, depth) for each in layouts_of(parts, self.wanted, slice(1))]
        return tiered if prefers_tiers(tiered[0], wrapped) else [wrapped]

    def entries(self, mappings: Sequence[Mapping]) -> list[Entry]:
        mappings = [mapping for mapping in mappings if self._records(mapping)]
        facts = self._facts(mappings)
        self.tables = choose_tables(
            mappings, self._stated(mappings, facts), len(self.wanted.targets)
        )
        chosen = set(self.tables)
        self.others = [mapping for mapping in mappings if mapping not in chosen]
        self.recaps = self._recaps()
        entries = [*self._row_entries(facts), *self._card_entries()]
        named = (mapping for mapping in mappings if mapping.columns)
        labels = {row for mapping in named for row in mapping.grid.layout.heading_rows}
        taken = labels | {entry.rows[0] for entry in entries}
        entries += [fact for fact in facts if fact.rows[0] not in taken]
        if self.tables:
            titles = table_titles([mapping.grid for mapping in self.tables], self.rows)
        else:
            titles = card_titles(self.in_order(entries), self.rows, labels)
        return self.in_order(entries + title_entries(titles, entries, self.wanted))

    def _records(self, mapping: Mapping) -> list[Record]:
        return [record for record in mapping.grid.body.records if self.covers(record.anchor.row)]

    def _facts(self, mappings: Sequence[Mapping]) -> list[Entry]:
        """The labelled values outside tables. Where columns may hold them all, only plain ones."""
        runs = [mapping for mapping in mappings if mapping.grid.has_run]
        anchors = {record.anchor.row: m for m in runs for record in m.grid.body.records}
        skipped = {row for row, mapping in anchors.items() if mapping.strength > 1.5}
        skipped.update(row for mapping in runs for row in mapping.grid.layout.heading_rows)
        rows = [row for row in self.rows if row not in skipped]
        is_whole = any(len(mapping.columns) >= len(self.wanted.targets) for mapping in mappings)
        return list(fact_entries(rows, self.wanted, set(rows if is_whole else anchors)))

    def _stated(self, mappings: Sequence[Mapping], facts: Sequence[Entry]) -> set[str]:
        """The fields that labels give, so that no column need be guessed for them."""
        names = {name for fact in facts for name, value in fact.values.items() if value}
        stated = {name for name in names if self.wanted.targets[name].expects != "number"}
        blocks = (m.columns for m in mappings if not m.grid.has_run and len(m.columns) < 3)
        return stated.union(*blocks) if len(mappings) > 1 else stated

    def _recaps(self) -> set[Row]:
        sections = [section for table in self.tables for section in table.grid.layout.sections]
        recaps = [section for section in sections if is_recap(section.part.title)]
        # If many are so titled, it is only the document's name.
        is_few = 2 * len(recaps) <= len(sections)
        return {placed.row for section in recaps for placed in section.placed} if is_few else set()

    def _row_entries(self, facts: Sequence[Entry]) -> Iterator[Entry]:
        labelled = {name for fact in facts for name in fact.values}
        stated = {fact.rows[0] for fact in facts}
        prose = [name for name, target in self.wanted.targets.items() if target.is_prose]
        for mapping in self.tables:
            records = [r for r in self._records(mapping) if r.anchor.row not in self.recaps]
            entries = record_entries(mapping, records, "row", self.wanted)
            if left := [name for name in prose if name not in mapping.fields | labelled]:
                add_remarks(mapping, entries, stated, left[0])
            yield from entries

    def _card_entries(self) -> Iterator[Entry]:
        """Values below their labels, as on a card or in a block above a table."""
        for mapping in self.others:
            mapping.forget_guesses()
            if mapping.columns:
                yield from record_entries(mapping, mapping.grid.below_labels, "part", self.wanted)

    def in_order(self, entries: list[Entry]) -> list[Entry]:
        """The entries with the totals among them, in reading order."""
        totals = self._totals(entries)
        entries = [e for e in entries if e.rows[0] not in totals or self._is_field(e)]
        totals -= {entry.rows[0] for entry in entries}
        entries += [Entry("total", "total", {}, [row]) for row in totals]
        inside = [entry for entry in entries if self.covers(entry.rows[0])]
        return sorted(inside, key=lambda entry: self.order[entry.rows[0]])

    def _totals(self, entries: Sequence[Entry]) -> set[Row]:
        if not self.tables:
            used = {entry.rows[0] for entry in entries}
            rest = (row for row in self.rows if row not in used and row.has_figures)
            return {row for row in rest if summary_of(row) == "total"}
        cards = (mapping for mapping in self.others if not mapping.grid.has_run)
        bodies = (mapping.grid.body for mapping in (*self.tables, *cards))
        return {placed.row for body in bodies for kind, placed in body.summaries if kind == "total"}

    def _is_field(self, entry: Entry) -> bool:
        """Whether "Total incurred: 5" is a record's own value rather than a sum of records."""
        name = next(iter(entry.values), "")
        in_columns = any(name in mapping.columns for mapping in self.tables)
        return bool(name) and "total" in self.wanted.targets[name].concepts and not in_columns
