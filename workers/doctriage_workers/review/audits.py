"""Audits of what would have been accepted, and the stop when they show drift."""

from sqlalchemy import select

from doctriage_router import drift
from doctriage_shared.chunks import chunks
from doctriage_shared.logs import log
from doctriage_shared.records import Reason
from doctriage_shared.store.configure import end_watch
from doctriage_shared.store.sql import AnyRow, update_all
from doctriage_shared.store.store import Transaction
from doctriage_shared.store.tables import documents
from doctriage_workers.review import assignments

FLAGGED = Reason("drift", "it was accepted while audits were finding more errors than promised")


def count_audit(tx: Transaction, document: AnyRow, wrong: bool) -> None:
    """Feed the drift watch, if this document is an audit that has not yet been counted."""
    if not document.audit:
        return
    row = tx.row
    update_all(tx.connection, documents, {document.id: {"audit": False}})
    row.audits += 1
    row.audits_wrong += wrong
    row.drift = drift.watch(row.drift, wrong, row.policy)
    if row.drift == 0:
        # An audit vouches for the time of its draft, not of its review.
        row.drift_after = max(row.drift_after, document.change)
    if drift.must_stop(row.drift, row.policy):
        _stop(tx)


def _stop(tx: Transaction) -> None:
    """Accept nothing until later documents give a new certificate, and recall recent ones."""
    row = tx.row
    row.accepts, row.sample_after = False, row.turns
    row.generation += 1
    row.taught += 1
    recent = select(documents.c.id).where(
        documents.c.task_id == row.id,
        documents.c.change > row.drift_after,
        documents.c.state == "accepted",
    )
    flagged = tx.execute(recent).scalars().all()
    recalled = {"state": "review", "held": True, "cause": FLAGGED}
    for chunk in chunks(flagged, 500):
        changes = {key: recalled | {"change": tx.next_change()} for key in chunk}
        update_all(tx.connection, documents, changes)
        assignments.follow(tx, chunk)
        # They go behind the new sample, which must come first to get acceptance going again.
        assignments.set_rank(tx, chunk, assignments.DOUBTFUL)
    end_watch(tx)
    log.warning("audits show drift: acceptance has stopped", task=row.name, flagged=len(flagged))
