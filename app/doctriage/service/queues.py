"""How much waits for reviewers and for workers."""

import time

from sqlalchemy import func, select

from doctriage_shared.store.store import Store
from doctriage_shared.store.tables import assignments, documents, lanes, steps

_CONFLICTS_LISTED = 20


def reviews_wanted(store: Store, task_id: int) -> int:
    with store.read() as connection:
        counted = select(func.count()).where(assignments.c.task_id == task_id)
        return connection.execute(counted).scalar_one()


def reviews_claimed(store: Store, task_id: int) -> int:
    held = func.count().filter(
        assignments.c.task_id == task_id, assignments.c.expires_at > time.time()
    )
    with store.read() as connection:
        # Put this way, it reads the few rows that have a claim and not the whole queue.
        return connection.execute(select(held).where(assignments.c.claim > "")).scalar_one()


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
