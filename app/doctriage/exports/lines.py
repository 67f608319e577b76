"""JSON Lines: a result to a line."""

from collections.abc import Iterator
from pathlib import Path

from doctriage.service.results import Result
from doctriage_shared.jsonfiles import write_jsonl
from doctriage_shared.store.store import Store, TaskRow


def write_lines(store: Store, row: TaskRow, results: Iterator[Result], path: Path) -> None:
    write_jsonl(path, results)
