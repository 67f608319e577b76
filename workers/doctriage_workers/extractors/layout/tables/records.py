"""A record's lines: the one with its figures, and those above and below that belong to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from doctriage_workers.extractors.layout.tables.cells import Cell, Row
from doctriage_workers.extractors.layout.tables.columns import Placed
from doctriage_workers.extractors.layout.tables.profile import Profile
from doctriage_workers.extractors.layout.tables.sections import Section
from doctriage_workers.extractors.layout.tables.summaries import (
    CONTINUED,
    PAGE_NUMBER,
    Summary,
)


@dataclass(slots=True, eq=False)
class Record:
    """`anchor` is the line with its figures. `lines` are all those that touch it, in order."""

    section: Section
    anchor: Placed
    lines: list[Placed]
    cells: dict[str, list[Cell]] = field(default_factory=dict)

    def follows(self, above: "Record", lines: float) -> bool:
        """Whether the gap after the record above is less than so many lines."""
        return self.lines[0].row.gap_after(above.lines[-1].row) < lines * self.anchor.row.height


@dataclass(slots=True)
class Body:
    """What lies under one layout's headings. `unread` lines look like rows, and were not taken."""

    records: list[Record] = field(default_factory=list)
    summaries: list[tuple[Summary, Placed]] = field(default_factory=list)
    titles: list[Row] = field(default_factory=list)
    unread: list[Row] = field(default_factory=list)


def share_out(
    body: Body, between: list[tuple[Section, list[Placed]]], profile: Profile, openers: set[Row]
) -> None:
    """Gives the lines between two anchors to the record above, or to the one below."""
    records = body.records
    summaries = {placed.row for _, placed in body.summaries}
    padding = _padding(records, between)
    at = 0
    for section, lines in between:
        above = records[at - 1] if at else None
        below = records[at] if at < len(records) and records[at].section is section else None
        free = [placed for placed in lines if placed.row not in summaries]
        if below:
            at += 1
            start = next((n for n, placed in enumerate(lines) if placed.row in openers), None)
            head = (
                _head(lines, below, padding, summaries, profile) if start is None else lines[start:]
            )
            below.lines[:0] = head
            free = [placed for placed in free if placed not in head]
        if above and free and free[0] is lines[0]:
            tail = _tail(free, above, section, profile)
            above.lines += tail
        if below and free and _is_title(free[-1], lines, below):
            body.titles.append(free[-1].row)


def _padding(records: Sequence[Record], between: list[tuple[Section, list[Placed]]]) -> float:
    """The usual gap between one record and the next, which is wider than that inside one."""
    gaps = []
    waiting = iter(between)
    above = None
    for record in records[:200]:
        lines = next(lines for section, lines in waiting if section is record.section)
        if above and above.section is record.section:
            rows = [above.anchor.row, *(placed.row for placed in lines), record.anchor.row]
            gaps.append(max(b.gap_after(a) for a, b in pairwise(rows)))
        above = record
    return median(gaps) if gaps else 0.0


def _head(
    lines: list[Placed], below: Record, padding: float, summaries: set[Row], profile: Profile
) -> list[Placed]:
    """The lines above an anchor that are its own, as when figures are set at a cell's foot."""
    head: list[Placed] = []
    under = below.anchor
    for placed in reversed(lines):
        gap = under.row.gap_after(placed.row)
        is_close = gap < min(padding - 1, 0.6 * under.row.height) or gap < -1
        is_close &= gap < -1 or profile.typed.isdisjoint(placed.cells)
        if not is_close or placed.spans or placed.row in summaries or ":" in placed.row.text:
            break
        head.insert(0, placed)
        under = placed
    return head


def _tail(lines: list[Placed], above: Record, section: Section, profile: Profile) -> list[Placed]:
    tail: list[Placed] = []
    over = above.anchor.row
    for placed in lines:
        row = placed.row
        if section is not above.section and not tail:
            # Over a page break only words straight below the repeated heading go on a record.
            goes_on = section.headed and not placed.spans and profile.typed.isdisjoint(placed.cells)
            if not goes_on or row.line.page != over.line.page + 1:
                break
        elif not -row.height < row.gap_after(over) < 0.9 * row.height:
            break
        if PAGE_NUMBER.search(row.line.text) or CONTINUED.search(row.line.text[-40:]):
            break
        tail.append(placed)
        over = row
    return tail


def _is_title(placed: Placed, lines: list[Placed], below: Record) -> bool:
    """Whether a line could head the rows below it. It may yet be the end of a wrapped text."""
    first, cells = placed.row.cells[0], below.anchor.row.cells
    is_last = placed is lines[len(lines) - len(below.lines)]
    return (
        is_last
        and len(placed.row.cells) <= 2
        and first.left < cells[1 if len(cells) > 1 else 0].left + 2
    )
