"""The broker: in this process when embedded, Redis otherwise. Never dramatiq's global one."""

import time
from collections.abc import Callable

import dramatiq
from dramatiq.brokers.stub import StubBroker

from doctriage_shared.logs import log
from doctriage_shared.settings import Settings
from doctriage_shared.store.steps import QUEUES
from doctriage_shared.store.store import Message

_REST_SECONDS = 2.0


class Post:
    """A broker without middleware: retries, time limits and delays are all kept in SQL."""

    def __init__(
        self, settings: Settings, declare: Callable[[dramatiq.Broker], None] = lambda broker: None
    ) -> None:
        if settings.redis_url is None:
            self.broker: dramatiq.Broker = StubBroker(middleware=[])
        else:
            from doctriage_workers.redis_broker import connect

            self.broker = connect(settings.redis_url)
        for queue in QUEUES:
            self.broker.declare_queue(queue)
        declare(self.broker)
        # No message is ever delayed, so nothing needs to watch those queues.
        self.broker.delay_queues.clear()
        self._down_until = 0.0

    def send(self, message: Message) -> None:
        """A message that cannot be sent is no loss: the clock sends another."""
        if time.monotonic() < self._down_until:
            return
        queue, *ids = message
        try:
            self.broker.enqueue(dramatiq.Message(queue, queue, tuple(ids), {}, {}))
        except Exception as error:
            self._down_until = time.monotonic() + _REST_SECONDS
            log.warning("Redis is unreachable; work waits for it", queue=queue, cause=str(error))
