"""Rows of cells, written as `| a | b |`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, count, repeat, zip_longest
from typing import TypeAlias

from doctriage_shared.chunks import chunks
from doctriage_workers.readers.limits import check_length

Cell: TypeAlias = Sequence[str]
"""The lines of a cell, which may be those of a grid."""

# A bar within a cell becomes the full-width one, which compares equal and splits no column.
_BAR = "\uff5c"
_ESCAPES = str.maketrans("|\0", f"{_BAR} ")
_AT_ONCE = 200


def grid(rows: Iterable[Sequence[str]]) -> list[str]:
    """A line a row, without empty rows and columns. A title above the table stays plain text."""
    lines: list[str] = []
    length = 0
    for some in chunks(rows, _AT_ONCE):
        text = _tidied(some)
        length += len(text)
        check_length(length)
        lines += filter(None, map(str.rstrip, text.split("\0"), repeat("|")))
    first = next((at for at, line in enumerate(lines) if "|" in line.lstrip("|")), len(lines))
    titles = [line.lstrip("|").replace(_BAR, "|") for line in lines[:first]]
    return titles + _squared(lines[first:], length)


def _tidied(rows: Sequence[Sequence[str]]) -> str:
    """Cells between bare bars, and rows between zeros. Many rows are far quicker than each cell."""
    text = "\0".join(map("|".join, rows))
    if text.count("|") + text.count("\0") >= sum(len(row) or 1 for row in rows):
        text = "\0".join("|".join([cell.translate(_ESCAPES) for cell in row]) for row in rows)
    text = " ".join(text.split())
    return text.replace(" |", "|").replace("| ", "|").replace(" \0", "\0").replace("\0 ", "\0")


def _squared(lines: list[str], length: int) -> list[str]:
    """With the same columns in every row: those that any row fills."""
    bars = list(map(str.count, lines, repeat("|")))
    width = max(bars, default=0) + 1
    filled: set[int] = set()
    for line in lines:
        filled.update(compress(count(), line.split("|")))
        if len(filled) == width:
            break
    check_length(length + 3 * len(filled) * len(lines))
    if len(filled) < width:
        columns = sorted(filled)
        split = (dict(enumerate(line.split("|"))) for line in lines)
        lines = ["|".join([cells.get(at, "") for at in columns]) for cells in split]
    elif min(bars) + 1 < width:
        lines = [line + "|" * (width - 1 - own) for line, own in zip(lines, bars, strict=True)]
    return [f"| {line.replace('|', ' | ')} |" for line in lines]


def stacked_grid(rows: Iterable[Sequence[Cell]]) -> list[str]:
    """A grid whose cells hold several lines each, side by side as they would be printed.

    A row that holds a table only arranges the page, so its cells follow one another.
    """
    lines: list[str] = []
    plain: list[Sequence[str]] = []
    for row in rows:
        if not any(map(_is_row, chain.from_iterable(row))):
            plain += zip_longest(*row, fillvalue="")
        elif sum(map(bool, row)) > 1 and all(sum(map(_is_row, cell)) < 2 for cell in row):
            plain += zip_longest(*map(_unbarred, row), fillvalue="")
        else:
            lines += chain(grid(plain), *row)
            plain = []
    return lines + grid(plain)


def _is_row(line: str) -> bool:
    return line[:2] == "| "


def _unbarred(cell: Cell) -> Iterator[str]:
    """A table of one row within a cell only aligns that cell's words."""
    return (line.replace("|", " ") if _is_row(line) else line for line in cell)
