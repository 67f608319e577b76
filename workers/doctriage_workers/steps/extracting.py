"""The extract step: ask one extractor."""

import time
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import bindparam, select, update

from doctriage_shared.errors import Blocked, Unreadable
from doctriage_shared.records import Extraction, Reason, Rung
from doctriage_shared.store.dossiers import Dossier, load_names
from doctriage_shared.store.sql import insert_all
from doctriage_shared.store.steps import Lease, Next
from doctriage_shared.store.store import TaskRow, Transaction
from doctriage_shared.store.tables import contents, documents, extractions
from doctriage_workers.extractors.extraction import run_extractor
from doctriage_workers.extractors.extractor import Extractor, Job, Solved
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps.paying import Payer

_STANDING = update(extractions).where(
    extractions.c.document_id == bindparam("document"),
    extractions.c.extractor == bindparam("name"),
    extractions.c.stands,
)


class Extracted(NamedTuple):
    """An answer that is the `same` as the one that stands only confirms it.

    A document that had no decision has no answer to replace, so this one `is_first`.
    """

    document_id: int
    extraction: Extraction
    lease: Lease
    at: float
    same: bool = False
    is_first: bool = False


class Asker:
    """Asks extractors about the documents of one lease."""

    def __init__(self, runtime: Runtime, lease: Lease) -> None:
        self._runtime, self._lease = runtime, lease
        self._checked: dict[str, Extractor] = {}

    def extract(self, dossier: Dossier, step: Next) -> Extracted:
        """May raise Outage, Blocked, CallFailed, or Conflict if the lease is lost."""
        runtime, lease, key = self._runtime, self._lease, dossier.document.id
        extractor = self._extractor(step.extractor)
        published = runtime.published_of(lease.row)
        shown, payer = self._examples(step, extractor.rung), Payer(runtime, lease, key)
        job = Job(
            lease.task,
            dossier.content,
            () if extractor.rung.hosted else tuple(self._names.get(key, ())),
            tuple(shown.values()),
            published.lessons.get(extractor.rung.name),
            partial(_images, runtime, dossier),
            payer,
        )
        new = replace(
            run_extractor(extractor, job),
            model_version=published.version,
            examples=tuple(shown),
            tokens_in=payer.tokens_in,
            tokens_out=payer.tokens_out,
            cost=payer.cost,
        )
        old = dossier.extractions.get(new.extractor)
        same = old is not None and _substance(old) == _substance(new)
        return Extracted(
            key, new, lease, time.time(), same, is_first=not dossier.document.decisions
        )

    def no_answer(self, document_id: int, cause: str) -> Extracted:
        """An empty answer that states its problem, which sends the document on or to review."""
        name = self._lease.lane.extractor
        problem = Reason("failed", f"{name} gave no answer: {cause}")
        version = self._runtime.extractor(name).rung.version
        empty = Extraction(name, self._lease.task.empty(), (problem,), version)
        return Extracted(document_id, empty, self._lease, time.time())

    def _extractor(self, name: str) -> Extractor:
        if name not in self._checked:
            self._checked[name] = ready(self._runtime, self._lease.row, name)
        return self._checked[name]

    @cached_property
    def _names(self) -> dict[int, list[str]]:
        with self._runtime.store.read() as connection:
            return load_names(connection, self._lease.steps)

    def _examples(self, step: Next, rung: Rung) -> dict[str, Solved]:
        """The chosen gold that still exists, less any that was never given to this extractor."""
        if not step.examples:
            return {}
        row, task = self._lease.row, self._lease.task
        chosen = (
            select(documents.c.uid, documents.c.gold, documents.c.given_to, contents.c.content)
            .join(contents)
            .where(documents.c.uid.in_(step.examples), documents.c.id != step.document_id)
            .where(documents.c.task_id == row.id, documents.c.gold.is_not(None))
        )
        recipients = {each.recipient for each in row.ladder if each.name == rung.name}
        with self._runtime.store.read() as connection:
            found = {
                gold.uid: Solved(gold.content, task.typed(gold.gold, gold.content).data)
                for gold in connection.execute(chosen)
                if not rung.hosted or recipients & set(gold.given_to)
            }
        return {uid: found[uid] for uid in step.examples if uid in found}


def _substance(extraction: Extraction) -> tuple[object, ...]:
    return extraction.data, extraction.problems, extraction.confidence


def ready(runtime: Runtime, row: TaskRow, name: str) -> Extractor:
    """Raises Blocked or UsageError if this worker cannot use the extractor for the task."""
    extractor = runtime.extractor(name)
    extractor.check(runtime.store.task_of(row))
    _check_unchanged(extractor.rung, row.ladder)
    return extractor


def _check_unchanged(ours: Rung, ladder: Sequence[Rung]) -> None:
    for rung in (rung for rung in ladder if rung.name == ours.name):
        # A worker may choose the server where the user named none, but never undo their choice.
        if rung.server not in ("", ours.server):
            raise Blocked(
                f"documents were given to {rung.recipient}, but this worker would call another: "
                "set its base URL, or name it again with --extractor"
            )
        if rung.version != ours.version:
            raise Blocked(f"{ours.name} has changed: restart every worker")


def _images(runtime: Runtime, dossier: Dossier, pages: Sequence[int]) -> list[bytes]:
    try:
        return runtime.render(dossier.document.id, dossier.content, pages)
    except Unreadable:
        return []


def record(tx: Transaction, extracted: Sequence[Extracted]) -> None:
    confirmed, replaced, rows = [], [], []
    for key, extraction, lease, at, same, is_first in extracted:
        standing = {"document": key, "name": extraction.extractor}
        version = {"model_version": lease.row.model_version}
        if same:
            confirmed.append(standing | version)
            continue
        if not is_first:
            replaced.append(standing | {"stands": False})
        made = {"extractor": extraction.extractor, "extraction": extraction, "at": at}
        rows.append({"document_id": key, "spec_id": lease.row.spec_id} | made | version)
    for changes in filter(None, (confirmed, replaced)):
        tx.execute(_STANDING, changes)
    insert_all(tx.connection, extractions, rows)
