"""Trying documents again. Those accepted, reviewed or in a reviewer's hands are left."""

from collections.abc import Collection

from sqlalchemy import exists, select, update

from doctriage_shared.chunks import chunks
from doctriage_shared.store import lanes, steps
from doctriage_shared.store.sql import may_give_reason, update_all
from doctriage_shared.store.store import Store, Transaction
from doctriage_shared.store.tables import assignments, calls, documents, extractions, originals
from doctriage_workers.review.verdicts import REJECTED

_AT_ONCE = 500


def retry_chosen(store: Store, task_id: int, document_ids: Collection[int]) -> list[int]:
    """Ask every extractor afresh. Returns the documents that could be tried again."""
    again: list[int] = []
    for chunk in chunks(document_ids, _AT_ONCE):
        with store.change(task_id) as tx:
            restarted = _restart(tx, chunk)
            for table in (extractions, calls):
                theirs = update(table).where(table.c.document_id.in_(restarted))
                tx.execute(theirs.values(stands=False))
        again += restarted
    return again


def retry_troubled(store: Store, task_id: int) -> list[int]:
    """Read again what failed, and ask again only the extractors that gave no answer."""
    failed = select(documents.c.id, documents.c.cause).filter_by(task_id=task_id, state="failed")
    drafts = (
        select(extractions.c.id, extractions.c.document_id, extractions.c.extraction)
        .join(documents)
        .where(documents.c.task_id == task_id, documents.c.state == "review", extractions.c.stands)
        .where(may_give_reason(extractions.c.extraction, "failed"))
    )
    with store.read() as connection:
        void: dict[int, list[int]] = {
            key: [] for key, cause in connection.execute(failed) if cause != REJECTED
        }
        for key, document_id, extraction in connection.execute(drafts):
            if any(problem.code == "failed" for problem in extraction.problems):
                void.setdefault(document_id, []).append(key)
    for chunk in list(chunks(void, _AT_ONCE)) or [[]]:
        with store.change(task_id) as tx:
            unanswered = [key for document_id in _restart(tx, chunk) for key in void[document_id]]
            update_all(tx.connection, extractions, {key: {"stands": False} for key in unanswered})
    return list(void)


def _restart(tx: Transaction, document_ids: list[int]) -> list[int]:
    chosen = select(documents.c.id, documents.c.state).where(
        documents.c.id.in_(document_ids),
        documents.c.state.in_(["failed", "review"]),
        exists().where(originals.c.document_id == documents.c.id),
        ~exists().where(
            assignments.c.document_id == documents.c.id, assignments.c.expires_at > tx.now
        ),
    )
    states = dict(tx.execute(chosen).all())
    pending = {"state": "pending", "cause": None}
    failed = {k: pending | {"change": tx.next_change()} for k, s in states.items() if s == "failed"}
    update_all(tx.connection, documents, failed)
    steps.cancel(tx, states)
    steps.schedule(tx, [steps.Next(key, "label" if key in failed else "route") for key in states])
    lanes.unblock(tx)
    return list(states)
