"""A layout's lines gathered into records, with its totals and other lines set apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from doctriage_shared.values import find_numbers
from doctriage_workers.extractors.layout.tables.cells import TYPED, Cell, Row
from doctriage_workers.extractors.layout.tables.columns import Placed
from doctriage_workers.extractors.layout.tables.profile import Fit, Profile, pattern_of
from doctriage_workers.extractors.layout.tables.sections import Layout, Section
from doctriage_workers.extractors.layout.tables.summaries import (
    CONTINUED,
    PAGE_NUMBER,
    Summary,
    names_nothing_else,
    summary_of,
)

_ROWS_TO_ADD_UP = 200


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


def number_in(text: str, decimal: str | None) -> float | None:
    found = next(find_numbers(text, decimal), None)
    return found.readings[0] if found else None


class Gatherer:
    """Reads a layout from the top. `lenient` takes lines that only faintly look like rows."""

    def __init__(self, profile: Profile, decimal: str | None, lenient: bool, depth: int) -> None:
        self._profile = profile
        self._decimal = decimal
        self._lenient = lenient
        self._depth = depth
        self._body = Body()
        self._since_total = 0
        self._closed = False
        self._is_stacked = False
        self._openers: set[Row] = set()

    def gather(self, layout: Layout) -> Body:
        between: list[tuple[Section, list[Placed]]] = []
        headed = [section for section in layout.sections if section.headed]
        single = sum(self._fitting(section) < 2 for section in headed)
        self._is_stacked = len(headed) > 1 and single >= 0.8 * len(headed)
        for section in layout.sections:
            self._closed = not section.headed and self._closed
            waiting: list[Placed] = []
            openers = _openers(section.placed, self._profile) if self._depth == 1 else set()
            self._openers |= openers
            for placed in section.placed:
                if placed.row not in openers and self._is_anchor(placed, section, waiting):
                    self._body.records.append(Record(section, placed, [placed]))
                    between.append((section, waiting))
                    waiting = []
                else:
                    waiting.append(placed)
            between.append((section, waiting))
        _share_out(self._body, between, self._profile, self._openers)
        return self._body

    def _fitting(self, section: Section) -> int:
        lines = (placed for placed in section.placed[:8] if len(placed.cells) > 1)
        return sum(self._profile.fit(pattern_of(placed)) >= Fit.FAIR for placed in lines)

    def _is_anchor(self, placed: Placed, section: Section, waiting: list[Placed]) -> bool:
        row, body = placed.row, self._body
        fit = self._profile.fit(pattern_of(placed)) if len(placed.cells) > 1 else Fit.NONE
        summary = summary_of(row)
        if waiting and fit < Fit.FULL and _announces_total(waiting[-1].row):
            body.summaries.append(("closing", placed))
            return False
        if summary and self._is_summary(placed, summary, fit):
            body.summaries.append((summary, placed))
            self._closed |= summary != "carried"
            self._since_total = len(body.records) if summary == "total" else self._since_total
            return False
        if self._is_stacked and section.headed and placed is section.placed[0]:
            # Below a card's labels, however few the values.
            if row.follows(section.part.heading[-1]) and not placed.spans and ":" not in row.text:
                return True
        elif (
            self._is_stacked
            and (fit < Fit.FULL or not self._profile.typed)
            and self._has_rows(section)
        ):
            return False
        if not fit or (fit < Fit.FULL and PAGE_NUMBER.search(row.line.text)):
            return False
        if self._depth > 1 and len(waiting) < self._depth - 1 and self._continues(placed, waiting):
            return False
        is_labelled = any(cell.text.endswith(":") for cell in row.cells)
        is_thin = len(self._profile.usual) < 3
        if self._closed or (not section.headed and not self._has_rows(section)):
            if fit < Fit.FAIR or is_labelled or placed.spans:
                return False
            if self._closed and is_thin and not (waiting and len(waiting[-1].row.cells) == 1):
                return False
            if fit < Fit.FULL and self._profile.lead not in placed.cells and len(placed.cells) < 4:
                return False
        elif fit < Fit.FULL and is_labelled:
            return False
        elif fit == Fit.FAINT and not (self._lenient or row.in_grid):
            body.unread.append(row)
            return False
        self._closed = False
        return True

    def _has_rows(self, section: Section) -> bool:
        return bool(self._body.records) and self._body.records[-1].section is section

    def _continues(self, placed: Placed, waiting: list[Placed]) -> bool:
        """Under a heading of several tiers, a record has a line for each."""
        if not self._body.records or self._closed:
            return False
        above = waiting[-1] if waiting else self._body.records[-1].anchor
        last = self._body.records[-1].anchor
        differs = pattern_of(placed) != pattern_of(last) or not self._profile.lead
        return differs and placed.row.gap_after(above.row) < placed.row.height

    def _is_summary(self, placed: Placed, summary: Summary, fit: Fit) -> bool:
        row, lead = placed.row, self._profile.lead
        if not row.has_figures:
            return False
        if summary == "carried":
            return True
        first = placed.cells.get(lead or "")
        is_numbered = first is not None and first.shape not in ("text", "mixed")
        if summary == "closing":
            is_thin = len(self._profile.usual) < 3
            is_bare = fit <= Fit.FAINT or is_thin
            ends = is_bare and not is_numbered and row.cells[-1].shape == "number"
            return (self._closed and fit < Fit.FULL) or (ends and names_nothing_else(row))
        if fit < Fit.FAIR:
            return row.cells[-1].shape == "number" or names_nothing_else(row)
        if is_numbered and fit == Fit.FULL:
            return len(self._profile.usual) < 6 and self._adds_up(placed, least=2)
        return names_nothing_else(row) or (not is_numbered and self._adds_up(placed, least=1))

    def _adds_up(self, placed: Placed, least: int) -> bool:
        records = self._body.records
        if not least <= len(records) - self._since_total <= _ROWS_TO_ADD_UP:
            return False
        key = next((key for key in reversed(self._profile.numbers) if key in placed.cells), None)
        if key is None:
            return False
        cells = [record.anchor.cells.get(key) for record in records[self._since_total :]]
        total = sum(number_in(cell.text, self._decimal) or 0 for cell in cells if cell)
        return abs(total - (number_in(placed.cells[key].text, self._decimal) or 0)) < 0.015


def _openers(lines: Sequence[Placed], profile: Profile) -> set[Row]:
    """Lines that begin a record with a date or a code, and leave its amounts to a later line."""
    openers = set()
    waiting = None
    for above, placed in zip([None, *lines], lines, strict=False):
        first = placed.cells.get(profile.first)
        has_amount = any(key in placed.cells for key in profile.amounts)
        if first:
            opens = first.shape in TYPED and len(placed.cells) > 1 and not has_amount
            waiting = placed if opens else None
        elif waiting and (has_amount or not (above and placed.row.follows(above.row))):
            is_plain = ":" not in placed.row.text and not summary_of(placed.row)
            if has_amount and is_plain and profile.fit(pattern_of(placed)) >= Fit.FAIR:
                openers.add(waiting.row)
            waiting = None
    return openers


def _announces_total(row: Row) -> bool:
    return len(row.cells) == 1 and row.cells[0].text.endswith(":") and summary_of(row) == "total"


def _share_out(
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
