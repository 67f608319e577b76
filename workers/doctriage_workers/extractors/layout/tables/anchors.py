"""Which of a layout's lines carry a record's figures, and which are its totals."""

from collections.abc import Sequence
from itertools import groupby

from doctriage_workers.extractors.layout.tables.cells import TYPED, Row, number_in
from doctriage_workers.extractors.layout.tables.columns import Placed
from doctriage_workers.extractors.layout.tables.profile import Fit, Profile, pattern_of
from doctriage_workers.extractors.layout.tables.records import Body, Record, share_out
from doctriage_workers.extractors.layout.tables.sections import Layout, Section
from doctriage_workers.extractors.layout.tables.summaries import (
    PAGE_NUMBER,
    Summary,
    names_nothing_else,
    summary_of,
)

_ROWS_TO_ADD_UP = 200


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
        self._steady: set[Row] = set()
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
            self._steady = self._in_runs(section) if len(self._profile.usual) < 3 else set()
            for placed in section.placed:
                if placed.row not in openers and self._is_anchor(placed, section, waiting):
                    self._body.records.append(Record(section, placed, [placed]))
                    between.append((section, waiting))
                    waiting = []
                else:
                    waiting.append(placed)
            between.append((section, waiting))
        share_out(self._body, between, self._profile, self._openers)
        return self._body

    def _fitting(self, section: Section) -> int:
        lines = (placed for placed in section.placed[:8] if len(placed.cells) > 1)
        return sum(self._profile.fit(pattern_of(placed)) >= Fit.FAIR for placed in lines)

    def _in_runs(self, section: Section) -> set[Row]:
        """The lines in runs of three or more that look wholly like rows."""

        def is_full(placed: Placed) -> bool:
            return self._profile.fit(pattern_of(placed)) == Fit.FULL and not summary_of(placed.row)

        runs = (list(run) for full, run in groupby(section.placed, is_full) if full)
        return {placed.row for run in runs if len(run) > 2 for placed in run}

    def _is_anchor(self, placed: Placed, section: Section, waiting: list[Placed]) -> bool:
        fit = self._profile.fit(pattern_of(placed)) if len(placed.cells) > 1 else Fit.NONE
        if self._sums_up(placed, fit, waiting):
            return False
        if self._is_stacked and section.headed and placed is section.placed[0]:
            # Below a card's labels, however few the values.
            is_below = placed.row.follows(section.part.heading[-1])
            if is_below and not placed.spans and ":" not in placed.row.text:
                return True
        is_anchor = self._fits_here(placed, fit, section, waiting)
        self._closed &= not is_anchor
        return is_anchor

    def _sums_up(self, placed: Placed, fit: Fit, waiting: list[Placed]) -> bool:
        """Whether a line is a summary, which is then noted."""
        summary = summary_of(placed.row)
        if waiting and fit < Fit.FULL and _announces_total(waiting[-1].row):
            self._body.summaries.append(("closing", placed))
            return True
        if not summary or not self._is_summary(placed, summary, fit):
            return False
        self._body.summaries.append((summary, placed))
        self._closed |= summary != "carried"
        if summary == "total":
            self._since_total = len(self._body.records)
        return True

    def _fits_here(self, placed: Placed, fit: Fit, section: Section, waiting: list[Placed]) -> bool:
        row, profile = placed.row, self._profile
        if not fit or profile.is_detail(placed):
            return False
        is_labelled = any(cell.text.endswith(":") for cell in row.cells)
        if fit < Fit.FULL and (is_labelled or PAGE_NUMBER.search(row.line.text)):
            return False
        if self._is_stacked and self._has_rows(section) and (fit < Fit.FULL or not profile.typed):
            return False
        if len(waiting) < self._depth - 1 and self._continues(placed, waiting):
            return False
        if self._closed or not (section.headed or self._has_rows(section)):
            return not is_labelled and self._resumes(placed, fit, waiting)
        if fit == Fit.FAINT and not (self._lenient or row.in_grid):
            self._body.unread.append(row)
            return False
        return True

    def _resumes(self, placed: Placed, fit: Fit, waiting: list[Placed]) -> bool:
        """After a total, or at the top of a page without a heading, a row must be plainly one."""
        if fit < Fit.FAIR or placed.spans:
            return False
        if self._closed and len(self._profile.usual) < 3:
            # With two columns, what follows a total looks just like the rows.
            is_titled = bool(waiting) and len(waiting[-1].row.cells) == 1
            return (is_titled and fit == Fit.FULL) or placed.row in self._steady
        return fit == Fit.FULL or self._profile.lead in placed.cells or len(placed.cells) > 3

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
