"""The corpus format: the task, the documents, their gold and every review."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import msgspec
from sqlalchemy import Connection, exists, select

from doctriage.service.results import Result
from doctriage_shared.errors import UsageError
from doctriage_shared.records import Data
from doctriage_shared.sources import AIMED_TEXT, TEXT
from doctriage_shared.store.dossiers import load_names, load_originals
from doctriage_shared.store.sql import DOCUMENT_IDS, AnyRow
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import contents, documents, reviews
from doctriage_shared.tasks.task import Task
from doctriage_workers.review.importing import ADJUDICATIONS, EARLIER

_AT_ONCE = 25
_LONGEST_PART = 200
_FILE_OF_KIND = {"submitted": "reviews.jsonl", "adjudicated": ADJUDICATIONS}

_REVIEWED = (
    select(*documents.c["id", "uid", "format", "state", "round"])
    .add_columns(*documents.c["gold", "gold_spec_id", "fold_group"])
    .where(documents.c.state != "failed")
    .where(exists().where(reviews.c.document_id == documents.c.id, reviews.c.data.is_not(None)))
    .order_by(documents.c.id)
)
_REVIEWS = (
    select(*reviews.c["document_id", "round", "reviewer", "kind", "data", "spec_id"])
    .where(reviews.c.document_id.in_(DOCUMENT_IDS))
    .order_by(reviews.c.id)
)
_CONTENTS = select(contents.c.document_id, contents.c.content).where(
    contents.c.document_id.in_(DOCUMENT_IDS)
)


class _Reviewed(NamedTuple):
    """A document with what people have said of it, in the shape of the `task` that it answers."""

    document: AnyRow
    names: list[str]
    original: bytes
    task: Task
    gold: Data | None
    reviews: list[tuple[AnyRow, Data]]


def write_corpus(store: Store, row: TaskRow, results: Iterator[Result], path: Path) -> None:
    """Every document that a person has reviewed. What was only accepted is no gold."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError(f"{path} is not empty: name a new folder for the corpus")
    task = store.task_of(row)
    with store.snapshot() as connection, ExitStack() as files:
        writers = {task.version: _Writer(path, files, task)}
        chosen = _REVIEWED.filter_by(task_id=row.id).execution_options(yield_per=_AT_ONCE)
        for batch in connection.execute(chosen).partitions():
            for each in _load(store, connection, row, list(batch)):
                # Beside whole gold, its missing fields would be scored as empty ones.
                if (version := each.task.version) not in writers:
                    writers[version] = _Writer(path / EARLIER / version, files, each.task)
                writers[version].add(each)


def _load(
    store: Store, connection: Connection, row: TaskRow, batch: list[AnyRow]
) -> Iterator[_Reviewed]:
    ids = [document.id for document in batch]
    names, originals = load_names(connection, ids), load_originals(connection, ids)
    given = defaultdict(list)
    for review in connection.execute(_REVIEWS, {"documents": ids}):
        given[review.document_id].append(review)
    dated = [key for key in ids if any(review.spec_id != row.spec_id for review in given[key])]
    dated += [document.id for document in batch if document.gold_spec_id not in (None, row.spec_id)]
    texts = dict(connection.execute(_CONTENTS, {"documents": dated}).all()) if dated else {}
    for document in batch:
        key, task, is_done = document.id, store.task_of(row), document.state == "reviewed"
        if is_done and not task.answered_by(old := store.task(connection, document.gold_spec_id)):
            task = old
        # Earlier reviews of a document that was reopened would be merged back into its old gold.
        kept = [
            review
            for review in given[key]
            if review.kind in _FILE_OF_KIND and (is_done or review.round == document.round)
        ]
        answers: list[Any] = [document.gold if is_done else None, *(review.data for review in kept)]
        if key in texts:
            answers = [data and task.typed(data, texts[key]).data for data in answers]
        said = list(zip(kept, answers[1:], strict=True))
        yield _Reviewed(document, names[key], originals[key][0], task, answers[0], said)


class _Writer:
    def __init__(self, folder: Path, files: ExitStack, task: Task) -> None:
        self._folder, self._closing = folder, files
        self._taken: set[str] = set()
        self._files: dict[str, IO[bytes]] = {}
        (folder / "documents").mkdir(parents=True, exist_ok=True)
        spec = msgspec.json.format(msgspec.json.encode(task.spec))
        (folder / "task.json").write_bytes(spec + b"\n")
        for name in ("gold.jsonl", "reviews.jsonl"):
            self._file(name)

    def add(self, each: _Reviewed) -> None:
        document = each.document
        ids = [self._document(document, *name, each.original) for name in enumerate(each.names)]
        group = {"group": document.fold_group} if document.fold_group else {}
        for key in () if each.gold is None else ids:
            self._line("gold.jsonl", {"id": key, "data": each.gold} | group)
        for review, data in each.reviews:
            line = {"id": ids[0], "reviewer": review.reviewer, "data": data}
            self._line(_FILE_OF_KIND[review.kind], line)

    def _document(self, document: AnyRow, number: int, name: str, data: bytes) -> str:
        """Under its name, unless that is taken or is no safe path."""
        is_text = document.format in (TEXT, AIMED_TEXT)
        if name.casefold() in self._taken or not (is_text or self._is_free(name, document.format)):
            suffix = document.format if document.format[1:].isalnum() and not is_text else ""
            name = f"{document.uid}-{number}{suffix[:10]}"
        self._taken.add(name.casefold())
        if is_text:
            text = {"text": data.decode()} if document.format == TEXT else msgspec.json.decode(data)
            self._line("documents.jsonl", {"id": name} | text)
        else:
            file = self._folder / "documents" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        return name

    def _is_free(self, name: str, format: str) -> bool:
        parts = name.split("/")
        plain = all(
            part.isprintable() and 0 < len(part.encode()) <= _LONGEST_PART and part[0] not in ".~"
            for part in parts
        )
        if not plain or set(name) & set("\\:") or PurePosixPath(name).suffix.lower() != format:
            return False
        file = self._folder.joinpath("documents", *parts)
        return not os.path.lexists(file) and not any(up.is_file() for up in file.parents)

    def _file(self, name: str) -> IO[bytes]:
        """Opened when first needed, so that a corpus has only the files that it uses."""
        if name not in self._files:
            self._files[name] = self._closing.enter_context((self._folder / name).open("wb"))
        return self._files[name]

    def _line(self, name: str, value: Any) -> None:
        self._file(name).write(msgspec.json.encode(value) + b"\n")
