"""Lines that look like rows, and are in no record."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from doctriage_shared.values import find_numbers
from doctriage_workers.extractors.layout.tables.arithmetic import billing_of, multiplies
from doctriage_workers.extractors.layout.tables.assembly import Item
from doctriage_workers.extractors.layout.tables.cells import TYPED, Row
from doctriage_workers.extractors.layout.tables.entries import Entry
from doctriage_workers.extractors.layout.tables.summaries import summary_of
from doctriage_workers.extractors.layout.tables.survey import Survey

_FEW = 2


def unread_rows(survey: Survey, entries: Sequence[Entry], items: Sequence[Item]) -> list[Row]:
    used = {row for item in items for row in item.rows} | survey.recaps
    used.difference_update(_swallowed(survey, entries))
    used.update(e.rows[0] for e in entries if e.kind != "row" and len(e.values) != 1)
    used.update(placed.row for m in survey.tables for _, placed in m.grid.body.summaries)
    ignored = (mapping.grid.body for mapping in survey.others if mapping.lesson.ignored)
    used.update(record.anchor.row for body in ignored for record in body.records)
    rest = [row for row in survey.rows if row not in used and survey.covers(row)]
    billed = [row for row in rest if bills(row, survey)] if billing_of(survey.wanted).amount else []
    if not items:
        return _repeated(rest) or billed
    patterns = set(filter(_is_telling, (_pattern(i.rows[0]) for i in items if not i.is_card)))
    suspects = {row for mapping in survey.tables for row in mapping.grid.body.unread}
    suspects.update(_in_near_misses(survey), billed)
    if not any(table.lesson.columns for table in survey.tables):
        suspects.update(_longer_table(rest, len(items)))
    return [
        row
        for row in rest
        if row in suspects or (_pattern(row) in patterns and not summary_of(row))
    ]


def _swallowed(survey: Survey, entries: Sequence[Entry]) -> Iterator[Row]:
    """Lines that were taken for the rest of a record, though they have an amount of their own."""
    amount = billing_of(survey.wanted).amount
    labelled = {entry.rows[0] for entry in entries if entry.kind == "part"}
    for table in survey.tables:
        key, doubtful = table.columns.get(amount or "", ""), set(table.grid.body.unread) - labelled
        for record in table.grid.body.records if key and doubtful else ():
            for row, cells, _ in record.lines:
                if row in doubtful and key in cells and cells[key].shape == "number":
                    yield row


def beyond_totals(
    unread: Sequence[Row], survey: Survey, items: Sequence[Item], last: int
) -> list[Row]:
    """Totals that agree vouch for their own table's lines, up to the `last` of them."""
    sections = (section for table in survey.tables for section in table.grid.layout.sections)
    inside = {placed.row for section in sections for placed in section.placed}
    first, model = survey.order[items[0].rows[0]], items[-1].rows[0]
    return [
        row
        for row in unread
        if (row not in inside and first < survey.order[row] < last)
        or ((row not in inside or survey.order[row] > last) and _is_twin(row, model))
    ]


def bills(row: Row, survey: Survey) -> bool:
    """Whether a sentence has a count, a price and their product."""
    if len(row.cells) > 1 or row.cells[0].shape != "mixed" or len(row.cells[0].text) > 200:
        return False
    figures = [found.readings[0] for found in find_numbers(row.text, survey.decimal)]
    if not 3 <= len(figures) <= 5 or not isinstance(figures[-1], float) or not figures[-1]:
        return False
    return any(multiplies(a, b, figures[-1]) for a, b in combinations(figures[:-1], 2))


def _pattern(row: Row) -> tuple[str, ...]:
    return tuple([cell.shape if cell.shape in TYPED else "" for cell in row.cells])


def _is_telling(pattern: tuple[str, ...]) -> bool:
    """Whether other lines are unlikely to have this pattern by chance."""
    return len(pattern) > 2 and sum(map(bool, pattern)) >= (2 if len(pattern) == 3 else 1)


def _is_twin(row: Row, model: Row) -> bool:
    in_line = abs(row.cells[0].left - model.cells[0].left) < 20
    is_alike = len(row.cells) > 2 and _pattern(row) == _pattern(model)
    return in_line and is_alike and not summary_of(row)


def _repeated(rows: Sequence[Row]) -> list[Row]:
    """The lines of what could be a table."""
    patterns = {row: _pattern(row) for row in rows if not summary_of(row)}
    counts = Counter(patterns.values())
    return [
        row for row, p in patterns.items() if any(p[1:]) and counts[p] > (1 if len(p) > 2 else 2)
    ]


def _longer_table(rows: Sequence[Row], read: int) -> list[Row]:
    """Like lines that far outnumber the one or two records which were read, perhaps by mistake."""
    if read > _FEW:
        return []
    patterns = {row: _pattern(row) for row in rows if not summary_of(row)}
    counts = Counter(filter(_is_telling, patterns.values()))
    return [row for row, pattern in patterns.items() if counts[pattern] > 2 + 2 * read]


def _in_near_misses(survey: Survey) -> Iterator[Row]:
    """The rows of other tables that have many of the fields, or just the same kinds of column."""
    best = max((len(table.fields) for table in survey.tables), default=len(survey.wanted.targets))
    kinds = {tuple(sorted(table.grid.families.values())) for table in survey.tables}
    for mapping in survey.others:
        grid = mapping.grid
        is_near = len(mapping.fields) >= max(0.55 * best, 3)
        is_alike = len(grid.shapes) > 2 and tuple(sorted(grid.families.values())) in kinds
        if (is_near or is_alike) and len(grid.body.records) > 1:
            yield from (record.anchor.row for record in grid.body.records)
