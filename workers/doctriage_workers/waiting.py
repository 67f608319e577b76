"""Waiting until documents have no step left that could be taken."""

from collections import deque
from collections.abc import Callable, Iterable

from sqlalchemy import select

from doctriage_shared.store.sql import DOCUMENT_IDS
from doctriage_shared.store.tables import documents, lanes, steps
from doctriage_workers.runtime import Runtime

_WINDOW = 1000
_POLL_SECONDS = 0.1

_CAN_GO_ON = select(steps.c.document_id).join(lanes).where(~lanes.c.blocked)
_AMONG = _CAN_GO_ON.where(steps.c.document_id.in_(DOCUMENT_IDS))


def wait_for(
    runtime: Runtime, document_ids: Iterable[int], advance: Callable[[int], object] = lambda n: None
) -> None:
    """Return once each is settled, or stuck behind an extractor that is blocked.

    A worker outlasts a database that is down or full, but whoever waits is told at once.
    """
    waiting = deque(dict.fromkeys(document_ids))
    runtime.store_fault = None
    while waiting:
        if runtime.store_fault:
            raise runtime.store_fault
        runtime.progress.clear()
        window = [waiting.popleft() for _ in range(min(_WINDOW, len(waiting)))]
        with runtime.store.read() as connection:
            busy = sorted(connection.execute(_AMONG, {"documents": window}).scalars())
        waiting.extendleft(reversed(busy))
        advance(len(window) - len(busy))
        if busy:
            runtime.progress.wait(_POLL_SECONDS)


def with_steps(runtime: Runtime, task_id: int, state: str | None = None) -> list[int]:
    """The task's documents, or those in one state, that have a step which can be taken."""
    chosen = _CAN_GO_ON.where(lanes.c.task_id == task_id)
    if state:
        chosen = chosen.join(documents).where(documents.c.state == state)
    with runtime.store.read() as connection:
        return sorted(connection.execute(chosen).scalars())
