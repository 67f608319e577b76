"""How a reviewer ends a claim: with the right data, with a skip, or by rejecting the document."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import delete, select

from doctriage_shared.content import Content
from doctriage_shared.errors import BadAnswer, Conflict
from doctriage_shared.records import Data, Reason, State
from doctriage_shared.store import steps
from doctriage_shared.store.dossiers import Dossier, load_dossiers
from doctriage_shared.store.sql import AnyRow, update_all
from doctriage_shared.store.store import Store, Transaction
from doctriage_shared.store.tables import assignments, documents, reviews
from doctriage_shared.tasks.task import Task
from doctriage_shared.text import squash
from doctriage_workers.review.assignments import follow, reviewers_for, set_rank, withdraw
from doctriage_workers.review.audits import count_audit
from doctriage_workers.review.claims import claimed, find_claim, unclaim
from doctriage_workers.review.gold import add_review, opinions_of, remember, set_gold
from doctriage_workers.runtime import Runtime

REJECTED = Reason("rejected", "a reviewer rejected it as not this kind of document")

_DEEPEST_KEY = 20
_Keys = tuple[str, ...]


def submit(runtime: Runtime, token: str, given: Any, reviewer: str | None = None) -> State:
    """Record a review, and return the document's state. The same review twice is harmless."""
    try:
        assignment = find_claim(runtime.store, token, reviewer)
        with claimed(runtime.store, assignment) as tx:
            return _submit(runtime, tx, assignment, given)
    except Conflict:
        if state := _already_submitted(runtime.store, token, given):
            return state
        raise


def _submit(runtime: Runtime, tx: Transaction, assignment: AnyRow, given: Any) -> State:
    dossier = _dossier(tx, assignment)
    document, task = dossier.document, tx.task
    if given == {}:
        raise BadAnswer(
            (Reason("invalid", "the data is {}: give each field, null if it is empty"),)
        )
    data = checked(task, given, dossier.content)
    kind = "adjudicated" if assignment.adjudication else "submitted"
    add_review(tx, document, assignment.reviewer, kind, data, assignment.claim)
    tx.execute(delete(assignments).where(assignments.c.id == assignment.id))
    if not assignment.adjudication:
        opinions = opinions_of(tx.connection, task, dossier)
        merged = None
        if len(opinions) >= reviewers_for(task.spec.review, document.uid):
            skills = runtime.published(tx.connection, tx.row).skills
            merged = task.merge(opinions, dossier.content, skills)
        if merged is None or merged.conflicts:
            follow(tx, [document.id])
            return "review"
        data = merged.data
    set_gold(tx, dossier, data)
    return "reviewed"


def checked(task: Task, given: Any, content: Content | None) -> Data:
    """A person's answer, typed. Anything that would be lost or guessed is refused."""
    if not isinstance(given, dict):
        raise BadAnswer((Reason("invalid", "the data must be a JSON object"),))
    answer = task.typed(given, content)
    known = {*_paths(answer.data), *_declared(task.answer_schema)}
    strays = [name for path, name in _filled(given) if path not in known]
    problems = [Reason("invalid", f"the task has no field {name[:80]!r}") for name in strays]
    if problems or answer.problems:
        raise BadAnswer((*problems, *answer.problems))
    return answer.data


def _members(value: Any, at: _Keys = ()) -> Iterator[tuple[_Keys, Any]]:
    """Every member of an object at any depth, with the keys that lead to it."""
    if isinstance(value, list):
        for row in (row for row in value if isinstance(row, dict)):
            yield from _members(row, at)
    elif isinstance(value, dict) and len(at) < _DEEPEST_KEY:
        for key, member in value.items():
            yield (*at, str(key)), member
            yield from _members(member, (*at, str(key)))


def _plain(keys: _Keys) -> _Keys:
    return tuple(map(squash, keys))


def _paths(data: Data) -> set[_Keys]:
    return set(map(_plain, {keys for keys, _ in _members(data)}))


def _filled(given: Data) -> list[tuple[_Keys, str]]:
    filled = dict.fromkeys(keys for keys, member in _members(given) if member not in (None, ""))
    return [(_plain(keys), ".".join(keys)) for keys in filled]


def _declared(schema: dict[str, Any], at: _Keys = ()) -> Iterator[_Keys]:
    if "items" in schema:
        yield from _declared(schema["items"], at)
    for key, member in schema.get("properties", {}).items():
        yield _plain((*at, key))
        yield from _declared(member, (*at, key))


def _already_submitted(store: Store, token: str, given: Any) -> State | None:
    """Lets a client whose answer was lost on the way back send its review again."""
    earlier = select(reviews.c.data, documents.c.id, documents.c.task_id).join(documents)
    with store.read() as connection:
        review = connection.execute(earlier.where(reviews.c.claim == token)).first()
    if review is None:
        return None
    row = store.row(review.task_id)
    with store.read() as connection:
        for dossier in load_dossiers(connection, row, [review.id]):
            if (
                store.task(connection, row.spec_id).typed(given, dossier.content).data
                == review.data
            ):
                state: State = dossier.document.state
                return state
    return None


def skip(runtime: Runtime, assignment: AnyRow) -> None:
    """To the back of the queue. Until someone reviews it, the promise counts it as wrong."""
    with claimed(runtime.store, assignment) as tx:
        document = _dossier(tx, assignment).document
        add_review(tx, document, assignment.reviewer, "skipped")
        unclaim(tx, assignment)
        set_rank(tx, [document.id], tx.now)
        update_all(tx.connection, documents, {document.id: {"skipped": True}})
        tx.row.taught += document.sampled and not document.skipped
        count_audit(tx, document, wrong=True)


def reject(runtime: Runtime, assignment: AnyRow) -> None:
    with claimed(runtime.store, assignment) as tx:
        dossier = _dossier(tx, assignment)
        document = dossier.document
        add_review(tx, document, assignment.reviewer, "rejected")
        failed = {"state": "failed", "cause": REJECTED, "skipped": True, "gold": None}
        update_all(tx.connection, documents, {document.id: failed | {"change": tx.next_change()}})
        withdraw(tx, document.id)
        steps.cancel(tx, [document.id])
        remember(tx, document, dossier.content, None, None)
        count_audit(tx, document, wrong=True)


def _dossier(tx: Transaction, assignment: AnyRow) -> Dossier:
    return load_dossiers(tx.connection, tx.row, [assignment.document_id])[0]
