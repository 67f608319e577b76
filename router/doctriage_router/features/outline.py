"""What every feature starts from: a document's tables, its cards and its remaining rows."""

import re
from collections import defaultdict
from typing import NamedTuple

from doctriage_router.features.rows import DATE, Row, rows_of
from doctriage_router.features.tables import Table, tables_in
from doctriage_router.features.vocabulary import WORD
from doctriage_shared.content import Content

_VALUE = re.compile(
    r"(?<![\w.,])(?=\d)(?:(?P<hours>\d\d?[.:]\d\d ?[-–] ?\d\d?[.:]\d\d(?![\d.,]))"
    rf"|(?P<date>{DATE}|\d\d?:\d\d)|(?P<amount>[\d.,]{{1,15}}[.,]\d\d?(?![.,]?\d))|(?P<number>\d[\d/-]*))"
)
_DIGIT = re.compile(r"\d")
_SAMPLE = 200
_FEWEST_CARDS = 3
_FEWEST_CARD_LINES = 8


class Outline(NamedTuple):
    """`outside` are the rows of no table. `cards` has the rows of each label that records repeat.

    `running` are lines of text that each state a record, and `running_heading` names their values.
    """

    rows: list[Row]
    tables: list[Table]
    outside: list[Row]
    cards: list[list[Row]]
    running: list[Row]
    running_heading: list[Row]

    @property
    def headings(self) -> list[Row]:
        return [row for table in self.tables for row in table.heading] + self.running_heading


def outline_of(content: Content) -> Outline:
    rows = rows_of(content)
    tables = tables_in(rows)
    inside = {row for table in tables for row in table.rows}
    outside = [row for row in rows if row not in inside]
    running = _running(outside)
    above = outside[: outside.index(running[0])][-1:] if running else []
    heading = [row for row in above if _lists_names(row)]
    return Outline(rows, tables, outside, _cards(outside), running, heading)


def _lists_names(row: Row) -> bool:
    """Whether a line is a string of capitalised names, and no sentence."""
    words = [word for word in WORD.findall(row.text) if len(word) > 3 or not word.islower()]
    named = 2 * sum(word[0].isupper() for word in words) >= len(words)
    sentence = row.text.endswith(".") and row.text.count(".") == 1 and row.text.count(" ") > 4
    return (
        len(words) > 2
        and named
        and not sentence
        and row.form == "text"
        and not _DIGIT.search(row.text)
    )


def sample(rows: list[Row]) -> list[Row]:
    """The ends and an even spread: enough to tell how a document is worded, however long."""
    if len(rows) <= _SAMPLE:
        return rows
    end = _SAMPLE // 8
    return rows[:end] + rows[end : -end : len(rows) // _SAMPLE + 1] + rows[-end:]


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
    # Two labels that come three times are the parties' tax numbers or the like.
    return cards if len(cards) > 1 and sum(map(len, cards)) > _FEWEST_CARD_LINES else []


def _running(rows: list[Row]) -> list[Row]:
    """Lines of text that state the same kinds of value as other lines do."""
    by_kinds = defaultdict(list)
    for row in rows:
        if row.form == "text" and row.cells[0].kind == "text" and _DIGIT.search(row.text):
            kinds = [found.lastgroup for found in _VALUE.finditer(row.text)]
            if len(kinds) > (
                0 if row.text[0] in "-•" else 1 if {"amount", "date", "hours"} & {*kinds} else 2
            ):
                by_kinds["amount" in kinds, "date" in kinds or "hours" in kinds].append(row)
    running = [
        row
        for (priced, _), alike in by_kinds.items()
        if len({row.text for row in alike}) >= (2 if priced else 5)
        for row in alike
    ]
    return sorted(running, key=lambda row: row.number)
