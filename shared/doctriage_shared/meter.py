"""How long work reports its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol, TypeAlias


class Advance(Protocol):
    def __call__(self, steps: int = 1, /) -> object: ...


Meter: TypeAlias = Callable[[str, int | None], AbstractContextManager[Advance]]
"""Opened with a description and a number of steps, if known. It yields what to advance."""


def _ignore(steps: int = 1, /) -> None:
    return None


def no_meter(description: str, total: int | None) -> AbstractContextManager[Advance]:
    return nullcontext(_ignore)
