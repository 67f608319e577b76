"""Files that a command writes once its work is done."""

import os
from collections.abc import Callable
from pathlib import Path

from doctriage_shared.errors import UsageError


def check_output(path: Path) -> None:
    """Before the work, so that a slip in a path does not waste it."""
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise UsageError(f"cannot write {path}: name a file in a folder that you can write to")


def write_output(path: Path, write: Callable[[Path], object]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
