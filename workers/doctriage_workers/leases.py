"""Keeps the leases of the work in hand alive, and gives them back on the way out."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from doctriage_shared.errors import StoreUnavailable
from doctriage_shared.logs import log
from doctriage_shared.store.store import Store, Transaction

_RENEWALS_A_LEASE = 5


class Held(NamedTuple):
    task_id: int
    renew: Callable[[Transaction, float], None]
    release: Callable[[Transaction], None]


class Leases:
    def __init__(self, store: Store, seconds: float) -> None:
        self.seconds = seconds
        self._store = store
        self._held: dict[Held, float] = {}
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._keeper: threading.Thread | None = None

    @contextmanager
    def holding(self, held: Held) -> Iterator[None]:
        with self._changed:
            self._held[held] = time.monotonic()
            if self._keeper is None:
                self._keeper = threading.Thread(target=self._keep, name="leases", daemon=True)
                self._keeper.start()
        try:
            yield
        finally:
            with self._changed:
                self._held.pop(held, None)
                self._changed.notify_all()

    def give_back(self, grace: float) -> None:
        """Wait for the work in hand, then release what is left, so that no one waits for it."""
        try:
            with self._changed:
                self._changed.wait_for(lambda: not self._held, grace)
        finally:
            self._each(0, lambda held, tx: held.release(tx))

    def close(self) -> None:
        self._closed.set()

    def _keep(self) -> None:
        interval = self.seconds / _RENEWALS_A_LEASE
        while not self._closed.wait(interval):
            self._each(interval, lambda held, tx: held.renew(tx, self.seconds))

    def _each(self, age: float, act: Callable[[Held, Transaction], None]) -> None:
        with self._changed:
            old = [held for held, since in self._held.items() if time.monotonic() - since >= age]
        try:
            for task_id in {held.task_id for held in old}:
                with self._store.change(task_id) as tx:
                    for held in (held for held in old if held.task_id == task_id):
                        act(held, tx)
        except StoreUnavailable as error:
            log.warning("leases may lapse", cause=str(error))
