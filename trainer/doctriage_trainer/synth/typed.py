"""Blocks set as plain text or as Markdown."""

from collections.abc import Iterator

from doctriage_trainer.synth.sheet import (
    Block,
    Cells,
    Grid,
    Lines,
    Look,
    Title,
    column_slots,
    placed,
)


def as_text(blocks: list[Block], look: Look) -> bytes:
    def lines(block: Block) -> list[str]:
        if isinstance(block, Grid):
            return list(_spaced(block, look))
        return block.lines if isinstance(block, Lines) else [block.text]

    return _joined([lines(block) for block in blocks])


def as_markdown(blocks: list[Block], _: Look) -> bytes:
    def lines(block: Block) -> list[str]:
        if isinstance(block, Grid):
            return list(_barred(block))
        return block.lines if isinstance(block, Lines) else [f"# {block.text}"]

    return _joined([lines(block) for block in blocks])


def _joined(paragraphs: list[list[str]]) -> bytes:
    return ("\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n").encode()


def _spaced(grid: Grid, look: Look) -> Iterator[str]:
    slots = column_slots(grid, len, look.gap)

    def typed(row: Cells) -> str:
        line = ""
        for left, text in placed(row, grid, slots, len):
            line = line.ljust(int(left)) + text
        return line

    rule = ["-" * int(sum(slots[-1]))] if look.ruled else []
    if grid.heading:
        yield typed(Cells(grid.heading))
    yield from rule
    for row in grid.rows:
        yield row.text if isinstance(row, Title) else typed(row)
    yield from rule


def _barred(grid: Grid) -> Iterator[str]:
    def barred(row: Cells) -> str:
        covered = None if row.wide is None else row.wide + 1
        cells = ("" if index == covered else f" {text} " for index, text in enumerate(row.cells))
        return f"|{'|'.join(cells)}|"

    empty = [""] * len(grid.right)
    yield barred(Cells(grid.heading or empty))
    yield barred(Cells(["---:" if right else "---" for right in grid.right]))
    for row in grid.rows:
        yield barred(Cells([f"**{row.text}**", *empty[1:]]) if isinstance(row, Title) else row)
