"""The feature of amounts that the page implies and does not print."""

import re
from collections.abc import Iterator
from itertools import combinations

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import FIGURE, Outline
from doctriage_router.features.rows import FIGURES, Row
from doctriage_router.features.tables import Table
from doctriage_router.features.vocabulary import TAX, roles_in
from doctriage_shared.records import Feature
from doctriage_shared.values.numbers import readings

_RECORDS_TRIED = 4
_FIGURES_TRIED = 6

_RATE = re.compile(r"(?<![\d.,])\d{1,2}(?:[.,]\d{1,3})? ?%")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d%]| %|[.,]\d)")
_ADDED = re.compile(
    r"\b(?:plus|add|added|less|excl\w*|zzgl|zuzüglich|abzüglich|en sus|ajouter|hors|más|añadir"
    r"|più|mais|плюс|сверх|без)\b",
    re.IGNORECASE,
)


def uncomputed(outline: Outline) -> Feature:
    """Quantities and prices with no amount, amounts with no total, or a rate still to apply."""
    rows = list(_open_rates(outline.rows))
    totalled = any(row.form == "total" and _has_amount(row) for row in outline.rows)
    for table in outline.tables:
        roles = {role for column in table.columns for role in roles_in(column.heading)}
        multiplied = _shows_products(table.records)
        if not multiplied and _has_factors_only(table, roles):
            rows += table.heading or table.records[:1]
        elif not totalled and (multiplied or "amount" in roles) and not _is_summed(table, outline):
            rows.append(table.records[-1])
    if not totalled and _shows_products(outline.running):
        rows.append(outline.running[-1])
    return graded(len(rows), 1, rows)


def _has_amount(row: Row) -> bool:
    return bool(FIGURE.search(_RATE.sub("", row.text)))


def _open_rates(rows: list[Row]) -> Iterator[Row]:
    """Lines that add a percentage, where no line prints a tax amount."""
    if any(row.form == "total" and TAX.search(row.text) and _has_amount(row) for row in rows):
        return
    for row in rows:
        if "%" in row.text and _RATE.search(row.text) and not _AMOUNT.search(row.text):
            if _ADDED.search(row.text):
                yield row


def _has_factors_only(table: Table, roles: set[str]) -> bool:
    if roles >= {"quantity", "price"}:
        return "amount" not in roles
    kinds = [column.kind for column in table.columns[1:] if column.kind in FIGURES]
    return not roles and kinds == ["number", "amount"]


def _shows_products(records: list[Row]) -> bool:
    tried = records[:_RECORDS_TRIED]
    return bool(tried) and 2 * sum(map(_shows_product, tried)) >= len(tried)


def _shows_product(row: Row) -> bool:
    return any(
        abs(x * y - z) < 0.011 and z > 0
        for a, b, c in combinations(_figures(row)[-_FIGURES_TRIED:], 3)
        for x, y, z in ((a, b, c), (b, c, a))
    )


def _is_summed(table: Table, outline: Outline) -> bool:
    """Whether the sum of the records' last figures is printed, if with no word for a total."""
    total = sum(figures[-1] for row in table.records if (figures := _figures(row)))
    return any(
        abs(figure - total) < 0.011 for row in outline.outside[-50:] for figure in _figures(row)
    )


def _figures(row: Row) -> list[float]:
    texts = (
        cell.text.replace(" ", "") if cell.kind in FIGURES else cell.text
        for cell in row.cells
        if cell.kind != "date"
    )
    found = (readings(figure) for text in texts for figure in FIGURE.findall(text))
    return [values[-1] for values in found if values]
