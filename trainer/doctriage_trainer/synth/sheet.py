"""A document as blocks, before it is set as text, Markdown or PDF."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias


class Look(NamedTuple):
    """The `gap` between columns in characters, whether tables are `ruled`, and the type size."""

    gap: int
    ruled: bool
    size: int


class Title(NamedTuple):
    text: str


class Lines(NamedTuple):
    lines: list[str]


class Cells(NamedTuple):
    """A row of a grid. The cell at index `wide` also covers the next, which is empty."""

    cells: list[str]
    wide: int | None = None


class Grid(NamedTuple):
    """`right` says which columns are set flush right. A Title in `rows` heads a group of rows."""

    heading: list[str] | None
    rows: list[Cells | Title]
    right: list[bool]


Block: TypeAlias = Title | Lines | Grid


class Slot(NamedTuple):
    left: float
    width: float


def column_slots(grid: Grid, measure: Callable[[str], float], gap: float) -> list[Slot]:
    """Where each column starts and how wide it is, so that every cell fits."""
    rows = [row for row in grid.rows if isinstance(row, Cells)]
    widths = [measure(text) for text in grid.heading or [""] * len(grid.right)]
    for row in rows:
        for index, text in enumerate(row.cells):
            if index != row.wide:
                widths[index] = max(widths[index], measure(text))
    for cells, wide in rows:
        if wide is not None:
            widths[wide + 1] = max(widths[wide + 1], measure(cells[wide]) - widths[wide] - gap)
    return [Slot(sum(widths[:index]) + gap * index, width) for index, width in enumerate(widths)]


def placed(
    row: Cells, grid: Grid, slots: list[Slot], measure: Callable[[str], float]
) -> list[tuple[float, str]]:
    """Each cell that has text, with its left edge."""
    return [
        (left + width - measure(text) if right and index != row.wide else left, text)
        for index, (text, (left, width), right) in enumerate(
            zip(row.cells, slots, grid.right, strict=True)
        )
        if text
    ]
