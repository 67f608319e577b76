"""CSV and TSV, with any of the usual separators."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from functools import partial

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.grid import grid
from doctriage_workers.readers.limits import MAX_CHARACTERS
from doctriage_workers.readers.text import decode

# A tie goes to the earlier one, since values hold commas more often than tabs.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
# Under a heading without a comma, "1,5" is one number.
_ONE_COLUMN = re.compile(r"[^\n,;|]*(?:\n++-?[\d. ]++(?:,\d++)?)++\n*")
# How exports keep a spreadsheet from dropping leading zeros.
_AS_TEXT = re.compile(r'\A="([^"]*)"\Z')
_SAMPLE = 65_536

csv.field_size_limit(MAX_CHARACTERS)


def read(data: bytes) -> Content:
    text = decode(data)
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text[:_SAMPLE])
    rows = _rows(text, separator)
    if '="' in text:
        rows = [[_AS_TEXT.sub(r"\1", cell) for cell in row] for row in rows]
    return Content("\n".join(grid(rows)))


def _separator(sample: str) -> str:
    """A tab, too, for a file of one column."""
    counts = {each: _even_rows(sample, each) if each in sample else 0 for each in _SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] and not _ONE_COLUMN.fullmatch(sample) else "\t"


def _even_rows(sample: str, separator: str) -> int:
    """How many rows this separator splits into the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(text: str, separator: str) -> list[list[str]]:
    split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        return list(split(io.StringIO(text), strict=True))
    # A stray quotation mark does no harm, unless it swallows the rows that follow.
    rows = list(split(io.StringIO(text + "\n")))
    for number, row in enumerate(rows, 1):
        if any("\n" in cell for cell in row):
            raise Unreadable(f"row {number} opens a quotation mark that is never closed")
    return rows
