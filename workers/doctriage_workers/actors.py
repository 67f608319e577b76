"""The four actors. Each leases some steps, and calls a plain function that records the result."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import dramatiq

from doctriage_shared.errors import StoreUnavailable
from doctriage_shared.store import steps
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.steps import QUEUES, Lease
from doctriage_workers.faults import log_fault
from doctriage_workers.leases import Held
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps import extracting, labelling, routing, training

MOST_TRIES = 5
CALLS_A_MESSAGE = 4
"""A lane's messages come one after another, too slowly to start each of many hosted calls."""
FIRST_BATCH, LARGEST_BATCH = 4, 128
BATCH_SECONDS = 0.25
"""A batch is sized to take about this long: commits are shared, and urgent work waits little."""


class Work(NamedTuple):
    """`give_up` settles a document whose step has crashed, or killed its worker, too often."""

    perform: Callable[[Runtime, Lease], None]
    give_up: Callable[[Runtime, Lease, str], None]


_WORK = {
    "label": Work(labelling.label, labelling.fail),
    "route": Work(routing.route, labelling.fail),
    "extract": Work(extracting.extract, extracting.give_up),
}


def declare_actors(
    broker: dramatiq.Broker, runtime: Runtime, served: Collection[str], stopping: threading.Event
) -> None:
    sizes: dict[int, int] = defaultdict(lambda: FIRST_BATCH)

    lanes: dict[int, AnyRow] = {}

    def find_lane(lane_id: int) -> AnyRow | None:
        """For its task and its queue, which never change."""
        if lane_id not in lanes and (found := steps.find_lane(runtime.store, lane_id)):
            lanes[lane_id] = found
        return lanes.get(lane_id)

    def work(lane: AnyRow, ticket: int) -> None:
        for _ in range(CALLS_A_MESSAGE):
            size, seconds = sizes[lane.id], runtime.leases.seconds
            lease = steps.claim(runtime.store, lane, ticket, size, seconds, served)
            if lease is None:
                return
            began = time.monotonic()
            _perform(runtime, lease)
            sizes[lane.id] = _next_size(size, len(lease.steps), time.monotonic() - began)
            if stopping.is_set() or not lease.hosted:
                return

    def act(lane_id: int, ticket: int) -> None:
        try:
            lane = None if stopping.is_set() else find_lane(lane_id)
            if lane and lane.queue == "train":
                training.on_message(runtime, lane, ticket)
            elif lane:
                work(lane, ticket)
        except Exception as error:
            if isinstance(error, StoreUnavailable):
                runtime.store_fault = error
            if not stopping.is_set():
                log_fault("a step failed and will be tried again", error, lane=lane_id)
        runtime.progress.set()

    for queue in QUEUES:
        dramatiq.Actor(
            act, broker=broker, actor_name=queue, queue_name=queue, priority=0, options={}
        )
    broker.delay_queues.clear()


def _next_size(size: int, done: int, seconds: float) -> int:
    if done < size and seconds < BATCH_SECONDS:
        return size
    # At least two, so that the readers can work side by side.
    return min(max(int(done * BATCH_SECONDS / max(seconds, 1e-3)), 2), 4 * size, LARGEST_BATCH)


def _perform(runtime: Runtime, lease: Lease) -> None:
    queue, task_id = lease.lane.queue, lease.row.id
    held = Held(task_id, partial(steps.renew, lease), partial(steps.release, lease))
    most_tries = runtime.settings.max_attempts if lease.hosted else MOST_TRIES
    with runtime.leases.holding(held):
        try:
            if lease.tries >= most_tries:
                cause = f"the {queue} step broke off {lease.tries} times: see the worker's log"
                _WORK[queue].give_up(runtime, lease, cause)
            else:
                _WORK[queue].perform(runtime, lease)
        except Exception as error:
            with runtime.store.change(task_id) as tx:
                steps.release(lease, tx, tried=not isinstance(error, StoreUnavailable))
            raise
        for successor in lease.successors:
            _perform(runtime, successor)
