"""Where the documents stand, what is promised, and what has been spent."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, get_args

from msgspec import Struct
from sqlalchemy import Connection, exists, func, select

from doctriage_shared.records import State
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import assignments, documents, lanes, models, steps

STATES: tuple[str, ...] = get_args(State)
HELD_UP_BY = 10


class Spending(Struct, frozen=True):
    """`cost` is in the currency of the prices, and leaves out calls that had no price."""

    cost: float
    tokens_in: int
    tokens_out: int
    cap: float | None = None


class Audits(Struct, frozen=True):
    """Reviews of documents that would have been accepted, and the drift watch's level."""

    done: int
    wrong: int
    drift: float
    waiting: int


class TaskStatus(Struct, frozen=True):
    """`promise` says in words whether documents are accepted, and on what terms.

    `adjudications` wait for someone who has not reviewed them, or who asks for them by id.
    """

    states: dict[str, int]
    ladder: list[str]
    policy: str
    max_error: float
    confidence: float
    accepting: bool
    promise: str
    reviews_needed: int | None
    model_version: int
    model: dict[str, Any]
    audits: Audits
    spending: Spending
    troubles: list[str]
    adjudications: int
    simulated: bool


class Status(Struct, frozen=True):
    states: dict[str, int]
    spending: Spending
    tasks: dict[str, TaskStatus]


def status_of(store: Store, rows: Sequence[TaskRow]) -> Status:
    with store.read() as connection:
        tasks = {row.name: _task_status(connection, row) for row in rows}
    return Status(
        {state: sum(task.states[state] for task in tasks.values()) for state in STATES},
        Spending(
            round(sum(row.spent for row in rows), 6),
            sum(row.tokens_in for row in rows),
            sum(row.tokens_out for row in rows),
        ),
        tasks,
    )


def troubles_of(connection: Connection, task_id: int, blocked_only: bool = False) -> list[str]:
    """Why extractors that have documents waiting are not answering."""
    troubled = select(lanes.c.extractor, lanes.c.trouble).where(
        lanes.c.task_id == task_id,
        lanes.c.blocked if blocked_only else lanes.c.trouble.is_not(None),
        exists().where(steps.c.lane_id == lanes.c.id),
    )
    return [
        trouble if extractor in trouble else f"{extractor}: {trouble}"
        for extractor, trouble in connection.execute(troubled)
    ]


def _task_status(connection: Connection, row: TaskRow) -> TaskStatus:
    counted = select(documents.c.state, func.count()).filter_by(task_id=row.id)
    states = Counter(dict(connection.execute(counted.group_by(documents.c.state)).all()))
    published = select(models.c.figures).filter_by(task_id=row.id, version=row.model_version)
    figures = connection.execute(published).scalar() or {}
    needed = _reviews_needed(connection, row, figures.get("certificate"))
    audits = (
        select(func.count())
        .select_from(documents)
        .filter_by(task_id=row.id, state="review", audit=True)
    )
    conflicts = select(func.count()).select_from(assignments).filter_by(task_id=row.id)
    conflicts = conflicts.where(assignments.c.adjudication)
    return TaskStatus(
        states={state: states[state] for state in STATES},
        ladder=[rung.name for rung in row.ladder],
        policy=row.policy.name,
        max_error=row.policy.max_error,
        confidence=row.policy.confidence,
        accepting=row.accepts,
        promise=_promise(row, needed) + _hold_up(connection, row),
        reviews_needed=needed,
        model_version=row.model_version,
        model=figures,
        audits=Audits(
            row.audits,
            row.audits_wrong,
            round(row.drift, 3),
            connection.execute(audits).scalar_one(),
        ),
        spending=Spending(round(row.spent, 6), row.tokens_in, row.tokens_out, row.max_spend),
        troubles=troubles_of(connection, row.id),
        adjudications=connection.execute(conflicts).scalar_one(),
        simulated=row.simulated,
    )


def _hold_up(connection: Connection, row: TaskRow) -> str:
    """Names the unfinished review that keeps many later ones from counting."""
    if row.accepts or row.policy.name == "paper":
        return ""
    unfinished = (
        select(documents.c.uid)
        .filter_by(task_id=row.id, sampled=True, skipped=False, gold=None)
        .where(documents.c.turn.between(row.sample_after + 1, row.turns - HELD_UP_BY))
    )
    uid = connection.execute(unfinished.order_by(documents.c.turn).limit(1)).scalar()
    return f"; later reviews count only once that of {uid} is finished" if uid else ""


def _reviews_needed(
    connection: Connection, row: TaskRow, certificate: dict[str, Any] | None
) -> int | None:
    if row.accepts or row.policy.name == "paper":
        return 0 if row.accepts else None
    if certificate and certificate["threshold"] is None:
        needed: int | None = certificate["reviews_needed"]
        return needed
    from doctriage_router.certificate import fewest_reviews

    sample = select(func.count(documents.c.gold)).filter_by(task_id=row.id, sampled=True)
    done = connection.execute(sample.where(documents.c.turn > row.sample_after)).scalar_one()
    return max(fewest_reviews(row.policy) - done, 0)


def _promise(row: TaskRow, needed: int | None) -> str:
    policy = row.policy
    if policy.name == "paper":
        doing = "accepting what looks Easy" if row.accepts else "reviewing all until it is trained"
        return f"{doing}; the paper policy makes no promise about errors"
    terms = f"at most {100 * policy.max_error:g}% wrong, at {100 * policy.confidence:g}% confidence"
    if row.accepts:
        return f"accepting, with {terms}"
    stopped = "audits showed drift, so " if row.sample_after else ""
    if needed is None:
        outlook = "too many drafts are wrong so far; more gold or a stronger extractor may help"
    elif needed == 0:
        outlook = "the next refit will tell: run `doctriage train`"
    else:
        outlook = f"about {needed} more reviews"
    return f"{stopped}all is reviewed until it can promise {terms}: {outlook}"
