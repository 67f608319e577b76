"""Requests from another machine, which must never make this one read a path."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO

from msgspec.structs import replace

from doctriage_shared.errors import NotFound, UsageError
from doctriage_shared.sources import Source, sources_in_file
from doctriage_shared.store.store import Store
from doctriage_shared.tasks.load import built_in_names

_FILELESS_EXTRACTORS = ("layout", "none", "openai", "gemini")


def task_names(store: Store) -> list[str]:
    """The stored tasks, and then the built-in ones that are not stored yet."""
    return list(dict.fromkeys([*(row.name for row in store.rows()), *built_in_names()]))


def known_task(store: Store, name: str | None) -> str:
    """A name that is sure to mean a stored or a built-in task, and never a file."""
    known = task_names(store)
    if name is None and len(store.rows()) != 1:
        raise UsageError(f"name a task with ?task=: one of {', '.join(known)}")
    if name is not None and name not in known:
        raise NotFound(f"there is no task named {name}: use one of {', '.join(known)}")
    return name or known[0]


def check_extractors(names: Sequence[str]) -> None:
    for name in names:
        if name.partition(":")[0] not in _FILELESS_EXTRACTORS:
            raise UsageError(
                f"{name} cannot be chosen over HTTP: use layout, openai:MODEL or gemini:MODEL"
            )


def uploaded(files: Iterable[tuple[str, IO[bytes]]]) -> list[Source]:
    """The documents in named files, where a JSONL file is a batch. A name is only a label."""
    return [source for name, file in files for source in _sources(name, file)]


def _sources(name: str, file: IO[bytes]) -> Iterator[Source]:
    if not name.lower().endswith((".jsonl", ".ndjson")):
        yield Source.of_file(name, file.read())
        return
    with TemporaryDirectory() as folder:
        path = Path(folder, "batch.jsonl")
        with path.open("wb") as copy:
            copyfileobj(file, copy)
        for source in sources_in_file(path, name):
            problem = source.problem and source.problem.replace(str(path), "the file")
            yield replace(source, problem=problem)
