"""The feature of amounts that the page implies and does not print."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import FIGURES, Row
from doctriage_router.features.tables import Table
from doctriage_router.features.vocabulary import ADDED, TAX, TOTAL, roles_in
from doctriage_shared.records import Feature
from doctriage_shared.values.numbers import readings

_RECORDS_TRIED = 4
_FIGURES_TRIED = 6
_CLOSING_ROWS = 50
_LONGEST_NOTE = 200
_CENT = 0.011

_FIGURE = re.compile(r"(?<![\d.,/:])\d+(?:[.,]\d+)*(?![/:-]?\d)")
_RATE = re.compile(r"(?<![\d.,])\d{1,2}(?:[.,]\d{1,3})? ?%")
_ADJUSTMENT = re.compile(r"%|discount|rabatt|remise|descuento|sconto|скидка", re.IGNORECASE)
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d%]| %|[.,]\d)")


def uncomputed(outline: Outline) -> Feature:
    """Quantities and prices with no amount, amounts with no total, or a rate still to apply."""
    totals = _totals(outline.rows)
    rows = [] if any(TAX.search(row.text) for row in totals) else list(_open_rates(outline.outside))
    billed = []
    for table in outline.tables:
        if _shows_products(table.records):
            billed.append(table.records)
        elif _has_factors_only(table):
            rows += table.heading or table.records[:1]
        elif _ends_in_amounts(table):
            billed.append(table.records)
    if _shows_products(outline.running):
        billed.append(outline.running)
    if billed and not totals and not _is_summed(longest := max(billed, key=len), outline.rows):
        rows.append(longest[-1])
    return graded(len(rows), 1, rows)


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


def _open_rates(rows: list[Row]) -> Iterator[Row]:
    """Notes that add or take off a percentage, and leave out what it comes to."""
    for row in rows:
        noted = "%" in row.text and len(row.text) <= _LONGEST_NOTE and _RATE.search(row.text)
        if noted and ADDED.search(row.text) and not _AMOUNT.search(row.text):
            yield row


def _has_factors_only(table: Table) -> bool:
    figures = [
        column
        for column in table.columns
        if column.kind in FIGURES and not _ADJUSTMENT.search(column.heading)
    ]
    if not figures:
        return False
    last = figures[-1]
    roles = [set(roles_in(column.heading)) for column in figures[-2:]]
    if last.kind == "product" or roles in ([{"quantity"}, {"price"}], [{"price"}, {"quantity"}]):
        return True
    # Under headings that say nothing, a count beside one amount is a quantity and its price.
    kinds = {column.kind for column in figures}
    unnamed = len(figures) == 2 and not roles[0] and not roles[1]
    return unnamed and kinds == {"number", "amount"} and figures[0] is not table.columns[0]


def _ends_in_amounts(table: Table) -> bool:
    last = table.columns[-1]
    billing = last.kind == "amount" and roles_in(last.heading) == ["amount"]
    alone = not any("amount" in roles_in(column.heading) for column in table.columns[:-1])
    return billing and alone and len(table.records) > 1 and not TOTAL.search(last.heading)


def _shows_products(records: list[Row]) -> bool:
    tried = records[:_RECORDS_TRIED]
    return bool(tried) and 2 * sum(map(_shows_product, tried)) >= len(tried)


def _shows_product(row: Row) -> bool:
    return any(
        z > 0 and abs(x * y - z) < _CENT
        for x, y, z in combinations(_figures(row)[-_FIGURES_TRIED:], 3)
    )


def _is_summed(records: list[Row], rows: list[Row]) -> bool:
    """Whether the sum of the records' last figures is printed, if with no word for a total."""
    closing = [figure for row in rows[-_CLOSING_ROWS:] for figure in _figures(row)]
    amounts = [figures[-1] for row in records if (figures := _figures(row))]
    # A total's own row may pass for the last record.
    sums = sum(amounts), sum(amounts[:-1])
    return any(abs(figure - sums[0]) < _CENT for figure in closing) or (
        len(amounts) > 2 and abs(amounts[-1] - sums[1]) < _CENT
    )


def _figures(row: Row) -> list[float]:
    texts = (
        cell.text.replace(" ", "") if cell.kind in ("amount", "number") else cell.text
        for cell in row.cells
        if cell.kind != "date"
    )
    found = (readings(figure) for text in texts for figure in _FIGURE.findall(text))
    return [values[-1] for values in found if values]
