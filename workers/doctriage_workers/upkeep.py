"""Trying documents again, and erasing them."""

import time
from collections.abc import Collection

from sqlalchemy import delete, exists, select, update

from doctriage_shared.chunks import chunks
from doctriage_shared.store import lanes, steps
from doctriage_shared.store.configure import withdraw_model
from doctriage_shared.store.senders import Standings
from doctriage_shared.store.sql import update_all
from doctriage_shared.store.store import Store
from doctriage_shared.store.tables import (
    assignments,
    calls,
    documents,
    extractions,
    originals,
)
from doctriage_workers.review.verdicts import REJECTED
from doctriage_workers.runtime import Runtime

_AT_ONCE = 500


def retry(store: Store, task_id: int, document_ids: Collection[int] | None = None) -> list[int]:
    """Start these again from the file, or else all that failed or got no answer. Returns their ids.

    Accepted and reviewed documents, and those in a reviewer's hands, are left as they are.
    """
    chosen = select(documents.c.id, documents.c.state).where(
        documents.c.task_id == task_id,
        documents.c.state.in_(["failed", "review"]),
        exists().where(originals.c.document_id == documents.c.id),
        ~exists().where(
            assignments.c.document_id == documents.c.id, assignments.c.expires_at > time.time()
        ),
    )
    again: list[int] = []
    for chunk in chunks(
        _troubled(store, task_id) if document_ids is None else document_ids, _AT_ONCE
    ):
        with store.change(task_id) as tx:
            found = dict(tx.execute(chosen.where(documents.c.id.in_(chunk))).all())
            for table in (extractions, calls):
                tx.execute(update(table).where(table.c.document_id.in_(found)).values(stands=False))
            pending = {"state": "pending", "cause": None}
            failed = [key for key, state in found.items() if state == "failed"]
            changes = {key: pending | {"change": tx.next_change()} for key in failed}
            update_all(tx.connection, documents, changes)
            steps.cancel(tx, found)
            steps.schedule(
                tx,
                [
                    steps.Next(
                        key, "label" if key in changes else "route", size=steps.BATCH_BYTES // 8
                    )
                    for key in found
                ],
            )
        again += found
    with store.change(task_id) as tx:
        lanes.unblock(tx)
    return again


def _troubled(store: Store, task_id: int) -> list[int]:
    failed = select(documents.c.id, documents.c.cause).filter_by(task_id=task_id, state="failed")
    drafts = (
        select(extractions.c.document_id, extractions.c.extraction)
        .join(documents)
        .where(documents.c.task_id == task_id, documents.c.state == "review", extractions.c.stands)
    )
    with store.read() as connection:
        ids = {key for key, cause in connection.execute(failed) if cause != REJECTED}
        for key, extraction in connection.execute(drafts):
            if any(problem.code == "failed" for problem in extraction.problems):
                ids.add(key)
    return sorted(ids)


def erase(store: Store, task_id: int, document_ids: Collection[int]) -> None:
    """Erase documents and all that came of them. A model that learned from one is withdrawn."""
    for chunk in chunks(document_ids, _AT_ONCE):
        with store.change(task_id) as tx:
            these = documents.c.id.in_(chunk)
            erased = tx.execute(select(*documents.c["id", "sender", "held"]).where(these)).all()
            standings = Standings(tx, {document.sender for document in erased})
            for document in erased:
                standings.tally(document.sender).forget(document.id)
            standings.save()
            tx.execute(delete(documents).where(these))
            if any(document.held for document in erased):
                withdraw_model(tx)
    store.scrub()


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
