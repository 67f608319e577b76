"""Signs that a table was not read whole."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from doctriage_workers.extractors.layout import glossary
from doctriage_workers.extractors.layout.tables.arithmetic import billing_of
from doctriage_workers.extractors.layout.tables.assembly import Assembled, Item
from doctriage_workers.extractors.layout.tables.cells import Row
from doctriage_workers.extractors.layout.tables.entries import Entry
from doctriage_workers.extractors.layout.tables.labels import cards_printed
from doctriage_workers.extractors.layout.tables.lists import has_title
from doctriage_workers.extractors.layout.tables.summaries import PAGE_NUMBER, summary_of
from doctriage_workers.extractors.layout.tables.survey import Survey
from doctriage_workers.extractors.layout.tables.terms import concepts_of, fold, terms_of
from doctriage_workers.extractors.layout.tables.totals import Total, tally
from doctriage_workers.extractors.layout.tables.unread import beyond_totals, bills, unread_rows
from doctriage_workers.extractors.layout.tables.values import Flat

_MOST_FAULTS = 3
_FEW_FIGURES = 5
_CLOSING_LINES = 12
_NEVER = -_CLOSING_LINES - 1
_MONEY = re.compile(r"(?:\d{1,3}(?:\s\d{3}){1,4}|\d[\d.,]{0,20})[.,]\d\d\b")
_COUNT, _NOUN = r"(?P<count>\d{1,3}(?:,\d{3}){1,3}|\d{1,9})", r"(?P<noun>[^\W\d]+)"
_COUNTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:total|number of|no\.? of|count of|anzahl)\s+(?:\w+ )?{_NOUN}\s*[:=]?\s+{_COUNT}$",
        rf"\b{_NOUN} count\s*[:=]?\s+{_COUNT}$",
        rf"(?:^|\s\s|total:? ){_COUNT} {_NOUN}(?: (?:listed|in total|total))?\.?$",
    )
]
_ADJUSTMENTS = frozenset({"tax", "discount", "shipping", "charge", "tip", "rounding", "paid"})
_RECORDS = "records rows entries transactions positionen datensatze"


class Audit(NamedTuple):
    """`doubts` are reasons to think that rows are missing, or that something else was taken."""

    doubts: list[str]
    is_confirmed: bool


def audit(
    survey: Survey, entries: Sequence[Entry], assembled: Assembled, flats: Sequence[Flat]
) -> Audit:
    items = assembled.items
    totals = list(_totals(survey, entries, items))
    confirmed, faults = tally(totals, flats, _starts(items), survey.wanted, survey.decimal)
    is_confirmed = 0 < confirmed == len(items) and not faults
    doubts = faults[:_MOST_FAULTS]
    unread = [*assembled.scraps, *unread_rows(survey, entries, items)]
    if is_confirmed:
        unread = beyond_totals(unread, survey, items, survey.order[totals[-1].row])
    if unread:
        line = min(row.line.number for row in unread) + 1
        doubts.append(
            f"{len(unread)} more line(s) look like rows but were not read, first line {line}"
        )
    is_cards = survey.scope is None and all(item.is_card for item in items)
    if is_cards and (cards := cards_printed(survey)) > len(items):
        doubts.append(f"labels recur as if on {cards} cards, but {len(items)} were read")
    if items:
        doubts += _sparse(survey, flats) if not is_confirmed else ()
        if len(survey.scope or ()) == len(survey.rows) and survey.wanted.has_twin:
            doubts.append("no title says that these rows are this table's rather than another's")
        doubts += [
            *_columns_apart(survey, flats),
            *_skipped_numbers(survey),
            *_missing_pages(survey.rows),
            *_miscounts(survey, items),
        ]
    return Audit(doubts, is_confirmed)


def missing_rows(survey: Survey) -> Iterator[str]:
    """For a reading with no rows. Until gold tells, a page with few figures may well have none."""
    may_be_empty = survey.wanted.lesson.may_be_empty
    if may_be_empty is None:
        has_figures = sum(row.has_figures for row in survey.rows) > _FEW_FIGURES
        may_be_empty = not has_figures and not has_title(survey.rows, survey.wanted)
    if not may_be_empty:
        yield "no rows were found"


def _sparse(survey: Survey, flats: Sequence[Flat]) -> Iterator[str]:
    """So few fields found that it is likely some other table, unless gold has shown it so."""
    fields = len(survey.wanted.targets)
    found = len(_filled(flats))
    if found < 0.4 * fields and not any(table.lesson.columns for table in survey.tables):
        yield f"only {found} of its {fields} fields were found"


def _columns_apart(survey: Survey, flats: Sequence[Flat]) -> Iterator[str]:
    """Fields that no row has, while a table of as many rows has columns for them."""
    found = _filled(flats)
    unfilled = {name for table in survey.tables for name in table.lesson.unfilled}
    for other in survey.others:
        apart = other.columns.keys() - found - unfilled
        if len(apart) > 1 and 1 < len(other.grid.body.records) == len(flats):
            line = other.grid.body.records[0].anchor.row.line.number + 1
            yield f"{len(apart)} of its columns stand apart and were not read, from line {line}"


def _starts(items: Sequence[Item]) -> list[int]:
    """The numbers of the rows that begin a group or a page."""
    return [
        at
        for at, (a, b) in enumerate(pairwise(items), 1)
        if a.group is not b.group or a.rows[0].line.page != b.rows[0].line.page
    ]


def _totals(survey: Survey, entries: Sequence[Entry], items: Sequence[Item]) -> Iterator[Total]:
    """The totals, and the lines of tax and discount that stand with them."""
    if not items:
        return
    places = [survey.order[item.rows[0]] for item in items]
    stated = _stated_totals(survey, entries)
    amount = billing_of(survey.wanted).amount
    used = {row for item in items for row in (item.rows if item.is_card else item.rows[:1])}
    used.update(survey.recaps, (row for table in survey.tables for row in table.grid.body.unread))
    last = _NEVER
    for at, row in enumerate(survey.rows):
        if row in used:
            last = _NEVER
            continue
        closes = 0 < at - places[-1] <= _CLOSING_LINES
        if not survey.covers(row) or not (row in stated or closes or at - last <= 2):
            continue
        if row in stated or (closes and summary_of(row) == "total"):
            figures, last = stated.get(row, {}), at
            if amount and closes and not figures and (money := _MONEY.search(row.cells[-1].text)):
                figures = {amount: money[0]}
            yield Total(row, bisect_left(places, at), figures)
        elif row.has_figures and len(row.cells) < 5 and not bills(row, survey):
            # Above the totals, a line that is no tax, discount or the like may be a missed row.
            adjusts = at - last <= _CLOSING_LINES or _names_an_adjustment(row)
            yield Total(row, bisect_left(places, at), {}, adjusts)


def _names_an_adjustment(row: Row) -> bool:
    return bool(summary_of(row) or glossary.terms_of(row.text[:80]) & _ADJUSTMENTS)


def _stated_totals(survey: Survey, entries: Sequence[Entry]) -> dict[Row, dict[str, str]]:
    """Each line of totals, with its figures by the fields of the columns that they stand in."""
    stated: dict[Row, dict[str, str]] = {e.rows[0]: {} for e in entries if e.kind == "total"}
    for mapping in survey.tables:
        for _, placed in mapping.grid.body.summaries:
            for name, key in mapping.columns.items() if placed.row in stated else ():
                if key in placed.cells and placed.cells[key].shape == "number":
                    stated[placed.row][name] = placed.cells[key].text
    return stated


def _skipped_numbers(survey: Survey) -> Iterator[str]:
    """Rows that are numbered 1, 2, 3 and then skip some."""
    if len(survey.tables) != 1 or survey.scope is not None:
        return
    grid = survey.tables[0].grid
    key = next(iter(grid.shapes), "")
    texts = [grid.text(record, key, "first").rstrip(".") for record in grid.body.records]
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 7]
    is_counter = "position" in concepts_of(grid.names.get(key, "")) or numbers[:3] == [1, 2, 3]
    skips = [(a, b) for a, b in pairwise(numbers) if b not in (a, a + 1, 1)]
    if is_counter and skips and 4 * len(skips) < len(numbers):
        yield f"the rows' numbers skip from {skips[0][0]} to {skips[0][1]}"


def _missing_pages(rows: Sequence[Row]) -> Iterator[str]:
    seen: dict[int, set[int]] = {}
    for row in rows:
        found = PAGE_NUMBER.search(row.line.text) if len(row.cells) < 5 else None
        if found and found[2] and int(found[1]) <= int(found[2]):
            seen.setdefault(int(found[2]), set()).add(int(found[1]))
    is_printed, length = bool(rows[-1].line.boxes), rows[-1].line.page + 1
    for count, pages in seen.items():
        # A cover often has no number, so a printed file is judged by its length.
        has_gap = len(pages) <= count - min(pages)
        if length < count if is_printed else has_gap:
            missing = next((n for n in range(count, 0, -1) if n not in pages), None)
            yield from [f"page {missing} of {count} is missing"] if missing else ()


def _miscounts(survey: Survey, items: Sequence[Item]) -> Iterator[str]:
    """A stated number of records that is neither that of the rows nor that of their groups."""
    wanted = survey.wanted
    names = fold(f"{_RECORDS} {wanted.task.spec.name} {wanted.table.name}")
    nouns = {term.stem for term in terms_of(names, 1)}
    used = {item.rows[0] for item in items}
    texts = (row.text[-80:] for row in survey.rows if row not in used and len(row.cells) < 4)
    matches = (pattern.search(text) for text in texts for pattern in _COUNTS)
    stated = [
        int(found["count"].replace(",", ""))
        for found in matches
        if found and any(term.stem in nouns for term in terms_of(fold(found["noun"])))
    ]
    if stated and len(items) not in (*stated, sum(stated), sum(set(stated))):
        yield f"the document counts {max(stated)} records, but {len(items)} were read"


def _filled(flats: Sequence[Flat]) -> set[str]:
    return {name for flat in flats for name, value in flat.items() if value is not None}
