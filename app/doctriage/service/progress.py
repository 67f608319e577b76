"""How long work tells its caller how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]
"""Given a stage's name and size, a context that yields a function to advance it by."""


@contextmanager
def silent(stage: str, total: int | None) -> Iterator[Callable[[int], None]]:
    yield lambda count=1: None
