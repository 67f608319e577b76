"""A layout's records as texts by column: wrapped lines joined, compound cells taken apart."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import inf

from doctriage_workers.extractors.layout.tables.anchors import Gatherer
from doctriage_workers.extractors.layout.tables.cells import TYPED, Cell, Row, Shape
from doctriage_workers.extractors.layout.tables.columns import Columns, Placed
from doctriage_workers.extractors.layout.tables.compounds import (
    heading_parts,
    led_by_years,
    products,
    take_apart,
)
from doctriage_workers.extractors.layout.tables.facts import Fact, facts_in
from doctriage_workers.extractors.layout.tables.headings import ALIGNED, column_heads
from doctriage_workers.extractors.layout.tables.profile import Profile, column_order
from doctriage_workers.extractors.layout.tables.records import Body, Record
from doctriage_workers.extractors.layout.tables.sections import Layout
from doctriage_workers.extractors.layout.tables.wanted import LIKELY, SURE, Wanted

SAMPLE = 100

_HAS_LABEL = re.compile(r"^[^:(][^:]{0,40}(?<!\d):(?: |$)|^[^:]{1,40} :")


@dataclass(eq=False)
class Grid:
    """`labelled` has the fields whose values stand in cells behind a label of their own."""

    layout: Layout
    profile: Profile
    body: Body
    names: dict[str, str]
    labelled: set[str] = field(default_factory=set)
    facts: dict[Record, list[Fact]] = field(default_factory=dict)

    @cached_property
    def sample(self) -> list[Record]:
        return self.body.records[:: len(self.body.records) // SAMPLE + 1]

    @cached_property
    def shapes(self) -> dict[str, Counter[Shape]]:
        """The shapes of each column's values, from the left."""
        found: dict[str, Counter[Shape]] = {key: Counter() for key in self.names}
        for record in self.sample:
            for key, cells in record.cells.items():
                if cells and cells[0].shape != "blank":
                    found.setdefault(key, Counter())[cells[0].shape] += 1
        return {key: found[key] for key in sorted(found, key=column_order)}

    @cached_property
    def has_run(self) -> bool:
        """Whether rows follow one another, as they do not below the labels of a card."""
        pairs = pairwise(self.body.records)
        runs = sum(a.section is b.section and b.follows(a, 2.5) for a, b in pairs)
        return 5 * runs >= len(self.layout.sections)

    @cached_property
    def below_labels(self) -> list[Record]:
        """The values straight below each heading. Among rows, only those that stand apart."""
        records = self.body.records
        return [
            record
            for record, after in zip(records, [*records[1:], None], strict=False)
            if record.section.headed
            and record.anchor is record.section.placed[0]
            and not (self.has_run and (after is None or after.follows(record, 0.9)))
        ]

    @cached_property
    def families(self) -> dict[str, str]:
        """Whether each filled column mostly holds a "number", a "date", a "code" or "words"."""
        usual = {key: each.most_common(1)[0][0] for key, each in self.shapes.items() if each}
        return {key: shape if shape in TYPED else "words" for key, shape in usual.items()}

    @cached_property
    def widest(self) -> dict[str, float]:
        """The width of each column's longest line."""
        widths: dict[str, float] = {}
        for record in self.body.records:
            for key, cells in record.cells.items():
                # A long word alone may run over its column's edge.
                for cell in cells:
                    widths[key] = max(
                        widths.get(key, 0), (cell.right - cell.left) * (" " in cell.text)
                    )
        return widths

    def text(self, record: Record, key: str, lines: str) -> str:
        """A cell's "first" line, with those that it "wrapped" onto, or "all" its lines."""
        cells = record.cells.get(key)
        if not cells or cells[0].shape == "blank":
            return ""
        text = cells[0].text
        for above, cell in pairwise(cells):
            is_broken = above.text.endswith(("-", "/")) and not above.text.endswith(" -")
            if not (is_broken or lines == "all" or self._wraps(record, key, above, cell, lines)):
                break
            text += cell.text if is_broken else f" {cell.text}"
        return text

    def _wraps(self, record: Record, key: str, above: Cell, cell: Cell, lines: str) -> bool:
        """Whether a line's first word would not have fitted on the line above."""
        edges = (above.left - cell.left, above.right - cell.right)
        in_line = min(abs(edges[0]), abs(edges[1]), abs(sum(edges)) / 2) < 4 * ALIGNED
        if lines == "first" or not in_line:
            return False
        columns = record.section.columns
        room = columns.room(key) - above.left if key in columns.keys else 0
        letter = (cell.right - cell.left) / len(cell.text)
        needed = above.right - above.left + letter * (len(cell.text.split()[0]) + 2)
        return needed > max(min(self.widest[key], 0.9 * room or inf), 0.6 * room) or above.start < 0


def grid_of(layout: Layout, wanted: Wanted, decimal: str | None, lenient: bool, depth: int) -> Grid:
    """`depth` is the number of lines in a record whose heading has a tier for each."""
    profile = Profile(layout, wanted)
    body = Gatherer(profile, decimal, lenient, depth).gather(layout)
    grid = Grid(layout, profile, body, dict(layout.names))
    tiered = _read_tiers(grid, depth, wanted) if depth > 1 else set()
    body.titles = [row for row in body.titles if row not in tiered]
    _settle_titles(body)
    parts = {
        key: found for key, name in grid.names.items() if (found := heading_parts(name, wanted))
    }
    named = {
        key: {
            n
            for n, score in wanted.scores(heading).items()
            if score >= max(LIKELY, wanted.best(heading))
        }
        for key, heading in grid.names.items()
        if key not in parts
    }
    for record in body.records:
        _fill(grid, record, named, tiered, wanted)
    parts = parts or led_by_years(body.records, named, wanted)
    for key, headings in (parts | products(body.records, named, wanted)).items():
        grid.names.pop(key, None)
        grid.names |= take_apart(body.records, key, headings)
    return grid


def _settle_titles(body: Body) -> None:
    """A line that touches the record above is a title only if it is set like the first title."""
    owners = {placed.row: record for record in body.records for placed in record.lines[1:]}
    model = next((row for row in body.titles if row not in owners), None)
    titles = []
    for row in body.titles:
        record = owners.get(row)
        if record is None:
            titles.append(row)
        elif model and _is_set_like(row, model, record):
            titles.append(row)
            record.lines = [placed for placed in record.lines if placed.row is not row]
    body.titles = titles


def _is_set_like(row: Row, model: Row, above: Record) -> bool:
    first, like = row.cells[0], model.cells[0]
    if abs(first.left - like.left) > ALIGNED or first.text.isupper() != like.text.isupper():
        return False
    if row.in_grid:
        return first.text[0].islower() == like.text[0].islower()
    over = next((c for c in above.lines[-2].row.cells if abs(c.left - first.left) <= ALIGNED), None)
    if over is None or over.shape in TYPED or first.text[0].islower():
        return first.text[0].islower() == like.text[0].islower()
    room = above.section.columns.rights[0] - over.left
    word = (first.right - first.left) * (len(first.text.split()[0]) + 1) / len(first.text)
    padded = row.gap_after(above.lines[-2].row) > 0.3 * row.height
    return (
        padded
        or first.text.isupper() != over.text.isupper()
        or over.right - over.left + word < room
    )


def _read_tiers(grid: Grid, depth: int, wanted: Wanted) -> set[Row]:
    """Reads each record's second line under the heading's second tier, and so on."""
    read: set[Row] = set()
    by_section: dict[int, list[Record]] = {}
    for record in grid.body.records:
        by_section.setdefault(id(record.section), []).append(record)
    for tier in range(1, depth):
        for records in by_section.values():
            lines = {
                record: record.lines[at].row
                for record in records
                if (at := record.lines.index(record.anchor) + tier) < len(record.lines)
            }
            sample = list(lines.values())[:12]
            heads = column_heads(records[0].section.part.heading[tier:][:1], sample[:4], wanted)
            columns, offset = Columns(heads, sample), 1000 * tier
            grid.names |= {str(offset + at): head.text for at, head in enumerate(heads)}
            for record, row in lines.items():
                cells = columns.place(row).cells
                record.cells |= {str(offset + int(k)): [c] for k, c in cells.items() if k.isdigit()}
                read.add(row)
    grid.body.unread = [row for row in grid.body.unread if row not in read]
    return read


def _fill(
    grid: Grid, record: Record, named: dict[str, set[str]], tiered: set[Row], wanted: Wanted
) -> None:
    ended: set[str] = set()
    for placed in record.lines:
        is_anchor = placed is record.anchor
        if placed.row in tiered or (placed.spans and not is_anchor):
            return
        if is_anchor and (fact := _labelled_figure(placed, wanted)):
            grid.facts.setdefault(record, []).append(fact)
            ended.update(key for key in placed.cells if key[-1] == "+")
            lines = (facts_in(each.row.cells, wanted) for each in record.lines[1:])
            grid.labelled.update(
                [fact.field], (f.field for facts in lines for f in facts if f.field)
            )
        for key, cell in placed.cells.items():
            may_be_labelled = cell.shape not in TYPED and not (is_anchor and named.get(key))
            if (
                may_be_labelled
                and (facts := _own_facts(cell, named, wanted, is_anchor)) is not None
            ):
                grid.labelled.update(fact.field for fact in facts)
                if is_anchor:
                    grid.facts.setdefault(record, []).extend(facts)
                ended.add(key)
            elif is_anchor and key in grid.profile.typed:
                record.cells[key] = [cell]
            elif key not in ended or (is_anchor and key[-1] != "+"):
                record.cells.setdefault(key, []).append(cell)
        if not is_anchor and record.anchor.row.top < placed.row.top:
            ended |= record.cells.keys() - placed.cells.keys() - _beside(record, placed.row)


def _labelled_figure(placed: Placed, wanted: Wanted) -> Fact | None:
    """A label in a column without a heading, before the figures that it names."""
    for key, cell in placed.cells.items():
        if key[-1] == "+" and cell.shape == "text" and wanted.best(cell.text) >= SURE:
            facts = facts_in([each for each in placed.row.cells if each.left >= cell.left], wanted)
            if facts and facts[0].value and facts[0].cell.shape == "number":
                return facts[0]
    return None


def _beside(record: Record, row: Row) -> set[str]:
    """Cells centred beside each other take turns on the lines, so a missed line ends none."""
    overlaps = any(
        each.row is not row and abs(each.row.top - row.top) < 0.8 * row.height
        for each in record.lines[:8]
    )
    return set(record.cells) if overlaps else set()


def _own_facts(
    cell: Cell, named: dict[str, set[str]], wanted: Wanted, is_anchor: bool
) -> list[Fact] | None:
    """The labelled values that a cell consists of, or None if it is plain text."""
    if is_anchor and cell.shape == "text" and ":" not in cell.text:
        return None
    has_label = bool(_HAS_LABEL.match(cell.text))
    taken = set[str]().union(*named.values())
    if not has_label and len(taken) == len(wanted.targets):
        return None
    facts = [fact for fact in facts_in([cell], wanted) if fact.field and fact.field not in taken]
    facts = [fact for fact in facts if has_label or not fact.marked]
    return facts if facts or (has_label and not is_anchor) else None
