"""CSV and TSV, with any of the usual separators."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.grid import grid
from doctriage_workers.readers.limits import MAX_CHARACTERS
from doctriage_workers.readers.text import decode

# A tie goes to the earlier one, since values hold commas more often than tabs.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=([^"\n])"?\n', re.IGNORECASE)
_SAMPLE = 65_536

csv.field_size_limit(MAX_CHARACTERS)


def read(data: bytes) -> Content:
    text = decode(data)
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _even_rows(text[:_SAMPLE], separator))
        if not _even_rows(text[:_SAMPLE], separator):
            separator = "\t"
    return Content("\n".join(grid(_rows(text, separator))))


def _even_rows(sample: str, separator: str) -> int:
    """How many rows this separator splits into the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(text: str, separator: str) -> list[list[str]]:
    # An open quote swallows every later row without complaint, and so it swallows this one.
    lines = io.StringIO(text + "\n\nend")
    *rows, last = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    if last != ["end"]:
        raise Unreadable(f"row {len(rows) + 1} opens a quotation mark that is never closed")
    return rows
