"""The four actors. Each leases some steps, and hands them to plain code that records the result."""

import threading
import time
from collections import defaultdict
from collections.abc import Collection
from functools import partial

import dramatiq

from doctriage_shared.errors import StoreUnavailable
from doctriage_shared.store import steps
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.steps import Lease
from doctriage_shared.store.store import Message
from doctriage_workers.faults import log_fault
from doctriage_workers.leases import Held
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps import training, trouble
from doctriage_workers.steps.hand import Hand

MOST_TRIES = 5
MOST_HELPERS = 7
NO_TICKET = 0
FIRST_BATCH, LARGEST_BATCH = 4, 128
BATCH_SECONDS = 0.25
"""A batch is sized to take about this long: commits are shared, and urgent work waits little."""


class Actors:
    """Those of one process, for the queues that it serves."""

    def __init__(self, runtime: Runtime, served: Collection[str]) -> None:
        self.stopping = threading.Event()
        # Each queue has its own threads, so that slow calls to a model never hold up routing.
        # Spare ones do the bookkeeping before and after a call while every slot is in use.
        callers = runtime.settings.concurrency * 3 // 2
        threads = {"label": 2, "route": 1, "extract": callers, "train": 1}
        self.threads = {queue: threads[queue] for queue in served}
        self._runtime = runtime
        self._lanes: dict[int, AnyRow] = {}
        self._sizes: dict[int, int] = defaultdict(lambda: FIRST_BATCH)
        self._busy: dict[str, set[int]] = {queue: set() for queue in served}

    def declare(self, broker: dramatiq.Broker) -> None:
        for queue in self.threads:
            act = partial(self._act, queue)
            dramatiq.Actor(
                act, broker=broker, actor_name=queue, queue_name=queue, priority=0, options={}
            )

    def join(self, lane: AnyRow) -> None:
        """Work on a lane whose message is elsewhere, if its queue is served here and is idle."""
        if lane.queue in ("label", "route") and self._busy.get(lane.queue) == set():
            self._send(lane)

    def _send(self, lane: AnyRow) -> None:
        if send := self._runtime.store.send:
            send(Message(lane.queue, lane.id, NO_TICKET))

    def _act(self, queue: str, lane_id: int, ticket: int) -> None:
        runtime = self._runtime
        self._busy[queue].add(threading.get_ident())
        try:
            lane = None if self.stopping.is_set() else self._lane(lane_id)
            if lane and queue == "train":
                training.on_message(runtime, lane, ticket)
            elif lane and not (queue == "extract" and trouble.is_for_others(runtime, lane)):
                self._work(lane, ticket)
        except Exception as error:
            if isinstance(error, StoreUnavailable):
                runtime.store_fault = error
            if not self.stopping.is_set():
                log_fault("a step failed and will be tried again", error, lane=lane_id)
        finally:
            self._busy[queue].remove(threading.get_ident())
            runtime.progress.set()

    def _lane(self, lane_id: int) -> AnyRow | None:
        """For its task and its queue, which never change."""
        if lane_id not in self._lanes and (found := steps.find_lane(self._runtime.store, lane_id)):
            self._lanes[lane_id] = found
        return self._lanes.get(lane_id)

    def _work(self, lane: AnyRow, ticket: int) -> None:
        runtime = self._runtime
        while not self.stopping.is_set():
            size = self._sizes[lane.id]
            claim = partial(
                steps.claim, runtime.store, lane, most=size, seconds=runtime.leases.seconds
            )
            if (lease := runtime.together.do(("claim", lane.id), claim, ticket)) is None:
                return
            if lease.others_wait:
                for _ in range(self._helpers_wanted(lease, ticket)):
                    self._send(lane)
            began = time.monotonic()
            perform(runtime, lease, self.threads.keys())
            self._sizes[lane.id] = _next_size(size, len(lease.steps), time.monotonic() - began)
            # A lane's messages come one after another, too slowly to start each of many hosted
            # calls. So a caller stays with its lane, while another is free for other lanes.
            if not lease.hosted or len(self._busy[lane.queue]) == self.threads[lane.queue]:
                return

    def _helpers_wanted(self, lease: Lease, ticket: int) -> int:
        """How many messages to send beside the lane's own."""
        if not lease.hosted:
            # A process that has joined a lane gets none of its messages.
            return int(ticket == NO_TICKET)
        queue = lease.lane.queue
        if (busy := len(self._busy[queue])) >= self._runtime.settings.concurrency:
            return 0
        # Were each busy thread to ask for so many, there would be about one for each thread.
        return min(max(self.threads[queue] // busy - 1, 1), MOST_HELPERS)


def _next_size(size: int, done: int, seconds: float) -> int:
    if done < size and seconds < BATCH_SECONDS:
        return size
    # At least two, so that the readers can work side by side.
    return min(max(int(done * BATCH_SECONDS / max(seconds, 1e-3)), 2), 4 * size, LARGEST_BATCH)


def perform(runtime: Runtime, lease: Lease, served: Collection[str] = ()) -> None:
    """Take the leased steps. Those after them may be taken too, if their queues are `served`."""
    queue, task_id = lease.lane.queue, lease.row.id
    held = Held(task_id, partial(steps.renew, lease), partial(steps.release, lease))
    most_tries = runtime.settings.max_attempts if lease.hosted else MOST_TRIES
    with runtime.leases.holding(held):
        try:
            if lease.tries >= most_tries:
                cause = f"the {queue} step broke off {lease.tries} times: see the worker's log"
                Hand(runtime, lease).give_up(cause)
            else:
                Hand(runtime, lease).work(served)
        except Exception as error:
            with runtime.store.change(task_id) as tx:
                steps.release(lease, tx, tried=not isinstance(error, StoreUnavailable))
            raise
