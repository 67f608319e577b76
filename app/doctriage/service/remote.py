"""Requests from another machine, which must never make this one read a path."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from msgspec.structs import replace

from doctriage_shared.errors import NotFound, UsageError
from doctriage_shared.jsonfiles import whole_characters
from doctriage_shared.sources import Source, sources_in_file
from doctriage_shared.store.store import Store
from doctriage_shared.tasks.load import built_in_names

MAX_DOCUMENTS = 100_000
MAX_NAME_LENGTH = 4096

_FILELESS_EXTRACTORS = ("layout", "none", "openai", "gemini")


class TooLarge(UsageError):
    """A request is past a limit on its size."""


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
    return within_limits(source for name, file in files for source in _sources(name, file))


def within_limits(sources: Iterable[Source]) -> list[Source]:
    taken = list(islice(sources, MAX_DOCUMENTS + 1))
    if len(taken) > MAX_DOCUMENTS:
        raise _too_many()
    for name in (source.name for source in taken if len(source.name) > MAX_NAME_LENGTH):
        raise UsageError(f"{name[:40]}… is a name of over {MAX_NAME_LENGTH:,} characters")
    return taken


def _too_many() -> TooLarge:
    return TooLarge(f"a request holds up to {MAX_DOCUMENTS:,} documents: send them in parts")


def _sources(name: str, file: IO[bytes]) -> Iterator[Source]:
    data = file.read()
    if not name.lower().endswith((".jsonl", ".ndjson")):
        yield Source.of_file(name, data)
        return
    # A batch's bad lines all come at its end, which is too late to count them.
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_DOCUMENTS:
        raise _too_many()
    with TemporaryDirectory() as folder:
        path = Path(folder, "batch.jsonl")
        path.write_bytes(data)
        del data
        for source in sources_in_file(path, name):
            problem = source.problem and whole_characters(source.problem.replace(str(path), name))
            yield replace(source, problem=problem)
