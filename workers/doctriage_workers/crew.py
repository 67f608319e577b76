"""The workers and the clock of one process, which run for as long as someone needs them."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from doctriage_shared.errors import UsageError
from doctriage_shared.store.steps import QUEUES
from doctriage_shared.store.store import Message
from doctriage_workers.clock import Periodic, resending, ticking
from doctriage_workers.runtime import Runtime

if TYPE_CHECKING:
    from doctriage_workers.broker import Post
    from doctriage_workers.shift import Shift


class Crew:
    """Starts with its first user and stops with its last."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._users = 0
        self._queues: set[str] = set()
        self._grace = 0.0
        self._running = ExitStack()
        self._shift: Shift | None = None
        # Only Redis can carry a message to a worker in another process.
        self._idle_send = self._send if runtime.settings.redis_url else None
        runtime.store.send = self._idle_send

    @property
    def is_working(self) -> bool:
        return self._users > 0

    @contextmanager
    def working(
        self,
        queues: Collection[str] = QUEUES,
        periodic: Sequence[Periodic] = (),
        grace: float | None = None,
    ) -> Iterator[None]:
        """On leaving, work in hand gets `grace` seconds before it is released.

        Without one, paid calls are waited for, unless it is an error or Ctrl-C that ends the work.
        """
        settings = self._runtime.settings
        with self._lock:
            if not self._users:
                self._running.enter_context(self._workers(queues))
                self._queues = set(queues)
            elif set(queues) - self._queues and not settings.redis_url:
                raise UsageError("this client is already working on only some of the queues")
            self._users += 1
        wait = grace or 0
        try:
            with ticking(self._runtime, periodic):
                yield
            wait = settings.call_seconds if grace is None else grace
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._grace = wait
                    self._running.close()

    @cached_property
    def _post(self) -> "Post":
        from doctriage_workers.broker import Post

        return Post(self._runtime.settings)

    def _send(self, message: Message) -> None:
        self._post.send(message)

    @contextmanager
    def _workers(self, queues: Collection[str]) -> Iterator[None]:
        from doctriage_workers.shift import Shift

        runtime = self._runtime
        if not (self._shift and self._shift.resume(queues)):
            self._shift = Shift(runtime, queues)
        runtime.store.send = self._shift.post.send
        try:
            with resending(runtime, self._shift.actors.join):
                yield
        finally:
            self._shift.rest()
            runtime.leases.give_back(self._grace)
            runtime.store.send = self._idle_send
