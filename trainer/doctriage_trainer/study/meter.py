"""How long work reports its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TypeAlias

_Advance: TypeAlias = Callable[[], object]
Meter: TypeAlias = Callable[[str, int], AbstractContextManager[_Advance]]
"""Opened with a description and a number of steps. What it yields is called after each step."""


def no_meter(description: str, total: int) -> AbstractContextManager[_Advance]:
    return nullcontext(lambda: None)
