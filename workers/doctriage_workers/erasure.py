"""Erasing documents, with all that came of them."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import delete, exists, select, update

from doctriage_shared.chunks import chunks
from doctriage_shared.logs import log
from doctriage_shared.store.configure import withdraw_model
from doctriage_shared.store.senders import Standings
from doctriage_shared.store.sql import AnyRow, insert_if_absent, may_give_reason
from doctriage_shared.store.store import Store, Transaction
from doctriage_shared.store.tables import decisions, documents, jobs, steps
from doctriage_workers.runtime import Runtime

REWRITTEN_AT_ONCE, REWRITTEN_LATER = 16 * 2**20, 2**30
"""The largest files that an erasure rewrites itself, and that a worker does after it."""
REWRITE_SECONDS = 3600

_AT_ONCE = 500
_SCRUB_WANTED, _REWRITE_WANTED = "scrub wanted", "rewrite wanted"
# The reasons that quote another document, and what they say once it is gone.
_QUOTING = {
    "repeat": "the same key as a document that has been erased",
    "changed": "a guarded value differs from one in a document that has been erased",
    "recalled": "a value was put right from a document that has been erased",
}


def erase(store: Store, task_id: int, document_ids: Collection[int]) -> None:
    """A model that may have learned from one of them is withdrawn."""
    chosen = select(*documents.c["id", "name", "sender", "unique_key", "held", "gold"])
    for chunk in chunks(document_ids, _AT_ONCE):
        with store.change(task_id) as tx:
            erased = tx.execute(chosen.where(documents.c.id.in_(chunk))).all()
            standings = Standings(tx, {document.sender for document in erased})
            for document in erased:
                standings.tally(document.sender).forget(document.id)
            standings.save()
            tx.execute(delete(documents).where(documents.c.id.in_(chunk)))
            _unquote(tx, erased)
            if any(document.held for document in erased):
                withdraw_model(tx)
    if not store.rewrite(REWRITTEN_AT_ONCE):
        _want(store, _REWRITE_WANTED, time.time() + REWRITE_SECONDS)
    _scrub(store)


def _want(store: Store, job: str, due_at: float) -> None:
    with store.write() as connection:
        insert_if_absent(connection, jobs, name=job, due_at=due_at)


def _scrub(store: Store) -> None:
    if not store.scrub():
        _want(store, _SCRUB_WANTED, 0.0)
        log.warning("the erased bytes stay in SQLite's log until its present readers have finished")


def _unquote(tx: Transaction, erased: Sequence[AnyRow]) -> None:
    """Reword the reasons, given for other documents, that name these or quote their gold."""
    quoted = {document.name for document in erased if document.unique_key}
    for document in (document for document in erased if document.gold):
        quoted |= {str(cell.value) for cell in tx.task.cells(document.gold) if cell.value}
    related = select(documents.c.id).where(
        documents.c.task_id == tx.row.id,
        documents.c.unique_key.in_({d.unique_key for d in erased} - {None})
        | documents.c.sender.in_({d.sender for d in erased if d.gold} - {None}),
    )
    quoting = select(decisions).where(
        decisions.c.document_id.in_(related),
        may_give_reason(decisions.c.decision, *_QUOTING),
    )
    for row in tx.execute(quoting).all() if quoted else ():
        for reason in row.decision["reasons"]:
            if reason["code"] in _QUOTING and any(text in reason["text"] for text in quoted):
                reason["text"] = _QUOTING[reason["code"]]
        this = update(decisions).filter_by(document_id=row.document_id, number=row.number)
        tx.execute(this.values(decision=row.decision))


def finish_scrubbing(runtime: Runtime) -> None:
    """What an erasure could not do at once. A rewrite stops all writes, so it waits for a lull."""
    store = runtime.store
    with store.read() as connection:
        wanted = set(connection.scalars(select(jobs.c.name).where(jobs.c.due_at <= time.time())))
        leased = select(exists().where(steps.c.token.is_not(None)))
        can_rewrite = _REWRITE_WANTED in wanted and not connection.scalar(leased)
    if can_rewrite:
        _drop(store, _REWRITE_WANTED)
        store.rewrite(REWRITTEN_LATER)
        _scrub(store)
    elif _SCRUB_WANTED in wanted and store.scrub():
        _drop(store, _SCRUB_WANTED)


def _drop(store: Store, job: str) -> None:
    with store.write() as connection:
        connection.execute(delete(jobs).where(jobs.c.name == job))


def erase_expired(runtime: Runtime) -> None:
    """Erase the documents that arrived longer ago than the retention period."""
    if (days := runtime.settings.retention_days) is None:
        return
    expired = select(documents.c.id).where(documents.c.at < time.time() - days * 86_400)
    for row in runtime.store.rows():
        with runtime.store.read() as connection:
            ids = connection.execute(expired.filter_by(task_id=row.id)).scalars().all()
        if ids:
            erase(runtime.store, row.id, ids)
