"""Data goes to stdout; progress and messages go to stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from doctriage_shared.meter import Advance

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != 10}


def print_json(value: Any) -> None:
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def show(text: str) -> None:
    """A document's text must not reach the terminal as control codes."""
    print(text.translate(_CONTROLS), flush=True)


def tell(text: str) -> None:
    sys.stdout.flush()
    print(text.translate(_CONTROLS), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Advance]:
    """A bar on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda n=1: None
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeElapsedColumn(),
        rich.TimeRemainingColumn(),
    )
    with rich.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        stage = bar.add_task(description, total=total)
        yield lambda n=1: bar.advance(stage, n)
