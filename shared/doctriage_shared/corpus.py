"""The corpus format: a folder with a task, documents, and gold or reviews."""

from collections.abc import Iterator, Set
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import read_jsonl, whole_characters, with_plain_keys
from doctriage_shared.sources import Source, find_sources
from doctriage_shared.tasks.load import load_task


class Labelled(NamedTuple):
    """A line of `gold.jsonl`, `reviews.jsonl` or a predictions file, its data as written."""

    id: str
    data: Any
    group: str | None = None
    reviewer: str | None = None


def read_labelled(path: Path) -> Iterator[Labelled]:
    for number, given in read_jsonl(path):
        row = with_plain_keys(given)
        if row.get("id") is None or "data" not in row:
            raise UsageError(f'{path} line {number} needs an "id" and "data"')
        group, reviewer = (
            whole_characters(str(row[key]).strip()) or None if row.get(key) is not None else None
            for key in ("group", "reviewer")
        )
        yield Labelled(str(row["id"]), row["data"], group, reviewer)


def ids_of(name: str) -> tuple[str, ...]:
    """The ids that gold or an answer may use for a document: with or without its extension."""
    stem, dot, suffix = name.rpartition(".")
    return (name, stem) if dot and stem and "/" not in suffix else (name,)


def _has_documents(path: Path) -> bool:
    """An empty batch beside a folder of files is no fault."""
    return path.is_dir() or (path.exists() and path.stat().st_size > 0)


class Corpus:
    def __init__(self, folder: Path) -> None:
        if not (folder / "task.json").is_file():
            raise UsageError(f"{folder} is not a corpus: it has no task.json")
        self.folder = folder
        self.task = load_task(folder / "task.json")

    @cached_property
    def documents(self) -> dict[str, Source]:
        """Each document by its id: the one that gold or reviews use, or else its name."""
        return self.documents_for(self.gold.keys() | self.reviews.keys())

    def documents_for(self, known: Set[str]) -> dict[str, Source]:
        """Each document by its id among `known`, or else by its name. No known id may lack one."""
        paths = [self.folder / "documents", self.folder / "documents.jsonl"]
        if not any(path.exists() for path in paths):
            raise UsageError(f"{self.folder} has neither documents/ nor documents.jsonl")
        documents: dict[str, Source] = {}
        for source in find_sources([path for path in paths if _has_documents(path)]):
            key = next((key for key in ids_of(source.name) if key in known), source.name)
            if key in documents:
                raise UsageError(f"{self.folder} has two documents with the id {key}")
            documents[key] = source
        if missing := sorted(known - documents.keys()):
            raise UsageError(f"{self.folder} has no document for the id {', '.join(missing[:5])}")
        return documents

    @cached_property
    def gold(self) -> dict[str, Labelled]:
        gold: dict[str, Labelled] = {}
        for row in self._rows("gold.jsonl"):
            if gold.setdefault(row.id, row) != row:
                raise UsageError(f"{self.folder / 'gold.jsonl'} has two answers for {row.id}")
        return gold

    @cached_property
    def reviews(self) -> dict[str, list[Labelled]]:
        reviews: dict[str, list[Labelled]] = {}
        for row in self._rows("reviews.jsonl"):
            reviews.setdefault(row.id, []).append(row)
        return reviews

    def _rows(self, name: str) -> Iterator[Labelled]:
        path = self.folder / name
        return read_labelled(path) if path.exists() else iter(())
