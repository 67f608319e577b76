"""Threads that want the same kind of transaction at about the same time share one."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from doctriage_shared.errors import StoreUnavailable

Ask = TypeVar("Ask")
Answer = TypeVar("Answer")


class _Line:
    def __init__(self) -> None:
        self.waiting: list[tuple[Any, Future[Any]]] = []
        self.turn = threading.Lock()
        self.served_at = -float("inf")


class Together:
    """So the commits of a task do not grow with the number of calls that are made at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lines: dict[Hashable, _Line] = defaultdict(_Line)

    def do(
        self,
        kind: Hashable,
        serve: Callable[[list[Ask]], Sequence[Answer]],
        ask: Ask,
        spacing: float = 0,
    ) -> Answer:
        """The first to wait serves all that wait by the time that the last group has been served.

        Groups start at least `spacing` seconds apart.
        """
        answer: Future[Answer] = Future()
        with self._lock:
            line = self._lines[kind]
            line.waiting.append((ask, answer))
            is_first = len(line.waiting) == 1
        if is_first:
            with line.turn:
                if (early := line.served_at + spacing - time.monotonic()) > 0:
                    time.sleep(early)
                line.served_at = time.monotonic()
                with self._lock:
                    group, line.waiting = line.waiting, []
                _serve(serve, group)
        return answer.result()


def _serve(
    serve: Callable[[list[Ask]], Sequence[Answer]], group: list[tuple[Ask, Future[Answer]]]
) -> None:
    try:
        answers = serve([ask for ask, _ in group])
    except BaseException as error:
        for member in group:
            if len(group) == 1 or isinstance(error, StoreUnavailable):
                member[1].set_exception(error)
            else:
                # The fault may be one member's, and must not cost the others anything.
                _serve(serve, [member])
    else:
        for (_, waiting), answer in zip(group, answers, strict=True):
            waiting.set_result(answer)
