"""The feature of amounts that the page implies and does not print."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple, TypeAlias

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import FIGURES, Kind, Row, kind_of, value_of
from doctriage_router.features.vocabulary import ADDED, INCLUDED, TAX, TOTAL, roles_in
from doctriage_shared.records import Feature
from doctriage_shared.values.numbers import readings

_RECORDS_TRIED = 3
_FIGURES_TRIED = 6
_CLOSING_ROWS = 50
_LONGEST_NOTE = 200
_CENT = 0.011
_ABOUT = 1.4
_ROWS_OF_TOTALS = 3

_FIGURE = re.compile(r"(?<![\d.,/:])\d+(?:[.,]\d+)*(?![/:-]?\d)")
_RATE = re.compile(r"(?<![\d.,])\d{1,2}(?:[.,]\d{1,3})? ?%")
_ADJUSTMENT = re.compile(r"%|discount|rabatt|remise|descuento|sconto|скидка", re.IGNORECASE)
_PERIOD = re.compile(r"%.*\d|\d\D+\d[\d.,]{0,5} ?%|\b(?:late|interest|skonto|escompte|month)", re.I)
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d%]| %|[.,]\d)")


_Record: TypeAlias = tuple[Row, ...]


class _Named(NamedTuple):
    heading: str
    kind: Kind
    example: str


def uncomputed(outline: Outline) -> Feature:
    """Quantities and prices with no amount, amounts with no total, or a rate still to apply."""
    totals = _totals(outline.rows)
    rows: list[Row] = []
    billed = []
    for columns, records in _listings(outline):
        if _shows_products(records):
            billed.append(records)
        elif _has_factors_only(columns):
            rows += records[0]
        elif _ends_in_amounts(columns) and len(records) > 1:
            billed.append(records)
    longest = max(billed, key=len, default=[])
    end = outline.rows.index(longest[-1][-1]) + 1 if longest else len(outline.rows)
    closing = outline.rows[end : end + _CLOSING_ROWS]
    if longest and not totals and not _is_summed(longest, closing):
        rows += longest[-1]
    if not any(TAX.search(row.text) for row in totals):
        rows += (row for row in outline.outside if _states_rate(row) and _is_added(row, closing))
    return graded(len(rows), 1, rows)


def _listings(outline: Outline) -> Iterator[tuple[list[_Named], list[_Record]]]:
    """Tables, cards and running lines alike as named columns and records."""
    for table in outline.tables:
        columns = [
            _Named(column.heading, column.kind, next((c.text for c in column.cells if c), ""))
            for column in table.columns
        ]
        yield columns, [(row,) for row in table.records]
    if outline.cards:
        firsts = (labelled[0] for labelled in outline.cards)
        columns = [_Named(row.label or "", kind_of(value_of(row)), value_of(row)) for row in firsts]
        yield columns, list(zip(*outline.cards, strict=False))
    if outline.running:
        yield [], [(row,) for row in outline.running]


def _totals(rows: list[Row]) -> list[Row]:
    """The rows that name a total or a tax, and give its figure on that line or the next."""
    return [
        row
        for row, below in pairwise([*rows, *rows[-1:]])
        if (row.form == "total" and _FIGURE.search(_RATE.sub("", row.text)))
        or (
            below.cells[0].kind in FIGURES
            and row.form != "values"
            and len(below.cells) == len(row.cells) == 1
            and (TOTAL.search(row.text) or TAX.search(row.text))
        )
    ]


def _states_rate(row: Row) -> bool:
    """Whether a note gives a percentage and leaves out what it comes to."""
    noted = "%" in row.text and len(row.text) <= _LONGEST_NOTE and _RATE.search(row.text)
    return bool(noted) and not _AMOUNT.search(row.text)


def _is_added(row: Row, closing: list[Row]) -> bool:
    """A rate that closes a bill changes its total, unless it is included or a term of payment."""
    if ADDED.search(row.text):
        return True
    # A short line is a label, whose figure a scan may have put elsewhere.
    if row.text.count(" ") <= 3 or INCLUDED.search(row.text) or _PERIOD.search(row.text):
        return False
    return TAX.search(row.text) or row in closing[:_ROWS_OF_TOTALS]


def _has_factors_only(columns: list[_Named]) -> bool:
    figures = [
        column
        for column in columns
        if column.kind in FIGURES and not _ADJUSTMENT.search(column.heading)
    ]
    roles = [set(roles_in(column.heading)) for column in figures[-2:]]
    if roles in ([{"quantity"}, {"price"}], [{"price"}, {"quantity"}]):
        return True
    kinds = [column.kind for column in figures]
    if kinds[-1:] == ["product"]:
        return True
    # A count beside one sum of money is a quantity and its price, unless a heading says otherwise.
    paired = sorted(kinds) == ["amount", "number"] and figures[0] is not columns[0]
    priced = any(_AMOUNT.search(column.example) for column in figures)
    return paired and priced and roles[0] | roles[1] <= {"quantity", "price"}


def _ends_in_amounts(columns: list[_Named]) -> bool:
    amounts = [column for column in columns if "amount" in roles_in(column.heading)]
    if not amounts or amounts != columns[-1:]:
        return False
    return amounts[0].kind == "amount" and not TOTAL.search(amounts[0].heading)


def _shows_products(records: list[_Record]) -> bool:
    tried = records[:_RECORDS_TRIED]
    return 2 * sum(map(_shows_product, tried)) >= len(tried)


def _shows_product(record: _Record) -> bool:
    return any(
        z > 0 and abs(x * y - z) < _CENT
        for x, y, z in combinations(_figures(*record)[-_FIGURES_TRIED:], 3)
    )


def _is_summed(records: list[_Record], closing: list[Row]) -> bool:
    """Whether a figure after the records is about their sum, whatever word goes with it."""
    amounts = [figures[-1] for record in records if (figures := _figures(*record))]
    if not amounts:
        return False
    # A total's own row may pass for the last record.
    if len(amounts) > 2 and abs(2 * amounts[-1] - sum(amounts)) < _CENT:
        return True
    figures = _figures(*(row for row in closing if _AMOUNT.search(row.text)))
    total = sum(amounts)
    return any(total / _ABOUT <= figure <= total * _ABOUT for figure in figures)


def _figures(*rows: Row) -> list[float]:
    texts = [
        cell.text.replace(" ", "") if cell.kind in ("amount", "number") else cell.text
        for row in rows
        for cell in row.cells
        if cell.kind != "date"
    ]
    return [values[-1] for values in map(readings, _FIGURE.findall(" ".join(texts))) if values]
