"""How much waits for reviewers and for workers."""

import time

from msgspec import Struct
from sqlalchemy import func, select

from doctriage_shared.store.store import Store
from doctriage_shared.store.tables import assignments, documents, lanes, steps

_CONFLICTS_LISTED = 20


class ReviewQueue(Struct, frozen=True):
    """The reviews that are `wanted`; of those, the ones `claimed` now, and the `conflicts`."""

    wanted: int
    claimed: int
    conflicts: int


def reviews_wanted(store: Store, task_id: int) -> int:
    with store.read() as connection:
        counted = select(func.count()).where(assignments.c.task_id == task_id)
        return connection.execute(counted).scalar_one()


def review_queue(store: Store, task_id: int) -> ReviewQueue:
    counted = select(
        func.count(),
        func.count().filter(assignments.c.expires_at > time.time()),
        func.count().filter(assignments.c.adjudication),
    ).where(assignments.c.task_id == task_id)
    with store.read() as connection:
        return ReviewQueue(*connection.execute(counted).one())


def conflicts(store: Store, task_id: int) -> dict[str, str]:
    """The name, by id, of the first documents that wait for an adjudicator."""
    chosen = (
        select(documents.c.uid, documents.c.name)
        .join_from(assignments, documents)
        .where(assignments.c.task_id == task_id, assignments.c.adjudication)
        .order_by(assignments.c.rank, assignments.c.id)
    )
    with store.read() as connection:
        return dict(connection.execute(chosen.limit(_CONFLICTS_LISTED)).all())


def steps_waiting(store: Store, task_id: int) -> dict[str, int]:
    """By the actor's queue."""
    counted = (
        select(lanes.c.queue, func.count(steps.c.document_id))
        .outerjoin_from(lanes, steps)
        .where(lanes.c.task_id == task_id)
        .group_by(lanes.c.queue)
    )
    with store.read() as connection:
        return dict(connection.execute(counted).all())
