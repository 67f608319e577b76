"""What every feature starts from: a document's tables, its cards and its remaining rows."""

import re
from collections import defaultdict
from typing import NamedTuple

from doctriage_router.features.rows import DATE, Row, rows_of
from doctriage_router.features.tables import Table, tables_in
from doctriage_shared.content import Content

FIGURE = re.compile(r"(?<![\w.,/:-])\d+(?:[.,]\d+)*(?![/:-]?\d)")

_AMOUNT_OR_DATE = re.compile(rf"(?<![\w.,])(?=\d)(?:[\d.,]{{1,15}}[.,]\d\d?(?![.,]?\d)|{DATE})")
_NUMERAL = re.compile(r"(?<!\S)\S{0,8}?\d")
_FEWEST_CARDS = 3


class Outline(NamedTuple):
    """`outside` are the rows of no table. `cards` has the rows of each label that records repeat,
    and `running` the lines of text that state several values."""

    rows: list[Row]
    tables: list[Table]
    outside: list[Row]
    cards: list[list[Row]]
    running: list[Row]


def outline_of(content: Content) -> Outline:
    rows = rows_of(content)
    tables = tables_in(rows)
    inside = {
        row
        for table in tables
        for part in (table.heading, table.records, table.between, table.continuations)
        for row in part
    }
    outside = [row for row in rows if row not in inside]
    running = [row for row in outside if _states_values(row)]
    return Outline(rows, tables, outside, _cards(outside), running)


def _cards(rows: list[Row]) -> list[list[Row]]:
    by_label = defaultdict(list)
    for row in rows:
        if row.label:
            by_label[row.label].append(row)
    # A page's header repeats its labels too, but with the same values.
    cards = [
        labelled
        for labelled in by_label.values()
        if len(labelled) >= _FEWEST_CARDS and len({row.text for row in labelled}) > 1
    ]
    return cards if len(cards) > 1 else []


def _states_values(row: Row) -> bool:
    if row.form != "text" or row.cells[0].kind != "text":
        return False
    values = len(_AMOUNT_OR_DATE.findall(row.text))
    return values > 0 and len(_NUMERAL.findall(re.sub(DATE, "0", row.text))) > 1
