"""The work queue: each document's next step, leased in batches.

A message only says that a lane has work. Which documents, and in what order, is decided here, so a
message that is lost, late or doubled changes nothing.
"""

import secrets
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection, bindparam, delete, exists, select, update

from doctriage_shared.chunks import chunks
from doctriage_shared.store.sql import DOCUMENT_IDS, AnyRow, insert_all
from doctriage_shared.store.store import Lane, Store, TaskRow, Transaction
from doctriage_shared.store.tables import lanes, steps, tasks
from doctriage_shared.tasks.task import Task

Queue: TypeAlias = Literal["label", "route", "extract", "train"]
QUEUES: tuple[Queue, ...] = ("label", "route", "extract", "train")

URGENT, NORMAL, IDLE = 0, 1, 2
BATCH_BYTES = 8 * 2**20


class Next(NamedTuple):
    """A step to queue. `size` is about the bytes that it loads."""

    document_id: int
    queue: Queue
    priority: int = NORMAL
    size: int = 0
    extractor: str = ""
    examples: tuple[str, ...] = ()


class Lease(NamedTuple):
    """Steps in hand, by document, with the task as it stood when they were claimed."""

    token: str
    lane: AnyRow
    row: TaskRow
    task: Task
    steps: dict[int, AnyRow]
    hosted: bool
    """Whether a hosted extractor is to be called, which is done for one document at a time."""
    others_wait: bool

    @property
    def tries(self) -> int:
        """How often these steps have been tried before."""
        return int(max(step.tries for step in self.steps.values()))

    def then(self, document_id: int, queue: Queue, **details: Any) -> Next:
        step = self.steps[document_id]
        return Next(document_id, queue, step.priority, step.size)._replace(**details)

    def step(self, document_id: int) -> Next:
        """The step that is leased."""
        details = {"extractor": self.lane.extractor, "examples": self.steps[document_id].examples}
        return self.then(document_id, self.lane.queue, **details)


_THESE = steps.c.document_id.in_(DOCUMENT_IDS)
_OURS = (_THESE, steps.c.token == bindparam("lease"))
_LANE = select(lanes).where(lanes.c.id == bindparam("lane"))
_RECEIVE = (
    update(lanes)
    .where(lanes.c.id == bindparam("lane"), lanes.c.ticket == bindparam("current"))
    .values(sent_at=None, resends=0)
    .returning(lanes)
)
# An outage or a rate limit that one task has met holds for all. A block may be the task's own.
_PAUSED = select(lanes.c.id).where(
    lanes.c.extractor == bindparam("extractor"),
    lanes.c.paused_until > bindparam("now"),
    ~lanes.c.blocked,
)
_DUE = (
    select(steps)
    .where(steps.c.lane_id == bindparam("lane"), steps.c.due_at <= bindparam("now"))
    .order_by(steps.c.priority, steps.c.document_id)
    .limit(bindparam("most"))
)
_TAKE = update(steps).where(_THESE).values(tries=steps.c.tries + 1)
_CHANGE_OURS = update(steps).where(*_OURS)
_FINISH = delete(steps).where(*_OURS).returning(steps.c.document_id)
_STILL_OURS = (
    select(tasks.c.spent, tasks.c.max_spend).join_from(steps, lanes).join(tasks).where(*_OURS)
)
_CANCEL = delete(steps).where(_THESE)


def lane_id(tx: Transaction, queue: Queue, extractor: str = "") -> int:
    lane = Lane(tx.row.id, queue, extractor)
    if found := tx.store.lane_ids.get(lane) or tx.lanes_found.get(lane):
        return found
    known = tx.execute(select(lanes.c.id).filter_by(**lane._asdict())).scalar()
    new = lanes.insert().returning(lanes.c.id)
    tx.lanes_found[lane] = known or tx.execute(new, lane._asdict()).scalar_one()
    return tx.lanes_found[lane]


def schedule(tx: Transaction, planned: Collection[Next]) -> None:
    """Queue steps for documents that have none."""
    rows = [
        {
            "document_id": step.document_id,
            "lane_id": lane_id(tx, step.queue, step.extractor),
            "priority": step.priority,
            "size": step.size,
            "examples": step.examples,
        }
        for step in planned
    ]
    insert_all(tx.connection, steps, rows)
    tx.lanes_with_work.update(lane_id(tx, step.queue, step.extractor) for step in planned)


def is_hosted(row: TaskRow, extractor: str) -> bool:
    return any(rung.hosted and rung.name == extractor for rung in row.ladder)


def cancel(tx: Transaction, document_ids: Iterable[int]) -> None:
    """Drop these documents' steps. Whoever is working on one can no longer write its result."""
    for chunk in chunks(document_ids, 1000):
        tx.execute(_CANCEL, {"documents": chunk})


def find_lane(store: Store, lane: int) -> AnyRow | None:
    with store.read() as connection:
        return connection.execute(_LANE, {"lane": lane}).first()


def any_leased(store: Store, lane: int) -> bool:
    leased = exists().where(
        steps.c.lane_id == lane, steps.c.token.is_not(None), steps.c.due_at > time.time()
    )
    with store.read() as connection:
        return bool(connection.scalar(select(leased)))


def receive(tx: Transaction, lane: int, ticket: int) -> AnyRow:
    """Note that a message has arrived, so that the lane may have another."""
    current = tx.execute(_RECEIVE, {"lane": lane, "current": ticket}).first()
    return current or tx.execute(_LANE, {"lane": lane}).one()


def claim(
    store: Store, lane: AnyRow, tickets: Sequence[int], most: int, seconds: float
) -> list[Lease | None]:
    """Deal the lane's first steps, a lease for each ticket, and call for help with the rest."""
    with store.change(lane.task_id) as tx:
        lane = receive(tx, lane.id, max(tickets))
        hosted = is_hosted(tx.row, lane.extractor)
        each = 1 if hosted else most
        due = _due(tx, lane, hosted, each * len(tickets) + 1)
        batches = list(islice(_batches(due, each), len(tickets)))
        taken = [key for batch in batches for key in batch]
        if more := len(due) > len(taken):
            tx.lanes_with_work.add(lane.id)
        token = secrets.token_hex(8)
        if taken:
            tx.execute(_TAKE, {"documents": taken, "token": token, "due_at": tx.now + seconds})
        leases = [Lease(token, lane, tx.row, tx.task, batch, hosted, more) for batch in batches]
    return [*leases, *[None] * (len(tickets) - len(leases))]


def _due(tx: Transaction, lane: AnyRow, hosted: bool, most: int) -> Sequence[AnyRow]:
    elsewhere = {"extractor": lane.extractor, "now": tx.now}
    if lane.paused_until > tx.now or (hosted and tx.execute(_PAUSED, elsewhere).first()):
        return []
    return tx.execute(_DUE, {"lane": lane.id, "now": tx.now, "most": most}).all()


def _batches(due: Iterable[AnyRow], most: int) -> Iterator[dict[int, AnyRow]]:
    """A step that was tried before goes alone, so that it cannot take others down with it."""
    batch: dict[int, AnyRow] = {}
    size = 0
    for step in due:
        if batch and (step.tries or size + step.size > BATCH_BYTES):
            yield batch
            batch, size = {}, 0
        batch[step.document_id] = step
        size += step.size
        if step.tries or len(batch) == most:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def renew(lease: Lease, tx: Transaction, seconds: float) -> None:
    tx.execute(_CHANGE_OURS, _ours(lease) | {"due_at": tx.now + seconds})


def task_if_held(lease: Lease, connection: Connection) -> AnyRow | None:
    """The task's spending as it is now, or None if the lease has been lost."""
    return connection.execute(_STILL_OURS, _ours(lease)).first()


def finish(leases: Iterable[Lease], tx: Transaction) -> set[tuple[str, int]]:
    """End the leases. Results may be written only for the tokens and documents returned."""
    held: dict[str, list[int]] = defaultdict(list)
    for lease in leases:
        held[lease.token] += lease.steps
    return {
        (token, key)
        for token, keys in held.items()
        for key in tx.execute(_FINISH, {"documents": keys, "lease": token}).scalars()
    }


def release(
    lease: Lease, tx: Transaction, *, wait: float = 0, tried: bool = False, outage: bool = False
) -> None:
    """Put the steps back. Unless they were `tried`, it does not count against them."""
    put_back = _CHANGE_OURS.values(
        token=None,
        due_at=tx.now + wait,
        tries=steps.c.tries - int(not tried),
        outages=steps.c.outages + int(outage),
    )
    tx.execute(put_back, _ours(lease))
    tx.lanes_with_work.add(lease.lane.id)


def _ours(lease: Lease) -> dict[str, Any]:
    return {"documents": list(lease.steps), "lease": lease.token}
