"""Taking an assignment, and giving it back. A claim expires, and then cannot be used."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Double, Text, bindparam, exists, select

from doctriage_shared.errors import Conflict, NotFound, UsageError
from doctriage_shared.records import Reason
from doctriage_shared.store import steps
from doctriage_shared.store.sql import AnyRow, update_all
from doctriage_shared.store.store import Store, Transaction
from doctriage_shared.store.tables import assignments, contents, documents, reviews
from doctriage_workers.review.assignments import BEGUN, follow, give_turns, set_rank
from doctriage_workers.review.view import Claim, view_of
from doctriage_workers.runtime import Runtime

MAX_REVIEWER_LENGTH = 200
REOPENED = Reason("reopened", "it was reopened")

_NOW, _REVIEWER = bindparam("now", type_=Double), bindparam("reviewer", type_=Text)
_SIBLING = assignments.alias()
_FREE = (
    select(assignments)
    .where(assignments.c.task_id == bindparam("task"), assignments.c.expires_at <= _NOW)
    .where(
        ~exists().where(
            _SIBLING.c.document_id == assignments.c.document_id,
            _SIBLING.c.reviewer == _REVIEWER,
            _SIBLING.c.expires_at > _NOW,
        )
    )
    .order_by(assignments.c.rank, assignments.c.id)
    .limit(1)
)
_NEW_TO_REVIEWER = ~exists().where(
    reviews.c.document_id == assignments.c.document_id,
    documents.c.id == reviews.c.document_id,
    reviews.c.round == documents.c.round,
    reviews.c.reviewer == _REVIEWER,
    reviews.c.kind == "submitted",
)
_NEXT = _FREE.where(_NEW_TO_REVIEWER)
# A team of two has no third reviewer, so either may adjudicate by asking for the document.
_CHOSEN = _FREE.where(
    assignments.c.document_id == bindparam("document"),
    _NEW_TO_REVIEWER | assignments.c.adjudication,
)
_OWN = select(assignments).where(
    assignments.c.document_id == bindparam("document"),
    assignments.c.reviewer == _REVIEWER,
    assignments.c.expires_at > _NOW,
)
_BY_CLAIM = select(assignments).where(assignments.c.claim == bindparam("claim"))
_UNCLAIMED = {"claim": None, "reviewer": None, "expires_at": 0.0}


def claim(
    runtime: Runtime, task_id: int, reviewer: str, document_id: int | None = None
) -> Claim | None:
    """The next assignment for this reviewer, or one for the given document."""
    check_reviewer(reviewer)
    with runtime.store.change(task_id) as tx:
        asked = {"task": task_id, "now": tx.now, "reviewer": reviewer, "document": document_id}
        if document_id is None:
            found = tx.execute(_NEXT, asked).first()
        else:
            found = tx.execute(_OWN, asked).first() or tx.execute(_CHOSEN, asked).first()
        if found is None:
            return None
        # The prefix keeps a command line from taking a claim for an option or a number.
        token = found.claim if found.expires_at > tx.now else f"c{secrets.token_hex(12)}"
        until = tx.now + runtime.settings.claim_seconds
        taken = {"claim": token, "reviewer": reviewer, "expires_at": until}
        update_all(tx.connection, assignments, {found.id: taken})
        update_all(tx.connection, documents, {found.document_id: {"held": True}})
        if BEGUN < found.rank <= 1:
            set_rank(tx, [found.document_id], BEGUN)
        # The draft must not change under the reviewer.
        steps.cancel(tx, [found.document_id])
        give_turns(tx)
    return view_of(runtime, tx.row, found, token, until)


def check_reviewer(reviewer: str) -> None:
    if not 0 < len(reviewer) <= MAX_REVIEWER_LENGTH or not reviewer.isprintable():
        raise UsageError(f"a reviewer's name has 1 to {MAX_REVIEWER_LENGTH} printable characters")


def find_claim(store: Store, token: str, reviewer: str | None = None) -> AnyRow:
    """The assignment under a claim, which must be the `reviewer`'s if one is named."""
    if not token.isalnum():
        raise NotFound("that is not a claim: use the one that came with the document")
    with store.read() as connection:
        found = connection.execute(_BY_CLAIM, {"claim": token}).first()
    if found is None or reviewer not in (None, found.reviewer):
        raise _ended()
    return found


@contextmanager
def claimed(store: Store, assignment: AnyRow) -> Iterator[Transaction]:
    """A transaction in which the claim still holds."""
    with store.change(assignment.task_id) as tx:
        current = tx.execute(_BY_CLAIM, {"claim": assignment.claim}).first()
        if current is None or current.expires_at <= tx.now:
            raise _ended()
        yield tx


def _ended() -> Conflict:
    return Conflict("this claim has expired or ended, so nothing was changed: claim again")


def renew(runtime: Runtime, assignment: AnyRow) -> float:
    with claimed(runtime.store, assignment) as tx:
        until = tx.now + runtime.settings.claim_seconds
        update_all(tx.connection, assignments, {assignment.id: {"expires_at": until}})
    return until


def release(runtime: Runtime, assignment: AnyRow) -> None:
    with claimed(runtime.store, assignment) as tx:
        unclaim(tx, assignment)


def unclaim(tx: Transaction, assignment: AnyRow) -> None:
    update_all(tx.connection, assignments, {assignment.id: _UNCLAIMED})


def reopen(runtime: Runtime, document: AnyRow) -> None:
    """Put an accepted, reviewed or rejected document back in review, for a new round."""
    with runtime.store.change(document.task_id) as tx:
        read = select(documents).join(contents).where(documents.c.id == document.id)
        current = tx.execute(read).first()
        if current is None or current.state == "pending":
            raise UsageError(f"{document.name} has no draft to review: it is {document.state}")
        if current.state != "review":
            again = {"state": "review", "held": True, "cause": REOPENED, "round": current.round + 1}
            update_all(
                tx.connection, documents, {document.id: again | {"change": tx.next_change()}}
            )
            steps.cancel(tx, [document.id])
            follow(tx, [document.id])
