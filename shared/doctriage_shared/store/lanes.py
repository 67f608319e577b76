"""Lanes that need a message again, and lanes that must wait for their provider."""

import time

from sqlalchemy import Double, bindparam, case, exists, or_, select, update

from doctriage_shared.store.sql import AnyRow, insert_if_absent, update_all
from doctriage_shared.store.store import Store, Transaction
from doctriage_shared.store.tables import jobs, lanes, steps, tasks

LONGEST_RESEND = 16.0
LONGEST_PAUSE = 30.0
PATIENCE = 180.0
BLOCK_SECONDS = 300.0

_NOW = bindparam("now", type_=Double)
_HAS_STEPS = exists().where(steps.c.lane_id == lanes.c.id, steps.c.due_at <= _NOW)
_HAS_GOLD = exists().where(
    tasks.c.id == lanes.c.task_id,
    lanes.c.queue == "train",
    tasks.c.taught > tasks.c.trained,
    tasks.c.train_until <= _NOW,
    tasks.c.trained_at <= bindparam("trained_before"),
    # A replay refits at set points, so that its seed decides its result.
    ~tasks.c.simulated,
)
_WITH_WORK = select(lanes).where(lanes.c.paused_until <= _NOW, or_(_HAS_STEPS, _HAS_GOLD))
_CLEAR = {"failing_since": None, "trouble": None, "blocked": False}
_RECOVER = update(lanes).where(
    lanes.c.id == bindparam("lane"),
    lanes.c.trouble.is_not(None),
    lanes.c.paused_until <= bindparam("soon"),
)


def resend(store: Store, train_seconds: float, *, at_once: bool = False) -> list[AnyRow]:
    """Send a message for each lane that has due work, and whose last one is missing or overdue.

    Returns the other lanes that have due work.
    """
    now = time.time()
    with store.read() as connection:
        times = {"now": now, "trained_before": now - train_seconds}
        found = connection.execute(_WITH_WORK, times).all()
    overdue = [lane for lane in found if at_once or _is_overdue(lane, now)]
    for lane in overdue:
        unchanged = update(lanes).where(lanes.c.id == lane.id, lanes.c.ticket == lane.ticket)
        with store.change(lane.task_id) as tx:
            if tx.execute(unchanged, {"sent_at": None, "resends": lane.resends + 1}).rowcount:
                tx.lanes_with_work.add(lane.id)
    return [lane for lane in found if lane not in overdue]


def _is_overdue(lane: AnyRow, now: float) -> bool:
    wait = min(2.0 ** min(lane.resends, 10), LONGEST_RESEND)
    return lane.sent_at is None or bool(now - lane.sent_at > wait)


def pause(tx: Transaction, lane: int, trouble: str, retry_after: float | None) -> bool:
    """Stop every worker calling, for longer as an outage lasts. Says if it has just begun."""
    since = tx.execute(select(lanes.c.failing_since).where(lanes.c.id == lane)).scalar() or tx.now
    lasted = tx.now - since
    wait = min(max(lasted / 2, 0.5), LONGEST_PAUSE) if retry_after is None else retry_after
    values = {"paused_until": tx.now + wait, "failing_since": since, "trouble": trouble}
    update_all(tx.connection, lanes, {lane: values | {"blocked": lasted + wait > PATIENCE}})
    return not lasted


def block(tx: Transaction, lane: int, trouble: str) -> None:
    """Stop calling until the user acts, but for a try now and then in case they have."""
    values = {"paused_until": tx.now + BLOCK_SECONDS, "trouble": trouble, "blocked": True}
    update_all(tx.connection, lanes, {lane: _CLEAR | values})


def recover(tx: Transaction, lane: int) -> None:
    """A call went through. A pause that another call was told to keep still holds."""
    tx.execute(_RECOVER, {"lane": lane, "soon": tx.now + PATIENCE} | _CLEAR)


def unblock(tx: Transaction) -> None:
    """The user has acted, so calls are tried at once and patience starts afresh."""
    ours = update(lanes).where(lanes.c.task_id == tx.row.id, lanes.c.trouble.is_not(None))
    tx.execute(ours.where(lanes.c.paused_until < tx.now - PATIENCE), _CLEAR)
    blocked = ours.where(lanes.c.blocked).returning(lanes.c.id)
    tx.lanes_with_work.update(tx.execute(blocked, _CLEAR | {"paused_until": 0.0}).scalars())


def book_call(store: Store, extractor: str, spacing: float) -> float:
    """The time of the next free slot for a call, which every worker and task books from."""
    name, now = f"calls to {extractor}", time.time()
    booked = case((jobs.c.due_at > now, jobs.c.due_at), else_=now) + spacing
    with store.write() as connection:
        insert_if_absent(connection, jobs, name=name, due_at=0.0)
        book = update(jobs).where(jobs.c.name == name).values(due_at=booked)
        return float(connection.execute(book.returning(jobs.c.due_at)).scalar_one() - spacing)
