"""dramatiq's Redis broker, with a consumer that waits on the queue instead of polling it."""

import time
from typing import Any

import redis
from dramatiq.brokers.redis import RedisBroker, _RedisConsumer
from dramatiq.errors import ConnectionClosed
from redis.backoff import NoBackoff
from redis.retry import Retry

from doctriage_shared.errors import DoctriageError, UsageError

_WAIT_SECONDS = 1
_BUSY_SECONDS = 0.005
_SOCKET_SECONDS = 5


def connect(url: str) -> RedisBroker:
    try:
        client = redis.Redis.from_url(
            url,
            socket_timeout=_SOCKET_SECONDS,
            socket_connect_timeout=_SOCKET_SECONDS,
            retry=Retry(NoBackoff(), 1),
        )
    except ValueError:
        raise UsageError("DOCTRIAGE_REDIS_URL should look like redis://host:6379/0") from None
    return _Broker(client=client, middleware=[], namespace="doctriage")  # type: ignore[no-untyped-call]


def ping(url: str) -> None:
    try:
        with connect(url).client as client:
            client.ping()
    except redis.RedisError as error:
        raise DoctriageError(f"Redis cannot be reached: {error}") from None


class _Consumer(_RedisConsumer):
    def __init__(self, broker: RedisBroker, queue_name: str, prefetch: int, timeout: int) -> None:
        super().__init__(broker, queue_name, prefetch, 0)  # type: ignore[no-untyped-call]

    def __next__(self) -> Any:
        try:
            if message := super().__next__():  # type: ignore[no-untyped-call]
                return message
            if self.outstanding_message_count >= self.prefetch:
                time.sleep(_BUSY_SECONDS)
            else:
                # Moving the list's head onto itself blocks until there is one, and takes nothing.
                queue = f"{self.broker.namespace}:{self.queue_name}"
                self.broker.client.blmove(queue, queue, _WAIT_SECONDS, "LEFT", "LEFT")
        except redis.RedisError as error:
            raise ConnectionClosed(error) from None  # type: ignore[no-untyped-call]
        return None


class _Broker(RedisBroker):
    @property
    def consumer_class(self) -> type[_Consumer]:
        return _Consumer
