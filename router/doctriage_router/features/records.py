"""Features of how records are laid out."""

import re

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import Row, value_of
from doctriage_router.features.vocabulary import CURRENCIES, EVERY, SCALE
from doctriage_shared.records import Feature

DENSE = 50

_PROSE_WORDS = 8
_PROSE_SHARE = 0.6
_CURRENCIES = frozenset(CURRENCIES.split())
_COLUMN_UNIT = re.compile(
    rf"\b(?:{CURRENCIES.replace(' ', '|')})\b|[$€£¥₽]"
    rf"|[(\[](?:[a-zµ°]{{1,2}}|[CM]M|KG|°C|kWh|min|000s?)[)\]]"
)


def context(outline: Outline) -> Feature:
    """Titles over groups of records, a statement about all of them, or a unit in a heading."""
    rows: list[Row] = []
    for table in outline.tables:
        rows += table.titles
        rows += (row for row in table.before if _covers_all(row))
        rows += (row for row in table.heading if _COLUMN_UNIT.search(row.text))
    if outline.tables:
        rows += (row for row in outline.outside if row.label and value_of(row) in _CURRENCIES)
    first = min((each[0].number for each in (outline.running, *outline.cards) if each), default=0)
    above = [row for row in outline.outside if row.number < first][-3:]
    rows += (row for row in above if _covers_all(row))
    return graded(len(set(rows)), 1, rows)


def _covers_all(row: Row) -> bool:
    return len(row.cells) < 3 and (EVERY.search(row.text) or SCALE.search(row.text))


def implicit(outline: Outline) -> Feature:
    """Records written as running text, or a document that is mostly prose or loose lines."""
    unstructured = not outline.tables and not outline.cards
    loose = [
        row for row in outline.outside if _is_prose(row) or (unstructured and row.form == "text")
    ]
    share = sum(len(row.text) for row in loose) / (sum(len(row.text) for row in outline.rows) or 1)
    found = max(len(outline.running) / 2, share / _PROSE_SHARE)
    return graded(found, 1, outline.running or loose)


def _is_prose(row: Row) -> bool:
    return row.text.count(" ") >= _PROSE_WORDS and any(
        cell.text.count(" ") >= _PROSE_WORDS for cell in row.cells
    )


def dense(outline: Outline) -> Feature:
    records = [row for table in outline.tables for row in table.records]
    cards = max(outline.cards, key=len) if outline.cards else []
    records += cards + outline.running
    return graded(len(records), DENSE + 1, records)


def multiline(outline: Outline) -> Feature:
    """Lines that go on from a record, cells with line breaks, or cards."""
    rows = [row for table in outline.tables for row in table.continuations]
    rows += (row for table in outline.tables for row in table.records if "<br" in row.text)
    rows += (row for labelled in outline.cards for row in labelled)
    return graded(len(rows), 1, rows)
