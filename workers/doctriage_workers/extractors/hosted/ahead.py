"""Parts asked before their turn, and so without the last rows of the part before them."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Any

from doctriage_shared.tasks.schema import Field, Group, Node, Table, cells_of, member_of, walk
from doctriage_shared.text import squash
from doctriage_workers.extractors.extractor import Call
from doctriage_workers.extractors.hosted.parts import Part

MOST_AT_ONCE = 8

# Records of two lines fill half of them. Headings and page numbers take some of the rest.
_LINES_WITH_A_ROW = 2 / 3
_LAST_LINES = 3


class Early:
    """Calls under way. Their threads, unlike a pool's, do not keep a stopped worker alive."""

    def __init__(self) -> None:
        self.calls: dict[Part, Future[Call]] = {}

    def start(self, part: Part, pay: Callable[[], Call]) -> None:
        future = self.calls[part] = Future()

        def run() -> None:
            try:
                future.set_result(pay())
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()

    def finish(self) -> None:
        """They are paid for, so they must be counted and kept, even where they are not used."""
        wait(self.calls.values())


def can_go_ahead(root: Node, first: Any, text: str) -> bool:
    """By the first part's answer: whether no record can run over a cut, as each is one line."""
    if any(isinstance(node, Field) and node.nested for node in walk(root)):
        return False
    tables = [rows for _, rows in _tables(root, first)]
    lines = sum(bool(line.strip()) for line in text.splitlines())
    return not tables or sum(map(len, tables)) >= _LINES_WITH_A_ROW * lines


def follows_on(root: Node, joined: Any, given: Any, before: str, text: str) -> bool:
    """Whether each table's first row shows that the model did not need the row before it.

    It leaves no field empty that every earlier row fills, and what it does not share with the last
    row is printed in its part, or in a heading just above the cut.
    """
    printed = squash("".join(before.rstrip().splitlines()[-_LAST_LINES:]) + text)
    for (table, rows), (_, new) in zip(_tables(root, joined), _tables(root, given), strict=True):
        if rows and new:
            pairs = zip(_values(table, rows[-1]), _values(table, new[0]), strict=True)
            for column, (last, first) in enumerate(pairs):
                if first != last and first not in printed:
                    return False
                if last and not first and all(_values(table, row)[column] for row in rows):
                    return False
    return True


def _tables(node: Node, data: Any) -> Iterator[tuple[Table, list[Any]]]:
    if isinstance(node, Table):
        yield node, data if isinstance(data, list) else []
    elif isinstance(node, Group):
        for key, member in node.members.items():
            yield from _tables(member, member_of(data, key))


def _values(table: Table, row: Any) -> list[str]:
    cells = cells_of(table.row, row)
    return ["" if cell.value is None else squash(str(cell.value)) for cell in cells]
