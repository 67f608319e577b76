"""Which reviews are wanted, in what order, and each sampled document's turn."""

from collections import Counter
from collections.abc import Collection
from itertools import takewhile

from sqlalchemy import bindparam, delete, select, update

from doctriage_shared.chunks import chunks
from doctriage_shared.store.sql import DOCUMENT_IDS, AnyRow, insert_all, update_all
from doctriage_shared.store.store import Transaction
from doctriage_shared.store.tables import assignments, documents, reviews
from doctriage_shared.tasks.spec import ReviewRule

# Between these ranks come the sampled documents, by their draw. Skipped ones go by the time.
URGENT, BEGUN, DOUBTFUL = -2.0, -1.0, 1.0

_DOCUMENTS = select(*documents.c["id", "uid", "state", "urgent", "sampled", "held", "draw"]).where(
    documents.c.id.in_(DOCUMENT_IDS)
)
_OPEN = select(assignments.c.document_id, assignments.c.rank).where(
    assignments.c.document_id.in_(DOCUMENT_IDS)
)
_WITHDRAW = delete(assignments).where(assignments.c.document_id.in_(DOCUMENT_IDS))
_RANK = update(assignments).where(assignments.c.document_id.in_(DOCUMENT_IDS))
_GIVEN = (
    select(reviews.c.document_id, reviews.c.reviewer)
    .join(documents)
    .where(documents.c.id.in_(DOCUMENT_IDS), reviews.c.round == documents.c.round)
    .where(reviews.c.kind == "submitted")
    .distinct()
)
_WITHOUT_TURN = (
    select(documents.c.id, documents.c.held)
    .where(documents.c.task_id == bindparam("task"), documents.c.sampled)
    .where(documents.c.turn.is_(None))
    .order_by(documents.c.draw)
    .limit(32)
)


def reviewers_for(rule: ReviewRule, uid: str) -> int:
    """The id is a hash, so it draws the share that several see, apart from the sample's draw."""
    return rule.reviewers if int(uid[:8], 16) / 2**32 < rule.share else 1


def follow(tx: Transaction, document_ids: Collection[int]) -> None:
    """Give each of these documents the assignments that its state calls for."""
    if not document_ids:
        return
    found = tx.execute(_DOCUMENTS, {"documents": list(document_ids)}).all()
    ranks = dict(tx.execute(_OPEN, {"documents": list(document_ids)}).all())
    if settled := [d.id for d in found if d.state != "review" and d.id in ranks]:
        tx.execute(_WITHDRAW, {"documents": settled})
    waiting = [document for document in found if document.state == "review"]
    moved = {
        d.id: _rank(d) for d in waiting if not d.held and ranks.get(d.id, _rank(d)) != _rank(d)
    }
    for rank in set(moved.values()):
        set_rank(tx, [key for key in moved if moved[key] == rank], rank)
    _open(tx, [document for document in waiting if document.id not in ranks])


def _open(tx: Transaction, waiting: list[AnyRow]) -> None:
    """A document that has had all its reviews, and still waits, needs an adjudicator."""
    given: Counter[int] = Counter()
    if begun := [document.id for document in waiting if document.held]:
        given.update(tx.execute(_GIVEN, {"documents": begun}).scalars())
    rows = []
    for document in waiting:
        missing = reviewers_for(tx.task.spec.review, document.uid) - given[document.id]
        row = {"task_id": tx.row.id, "document_id": document.id, "rank": _rank(document)}
        rows += [row | {"adjudication": missing <= 0}] * max(missing, 1)
    insert_all(tx.connection, assignments, rows)


def _rank(document: AnyRow) -> float:
    if document.urgent or document.held:
        return URGENT if document.urgent else BEGUN
    return float(document.draw) if document.sampled else DOUBTFUL


def set_rank(tx: Transaction, document_ids: list[int], rank: float) -> None:
    tx.execute(_RANK, {"documents": document_ids, "rank": rank})


def withdraw(tx: Transaction, document_id: int) -> None:
    tx.execute(_WITHDRAW, {"documents": [document_id]})


def close_sample_from(tx: Transaction, draw: float) -> None:
    """Waiting documents have left the sample, so those picked out from among them must too."""
    picked = update(documents).filter_by(task_id=tx.row.id, sampled=True, turn=None, held=True)
    tx.execute(picked.where(documents.c.draw >= draw).values(sampled=False))


def apply_new_rule(tx: Transaction) -> None:
    """Deal the assignments again for every document that no one has in hand."""
    ours = select(assignments.c.document_id).filter_by(task_id=tx.row.id).distinct()
    in_hand = set(tx.execute(ours.where(assignments.c.expires_at > tx.now)).scalars())
    for chunk in chunks(set(tx.execute(ours).scalars()) - in_hand, 500):
        tx.execute(_WITHDRAW, {"documents": chunk})
        follow(tx, chunk)


def give_turns(tx: Transaction) -> None:
    """Number the sample in drawn order, as far as reviewers have taken it up without a gap.

    A document that a reviewer picked out waits for those drawn before it, so choosing which to
    review cannot bend the sample.
    """
    while True:
        first = tx.execute(_WITHOUT_TURN, {"task": tx.row.id}).all()
        taken = [document.id for document in takewhile(lambda d: d.held, first)]
        turns = {key: {"turn": turn} for turn, key in enumerate(taken, tx.row.turns + 1)}
        update_all(tx.connection, documents, turns)
        tx.row.turns += len(taken)
        if not taken or len(taken) < len(first):
            return
