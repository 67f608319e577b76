"""From reviews to gold, and what gold changes."""

from typing import Any

from sqlalchemy import Connection, select

from doctriage_router.guards import identify
from doctriage_shared.content import Content
from doctriage_shared.merging.opinions import Opinion, latest
from doctriage_shared.records import Data
from doctriage_shared.store import steps
from doctriage_shared.store.dossiers import Dossier, load_drafts
from doctriage_shared.store.senders import Standings, digest
from doctriage_shared.store.sql import AnyRow, update_all
from doctriage_shared.store.store import Transaction
from doctriage_shared.store.tables import documents, reviews
from doctriage_shared.tasks.task import Task
from doctriage_workers.review import assignments
from doctriage_workers.review.audits import count_audit


def add_review(
    tx: Transaction,
    document: AnyRow,
    reviewer: str,
    kind: str,
    data: Data | None = None,
    claim: str | None = None,
    spec_id: int | None = None,
) -> None:
    review = {"reviewer": reviewer, "kind": kind, "data": data, "claim": claim, "at": tx.now}
    where = {
        "document_id": document.id,
        "round": document.round,
        "spec_id": spec_id or tx.row.spec_id,
    }
    tx.execute(reviews.insert(), review | where)


def opinions_of(connection: Connection, task: Task, dossier: Dossier) -> list[Opinion]:
    """The reviews of the document's current round."""
    chosen = select(reviews.c.reviewer, reviews.c.data).filter_by(
        document_id=dossier.document.id, round=dossier.document.round, kind="submitted"
    )
    given = connection.execute(chosen.order_by(reviews.c.id))
    return latest([Opinion(name, task.typed(data, dossier.content).data) for name, data in given])


def set_gold(tx: Transaction, dossier: Dossier, gold: Data) -> None:
    document, task = dossier.document, tx.task
    draft = load_drafts(tx.connection, [document.id]).get(document.id)
    level = (
        task.score(task.typed(draft["data"], dossier.content).data, gold).level if draft else None
    )
    mark_reviewed(tx, document.id, gold, true_level=level)
    remember(tx, document, dossier.content, gold, level)
    count_audit(tx, document, wrong=level != "easy")
    steps.cancel(tx, [document.id])
    # Calibration needs every rung's answer for the whole sample.
    unasked = [r for r in tx.row.ladder if not r.learns and r.name not in dossier.extractions]
    if document.sampled and unasked:
        steps.schedule(tx, [steps.Next(document.id, "route", size=len(dossier.content.text))])


def mark_reviewed(tx: Transaction, document_id: int, gold: Data, **more: Any) -> None:
    flags = {"state": "reviewed", "held": True, "released": True, "skipped": False, "cause": None}
    stored = {"gold": gold, "gold_spec_id": tx.row.spec_id, "change": tx.next_change()}
    update_all(tx.connection, documents, {document_id: flags | stored | more})
    assignments.withdraw(tx, document_id)


def remember(
    tx: Transaction, document: AnyRow, content: Content, gold: Data | None, level: str | None
) -> None:
    """Put the gold on its sender's record, or take the document off it, and call for a refit."""
    found = (None, None) if gold is None else identify(tx.task, content, gold)
    sender, key = (digest(tx.row.id, identity) for identity in found)
    standings = Standings(tx, {document.sender, sender})
    standings.tally(document.sender).forget(document.id)
    if gold is not None:
        standings.tally(sender).confirm(document.id, level, tx.task.header(gold))
    standings.save()
    update_all(tx.connection, documents, {document.id: {"sender": sender, "unique_key": key}})
    tx.row.taught += 1
