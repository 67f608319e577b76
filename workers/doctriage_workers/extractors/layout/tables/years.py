"""Columns that are headed by years, given the names that schemas have for them."""

from dataclasses import replace

from doctriage_workers.extractors.layout.periods import years_back
from doctriage_workers.extractors.layout.tables.cells import Cell, Row
from doctriage_workers.extractors.layout.tables.wanted import SURE, Wanted


def name_years(rows: list[Row], wanted: Wanted) -> list[Row]:
    """The rows, with words in the place of the years in any heading."""
    named = list(rows)
    for at, row in enumerate(rows):
        if len(row.cells) < 2 or row.cells[-1].shape == "text":
            continue
        back = years_back([cell.text for cell in row.cells])
        if not back or any(cell.shape != "text" for cell in row.cells[: min(back)]):
            continue
        names = {0: max("Amount", "Current year", key=wanted.best), 1: "Prior year"}
        if all(wanted.best(row.cells[place].text) < SURE for place in back):
            cells = [
                cell._replace(text=names.get(back[place], "Earlier"), shape="text")
                if place in back
                else cell
                for place, cell in enumerate(row.cells)
            ]
            cells = _with_first(cells, rows[at + 1 : at + 6])
            named[at] = replace(row, cells=cells, is_reworded=True)
    return named


def _with_first(cells: list[Cell], below: list[Row]) -> list[Cell]:
    """Accounts mostly leave the column of their lines' names without a heading."""
    for row in below:
        first = row.cells[0]
        if len(row.cells) > 1 and first.shape == "text" and first.right < cells[0].left:
            return [first._replace(text="Description", start=cells[0].start), *cells]
    return cells
