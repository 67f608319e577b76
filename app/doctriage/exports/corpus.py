"""The corpus format: the task, the documents, their gold and every review."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
import structlog
from sqlalchemy import Connection, exists, select

from doctriage.service.results import Result
from doctriage_shared.chunks import chunks
from doctriage_shared.errors import UsageError
from doctriage_shared.sources import AIMED_TEXT, TEXT
from doctriage_shared.store.dossiers import load_names, load_originals
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import contents, documents, reviews

log = structlog.get_logger()

_AT_ONCE = 20
_LONGEST_PART = 200


def write_corpus(store: Store, row: TaskRow, results: Iterator[Result], path: Path) -> None:
    """Every document that a person has reviewed. What was only accepted is no gold."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError(f"{path} is not empty: name a new folder for the corpus")
    path.mkdir(parents=True, exist_ok=True)
    reviewed = exists().where(reviews.c.document_id == documents.c.id, reviews.c.data.is_not(None))
    chosen = select(documents).where(documents.c.task_id == row.id, documents.c.state != "failed")
    with store.snapshot() as connection, ExitStack() as files:
        spec = msgspec.json.encode(store.task(connection, row.spec_id).spec)
        (path / "task.json").write_bytes(msgspec.json.format(spec) + b"\n")
        writer = _Writer(path, files, store, row)
        found = connection.execute(chosen.where(reviewed).order_by(documents.c.id)).all()
        task = store.task(connection, row.spec_id)
        whole = [
            d
            for d in found
            if task.answered_by(store.task(connection, d.gold_spec_id or row.spec_id))
        ]
        if len(whole) < len(found):
            log.warning(
                "gold that lacks newer fields is left out", documents=len(found) - len(whole)
            )
        for batch in chunks(whole, _AT_ONCE):
            ids = [document.id for document in batch]
            names, originals = load_names(connection, ids), load_originals(connection, ids)
            for document in batch:
                writer.add(connection, document, names[document.id], originals[document.id][0])


class _Writer:
    def __init__(self, folder: Path, files: ExitStack, store: Store, row: TaskRow) -> None:
        self._store, self._row = store, row
        self._folder = folder
        self._taken: set[str] = set()
        self._files = {
            name: files.enter_context((folder / f"{name}.jsonl").open("wb"))
            for name in ("documents", "gold", "reviews")
        }

    def add(self, connection: Connection, document: AnyRow, names: list[str], data: bytes) -> None:
        ids = [self._document(document, name, number, data) for number, name in enumerate(names)]
        group = {"group": document.fold_group} if document.fold_group else {}
        for key in ids if document.state == "reviewed" else ():
            gold = self._typed(connection, document, document.gold, document.gold_spec_id)
            self._line("gold", {"id": key, "data": gold} | group)
        given = select(reviews).where(
            reviews.c.document_id == document.id, reviews.c.kind.in_(["submitted", "adjudicated"])
        )
        if document.state != "reviewed":
            # Reviews of a document that was reopened would be merged back into its old gold.
            given = given.where(reviews.c.round == document.round)
        for review in connection.execute(given.order_by(reviews.c.id)).all():
            answer = self._typed(connection, document, review.data, review.spec_id)
            self._line("reviews", {"id": ids[0], "reviewer": review.reviewer, "data": answer})

    def _typed(self, connection: Connection, document: AnyRow, data: Any, spec_id: int) -> Any:
        """In the task's present shape."""
        if spec_id == self._row.spec_id:
            return data
        read = select(contents.c.content).filter_by(document_id=document.id)
        task = self._store.task(connection, self._row.spec_id)
        return task.typed(data, connection.execute(read).scalar()).data

    def _document(self, document: AnyRow, name: str, number: int, data: bytes) -> str:
        """Under its name, unless that is taken or is no safe path."""
        is_text = document.format in (TEXT, AIMED_TEXT)
        if name.casefold() in self._taken or not (is_text or self._is_free(name, document.format)):
            suffix = document.format if document.format[1:].isalnum() and not is_text else ""
            name = f"{document.uid}-{number}{suffix[:10]}"
        self._taken.add(name.casefold())
        if document.format == AIMED_TEXT:
            self._line("documents", {"id": name} | msgspec.json.decode(data))
        elif is_text:
            self._line("documents", {"id": name, "text": data.decode()})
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

    def _line(self, name: str, value: Any) -> None:
        self._files[name].write(msgspec.json.encode(value) + b"\n")
