"""Rows of cells, written as `| a | b |`."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from doctriage_workers.readers.limits import check_length

# A bar within a cell becomes the full-width one, which compares equal and splits no column.
_BAR = "\uff5c"


def grid(rows: Iterable[Sequence[str]]) -> list[str]:
    """A line a row, without empty rows and columns. A title above the table stays plain text."""
    filled = []
    length = 0
    for row in rows:
        cells = {at: text for at, cell in enumerate(row) if cell and (text := _one_line(cell))}
        if cells:
            filled.append(cells)
            length += sum(map(len, cells.values()))
            check_length(length)
    titles = next((at for at, cells in enumerate(filled) if len(cells) > 1), len(filled))
    columns = sorted(set().union(*filled[titles:]))
    check_length(length + 3 * len(columns) * (len(filled) - titles))
    return [text for cells in filled[:titles] for text in cells.values()] + [
        "| " + " | ".join([cells.get(at, "").replace("|", _BAR) for at in columns]) + " |"
        for cells in filled[titles:]
    ]


def stacked_grid(rows: Iterable[Sequence[Sequence[str]]]) -> list[str]:
    """A grid whose cells hold several lines each, side by side as they would be printed."""
    return grid(line for row in rows for line in zip_longest(*row, fillvalue=""))


def _one_line(cell: str) -> str:
    return " ".join(cell.split())
