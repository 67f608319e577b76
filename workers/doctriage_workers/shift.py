"""The threads that take the messages of some queues."""

import threading
from collections.abc import Collection

from dramatiq import Worker

from doctriage_workers.actors import Actors
from doctriage_workers.broker import Post
from doctriage_workers.runtime import Runtime

REST_SECONDS = 0.5
"""Threads take a second to end, so `run` in a loop would pile them up if each had its own."""

_IDLE_MILLISECONDS = 500


class Shift:
    def __init__(self, runtime: Runtime, queues: Collection[str]) -> None:
        self.actors = Actors(runtime, queues)
        self.post = Post(runtime.settings, self.actors.declare)
        self._workers = [
            Worker(
                self.post.broker,
                queues={queue},
                worker_threads=threads,
                worker_timeout=_IDLE_MILLISECONDS,
            )
            for queue, threads in self.actors.threads.items()
        ]
        self._lock = threading.Lock()
        self._ending: threading.Timer | None = None
        for worker in self._workers:
            worker.start()

    def rest(self) -> None:
        """Take no more work, and end unless resumed soon."""
        self.actors.stopping.set()
        with self._lock:
            self._ending = threading.Timer(REST_SECONDS, self._end)
            self._ending.daemon = True
            self._ending.start()

    def resume(self, queues: Collection[str]) -> bool:
        """False if it has ended, or serves other queues."""
        with self._lock:
            if self._ending is None or set(queues) != self.actors.threads.keys():
                return False
            self._ending.cancel()
            self._ending = None
        self.actors.stopping.clear()
        return True

    def _end(self) -> None:
        with self._lock:
            if self._ending is not threading.current_thread():
                return
            self._ending = None
        for worker in self._workers:
            # Its threads hold nothing of ours now, so no one needs to wait for them.
            threading.Thread(target=worker.stop, daemon=True).start()
