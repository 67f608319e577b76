"""The feature of what single cells hold."""

import re

from doctriage_router.features.grades import graded
from doctriage_router.features.outline import Outline
from doctriage_router.features.rows import VALUES, Row, kind_of
from doctriage_shared.records import Feature

_SHARE = 0.3
_LONGEST_CELL = 300

_JOINT = re.compile(r" [/@x×·•+–—à-] |[;,] | ?[()\[\]] ?|(?<=\d)[x×@](?=\d)")
_LIST = re.compile(r"; | / | · ")


def compound(outline: Outline) -> Feature:
    """Columns, or lines of cards, in which many cells join several values."""
    found: list[Row] = []
    for table in outline.tables:
        for column in table.columns:
            if column.kind in ("text", "code", "product"):
                pairs = zip(table.records, column.cells, strict=True)
                rows = [row for row, cell in pairs if cell and _joins_values(cell.text)]
                found += rows if len(rows) >= _SHARE * len(table.records) else ()
    for labelled in outline.cards:
        rows = [row for row in labelled if _joins_values(row.text.split("  ")[0].split(":", 1)[-1])]
        found += rows if len(rows) >= _SHARE * len(labelled) else ()
    return graded(len(found), 2, found)


def _joins_values(text: str) -> bool:
    if kind_of(text) == "product":
        return True
    parts = [part for part in _JOINT.split(text[:_LONGEST_CELL].strip()) if part]
    if len(parts) < 2:
        return False
    return bool(_LIST.search(text)) or any(kind_of(part) in VALUES for part in parts)
