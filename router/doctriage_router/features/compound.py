"""The feature of what single cells hold."""

import re
from collections.abc import Iterator

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import VALUES, Row, kind_of, value_of
from doctriage_shared.records import Feature

_SHARE = 0.3
_LONGEST_CELL = 300

_JOINT = re.compile(r" [/@xX×·•+–—à-] |[;,] | ?[()\[\]] ?")
_LIST = re.compile(r"; | / | · |\d;\d")
_CODE_AND_NAME = re.compile(r"(?:[A-Z]{1,4}-?\d{2,}|\d{5,})[\w-]* [^\W\d_]{3}")
_FACTORS = re.compile(r"\d(?: ?[^\W\d_]{1,4})? [xX×@] \d|@ ?\d+[.,]\d")
_TIMES = re.compile(r"[xX×@]")


def compound(outline: Outline) -> Feature:
    """Columns, or lines of cards, in which many cells join several values; and lone such fields."""
    found = {row for row in outline.rows if len(row.cells) > 1 and _multiplies(row.text)}
    found.update(row for row in outline.outside if row.label and _has_joined_field(row))
    for texts in _columns(outline):
        rows = [row for row, text in texts if _joins_values(text)]
        if len(rows) >= _SHARE * len(texts):
            found.update(rows)
    return graded(len(found), 2, found)


def _multiplies(text: str) -> bool:
    return bool(_TIMES.search(text) and _FACTORS.search(text))


def _columns(outline: Outline) -> Iterator[list[tuple[Row, str]]]:
    for table in outline.tables:
        for column in table.columns:
            if column.kind in ("text", "code", "product"):
                pairs = zip(table.records, column.cells, strict=True)
                yield [(row, cell.text if cell else "") for row, cell in pairs]
    for labelled in outline.cards:
        yield [(row, value_of(row)) for row in labelled]


def _has_joined_field(row: Row) -> bool:
    if " / " not in row.text:
        return False
    fields = (cell.text.rpartition(": ")[2] for cell in row.cells if " / " in cell.text)
    return any(
        " / " in field and all(kind_of(part) in VALUES for part in field.split(" / "))
        for field in fields
    )


def _joins_values(text: str) -> bool:
    if _LIST.search(text) or _CODE_AND_NAME.match(text) or kind_of(text) == "product":
        return True
    parts = [part for part in _JOINT.split(text[:_LONGEST_CELL]) if part]
    return len(parts) > 1 and any(kind_of(part) in VALUES for part in parts)
