"""Signs that a table was not read whole."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from doctriage_workers.extractors.layout.tables.arithmetic import billing_of
from doctriage_workers.extractors.layout.tables.assembly import Item
from doctriage_workers.extractors.layout.tables.cells import TYPED, Row
from doctriage_workers.extractors.layout.tables.entries import Entry
from doctriage_workers.extractors.layout.tables.summaries import PAGE_NUMBER, summary_of
from doctriage_workers.extractors.layout.tables.survey import Survey
from doctriage_workers.extractors.layout.tables.terms import concepts_of, fold, terms_of
from doctriage_workers.extractors.layout.tables.totals import Total, tally
from doctriage_workers.extractors.layout.tables.values import Flat

_COUNTED = re.compile(
    r"\b(?:(?:total|number of|no\.? of|count of|anzahl)\s+(?:\w+ )?(?P<a>[^\W\d]+)|(?P<b>[^\W\d]+) count)"
    r"\s*[:=]?\s+(?P<n>\d{1,3}(?:,\d{3})+|\d+)\s*$"
    r"|(?:^|\s\s|total:? )(?P<m>\d{1,3}(?:,\d{3})+|\d+) (?P<c>[^\W\d]+)(?: (?:listed|in total|total))?\.?\s*$",
    re.IGNORECASE,
)
_RECORDS = "records rows entries transactions positionen datensatze"


class Added(NamedTuple):
    """`last` is the place of the last total, if totals bear out every row."""

    faults: list[str]
    last: int | None


def add_up(
    survey: Survey, entries: Sequence[Entry], items: Sequence[Item], flats: Sequence[Flat]
) -> Added:
    places = [survey.order[item.rows[0]] for item in items]
    starts = [
        at
        for at, (a, b) in enumerate(pairwise(items), 1)
        if a.group is not b.group or a.rows[0].line.page != b.rows[0].line.page
    ]
    totals = list(_totals(survey, entries, items, places))
    confirmed, faults = tally(totals, flats, starts, survey.wanted, survey.decimal)
    is_whole = items and confirmed == len(items) and not faults
    return Added(faults, survey.order[totals[-1].row] if is_whole else None)


def doubts(
    survey: Survey,
    entries: Sequence[Entry],
    items: Sequence[Item],
    scraps: Sequence[Row],
    added: Added,
) -> Iterator[str]:
    """Each reason to think that rows are missing, or that something else was taken for one."""
    yield from added.faults[:3]
    unread = _unread(survey, entries, items, scraps)
    if added.last is not None:
        # Totals that agree vouch for their table's lines, and what follows them is no row.
        first, last = survey.order[items[0].rows[0]], added.last
        inside = {p.row for m in survey.tables for s in m.grid.layout.sections for p in s.placed}
        unread = [
            row
            for row in unread
            if (row not in inside and first < survey.order[row] < last)
            or ((row not in inside or survey.order[row] > last) and _is_twin(row, items[-1]))
        ]
    if unread:
        line = min(row.line.number for row in unread) + 1
        yield f"{len(unread)} more line(s) look like rows but were not read, first line {line}"
    if items:
        if len(survey.scope or ()) == len(survey.rows) and survey.wanted.has_twin:
            yield "no title says that these rows are this table's rather than another's"
        yield from _skipped_numbers(survey)
        yield from _missing_pages(survey.rows)
        yield from _miscounts(survey, items)


def _totals(
    survey: Survey, entries: Sequence[Entry], items: Sequence[Item], places: list[int]
) -> Iterator[Total]:
    """The totals, and the lines of tax and discount that stand with them."""
    stated: dict[Row, dict[str, str]] = {e.rows[0]: {} for e in entries if e.kind == "total"}
    for mapping in survey.tables:
        for kind, placed in mapping.grid.body.summaries:
            cells = {name: placed.cells.get(key) for name, key in mapping.columns.items()}
            if kind == "total" and placed.row in stated:
                stated[placed.row] = {
                    n: c.text for n, c in cells.items() if c and c.shape == "number"
                }
    amount = billing_of(survey.wanted).amount
    used = {row for item in items for row in (item.rows if item.is_card else item.rows[:1])}
    used.update(row for mapping in survey.tables for row in mapping.grid.body.unread)
    near = -1
    for at, row in enumerate(survey.rows):
        if row in used or row in survey.set_aside or (survey.scope and row not in survey.scope):
            continue
        is_after = bool(places) and places[-1] < at <= places[-1] + 12
        if row in stated or (is_after and summary_of(row) == "total"):
            figures = stated.get(row, {})
            if (
                amount
                and not figures
                and is_after
                and (money := re.search(r"\d[\d.,]*[.,]\d\d\b", row.cells[-1].text))
            ):
                figures = {amount: money[0]}
            near = at
            yield Total(row, bisect_left(places, at), figures)
        elif (
            (is_after or 0 <= near >= at - 2)
            and any(c.shape != "text" for c in row.cells)
            and len(row.cells) < 5
        ):
            if is_after or bisect_left(places, at) == bisect_left(places, near):
                yield Total(row, bisect_left(places, at), {})


def _pattern(row: Row) -> tuple[str, ...]:
    return tuple([cell.shape if cell.shape in TYPED else "" for cell in row.cells])


def _is_twin(row: Row, item: Item) -> bool:
    model = item.rows[0]
    return (
        _pattern(row) == _pattern(model)
        and not summary_of(row)
        and len(row.cells) > 2
        and abs(row.cells[0].left - model.cells[0].left) < 20
    )


def _unread(
    survey: Survey, entries: Sequence[Entry], items: Sequence[Item], scraps: Sequence[Row]
) -> list[Row]:
    used = {row for item in items for row in item.rows} | survey.set_aside
    used |= {entry.rows[0] for entry in entries if entry.kind != "row" and len(entry.values) != 1}
    used |= {p.row for m in survey.tables for _, p in m.grid.body.summaries}
    used |= {r.anchor.row for m in survey.others if m.lesson.ignored for r in m.grid.body.records}
    rest = [r for r in survey.rows if r not in used and (survey.scope is None or r in survey.scope)]
    if not items:
        runs = Counter(_pattern(row) for row in rest if not summary_of(row))
        return [
            row
            for row in rest
            if runs[p := _pattern(row)] > (1 if len(p) > 2 else 2) and len(p) > 1 and any(p[1:])
        ]
    patterns = {_pattern(item.rows[0]) for item in items if not item.is_card}
    patterns = {p for p in patterns if len(p) > 2 and sum(map(bool, p)) > (len(p) < 4)}
    unread = {row for row in rest if _pattern(row) in patterns and not summary_of(row)}
    unread |= {row for mapping in survey.tables for row in mapping.grid.body.unread} - used
    best = max(
        (len(mapping.fields) for mapping in survey.tables), default=len(survey.wanted.targets)
    )
    for mapping in survey.others:
        records = mapping.grid.body.records
        is_near = len(mapping.fields - mapping.guessed) >= max(0.55 * best, 3)
        is_as_wide = any(
            sorted(mapping.grid.families.values()) == sorted(table.grid.families.values())
            for table in survey.tables
        )
        if (is_near or (is_as_wide and len(mapping.grid.shapes) > 2)) and len(records) > 1:
            unread |= {record.anchor.row for record in records} - used
    return [*scraps, *(row for row in unread if survey.scope is None or row in survey.scope)]


def _skipped_numbers(survey: Survey) -> Iterator[str]:
    """Rows that are numbered 1, 2, 3 and then skip some."""
    for mapping in survey.tables if survey.scope is None else ():
        grid = mapping.grid
        key = next(iter(grid.shapes), "")
        texts = [grid.text(record, key, "first").rstrip(".") for record in grid.body.records]
        numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 7]
        steps = list(pairwise(numbers))
        is_counter = "position" in concepts_of(grid.names.get(key, "")) or numbers[:3] == [1, 2, 3]
        skips = [(a, b) for a, b in steps if b not in (a, a + 1, 1)]
        is_shared = len(survey.tables) > 1
        if is_counter and skips and not is_shared and 4 * len(skips) <= len(steps):
            yield f"the rows' numbers skip from {skips[0][0]} to {skips[0][1]}"


def _missing_pages(rows: Sequence[Row]) -> Iterator[str]:
    seen: dict[int, set[int]] = {}
    for row in rows:
        found = PAGE_NUMBER.search(row.line.text) if row.cells[-1].shape != "date" else None
        if found and found[2] and int(found[1]) <= int(found[2]):
            seen.setdefault(int(found[2]), set()).add(int(found[1]))
    printed = rows[-1].line.page + 1
    for count, pages in seen.items():
        # A cover or a last page often has no number, so the file's own length counts too.
        has_gap = max(pages) - min(pages) >= len(pages)
        if (
            len(pages) < count
            and printed < count
            and (has_gap or rows[-1].line.boxes or max(pages) < count)
        ):
            missing = next(page for page in range(count, 0, -1) if page not in pages)
            yield f"page {missing} of {count} is missing"


def _miscounts(survey: Survey, items: Sequence[Item]) -> Iterator[str]:
    """A stated number of records that is neither that of the rows nor that of a group of them."""
    wanted = survey.wanted
    nouns = {
        term.stem
        for term in terms_of(fold(f"{_RECORDS} {wanted.task.spec.name} {wanted.table.name}"), 1)
    }
    used = {item.rows[0] for item in items}
    stated = []
    for row in survey.rows:
        text = row.text[-80:] if row not in used and len(row.cells) < 4 else ""
        if found := _COUNTED.search(text):
            noun = terms_of(fold(found["a"] or found["b"] or found["c"]))
            if noun and noun[0].stem in nouns:
                stated.append(int((found["n"] or found["m"]).replace(",", "")[:12]))
    if stated and len(items) not in (*stated, sum(stated), sum(set(stated))):
        yield f"the document counts {max(stated)} records, but {len(items)} were read"
