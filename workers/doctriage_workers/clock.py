"""The clock in every worker: it re-sends lost work and starts the jobs that are due."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import NamedTuple

from sqlalchemy import select, update

from doctriage_shared.store import lanes
from doctriage_shared.store.sql import AnyRow, insert_if_absent
from doctriage_shared.store.store import Store
from doctriage_shared.store.tables import jobs
from doctriage_workers.faults import log_fault
from doctriage_workers.runtime import Runtime

TICK_SECONDS = 0.25

_AFTER_FAULT_SECONDS = 2.0
_STOP_SECONDS = 2.0


class Periodic(NamedTuple):
    """A job that is started every so many `seconds`, by one of the workers that have it."""

    name: str
    seconds: float
    run: Callable[[Runtime], None]


def resending(runtime: Runtime, join: Callable[[AnyRow], None]) -> AbstractContextManager[None]:
    """Without Redis a message stays in its process, so other processes `join` a lane uninvited."""

    def resend(at_once: bool = False) -> None:
        waiting = lanes.resend(runtime.store, runtime.settings.train_seconds, at_once=at_once)
        for lane in () if runtime.settings.redis_url else waiting:
            join(lane)

    resend(at_once=True)
    return _threads({"clock": resend})


def ticking(runtime: Runtime, periodic: Sequence[Periodic]) -> AbstractContextManager[None]:
    return _threads({job.name: partial(_run_if_due, runtime, job) for job in periodic})


@contextmanager
def _threads(ticks: dict[str, Callable[[], None]]) -> Iterator[None]:
    """Each job has a thread, so that a slow one holds up nothing else."""
    stopping = threading.Event()
    threads = [
        threading.Thread(target=_tick, args=(name, tick, stopping), name=name, daemon=True)
        for name, tick in ticks.items()
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(_STOP_SECONDS)


def _tick(name: str, tick: Callable[[], None], stopping: threading.Event) -> None:
    while not stopping.wait(TICK_SECONDS):
        try:
            tick()
        except Exception as error:
            log_fault("a job of the clock failed", error, job=name)
            stopping.wait(_AFTER_FAULT_SECONDS)


def _run_if_due(runtime: Runtime, job: Periodic) -> None:
    if _win(runtime.store, job):
        job.run(runtime)


def _win(store: Store, job: Periodic) -> bool:
    now = time.time()
    with store.read() as connection:
        if (connection.execute(select(jobs.c.due_at).filter_by(name=job.name)).scalar() or 0) > now:
            return False
    with store.write() as connection:
        insert_if_absent(connection, jobs, name=job.name, due_at=0.0)
        due = update(jobs).where(jobs.c.name == job.name, jobs.c.due_at <= now)
        return bool(connection.execute(due.values(due_at=now + job.seconds)).rowcount)
