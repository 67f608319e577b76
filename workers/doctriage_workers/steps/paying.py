"""Paid calls: recorded before they are made, counted against the cap, and never made twice."""

import time
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, delete, select

from doctriage_shared.errors import Blocked, Conflict, Outage, StoreUnavailable
from doctriage_shared.store import lanes, steps
from doctriage_shared.store.sql import update_all
from doctriage_shared.store.steps import Lease
from doctriage_shared.store.tables import calls
from doctriage_workers.extractors.extraction import UNSTORABLE
from doctriage_workers.extractors.extractor import Call
from doctriage_workers.runtime import Runtime

_KEEP_TRYING_SECONDS = 120

_ANSWERED = select(calls.c.answer).where(
    calls.c.document_id == bindparam("document_id"),
    calls.c.extractor == bindparam("extractor"),
    calls.c.request == bindparam("request"),
    calls.c.stands,
    calls.c.answer.is_not(None),
)
_START = calls.insert().returning(calls.c.id)


class _Paid(NamedTuple):
    call_id: int
    answer: Call
    cost: float


class Payer:
    """`Job.pay` for one document. It adds up the tokens and cost of the calls that it serves."""

    def __init__(self, runtime: Runtime, lease: Lease, document_id: int) -> None:
        self._runtime, self._store, self._lease = runtime, runtime.store, lease
        self._for = {"document_id": document_id, "extractor": lease.lane.extractor}
        self._served: list[Call] = []

    @property
    def tokens_in(self) -> int:
        return sum(answer.tokens_in for answer in self._served)

    @property
    def tokens_out(self) -> int:
        return sum(answer.tokens_out for answer in self._served)

    @property
    def cost(self) -> float:
        return sum(map(self._cost_of, self._served), 0.0)

    def __call__(self, key: str, call: Callable[[], Call]) -> Call:
        """It may be called from several threads at once."""
        request = self._for | {"request": key}
        answer = self._after_the_rate_limit(request) or self._pay(request, call)
        self._served.append(answer)
        return answer

    @cached_property
    def _price(self) -> tuple[float, float] | None:
        return self._runtime.settings.price_of(self._lease.lane.extractor)

    def _after_the_rate_limit(self, request: dict[str, Any]) -> Call | None:
        """Wait for a turn, unless the answer is already paid for."""
        if rate := self._runtime.settings.calls_per_minute:
            with self._store.read() as connection:
                if earlier := _answered(connection, request):
                    return earlier
            slot = lanes.book_call(self._store, self._lease.lane.extractor, 60 / rate)
            time.sleep(max(slot - time.time(), 0))
        return None

    def _pay(self, request: dict[str, Any], call: Callable[[], Call]) -> Call:
        # The slot is kept until the answer is stored, so a crash loses no more than there are.
        with self._runtime.call_slots:
            started = self._start(request)
            if isinstance(started, Call):
                return started
            answer = self._make(started, call)
            paid = _Paid(started, answer, self._cost_of(answer))
            self._insist(self._keep, paid)
        self._insist(self._count, paid)
        return answer

    def _start(self, request: dict[str, Any]) -> Call | int:
        """The answer already paid for, or the id of a new attempt."""
        # This needs no lock on the task, and with many calls at once it would queue for it.
        with self._store.write() as connection:
            if earlier := _answered(connection, request):
                return earlier
            task = steps.task_if_held(self._lease, connection)
            if task is None:
                raise Conflict("the document was deleted, or another worker has taken it over")
            cap = task.max_spend
            if cap is not None and self._price is None:
                raise Blocked(unpriced(self._lease.lane.extractor))
            if cap is not None and task.spent >= cap:
                raise Blocked(f"the spending cap of {cap:g} is reached: raise it with --max-spend")
            call_id: int = connection.execute(_START, request | {"at": time.time()}).scalar_one()
            return call_id

    def _make(self, call_id: int, call: Callable[[], Call]) -> Call:
        try:
            return _storable(call())
        except (Outage, Blocked):
            with self._store.change(self._lease.row.id) as tx:
                tx.execute(delete(calls).where(calls.c.id == call_id))
            raise

    def _insist(self, write: Callable[[list[_Paid]], list[None]], paid: _Paid) -> None:
        """What has been paid for outlasts a database that is down for a while."""
        deadline = time.monotonic() + _KEEP_TRYING_SECONDS
        while True:
            try:
                return self._runtime.together.do((write.__name__, self._lease.row.id), write, paid)
            except StoreUnavailable:
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)

    def _keep(self, paid: list[_Paid]) -> list[None]:
        """Needs no lease: a late answer is kept for whoever has the document now."""
        rows = {
            call_id: {"answer": answer, "cost": cost}
            | {"tokens_in": answer.tokens_in, "tokens_out": answer.tokens_out}
            for call_id, answer, cost in paid
        }
        with self._store.write() as connection:
            update_all(connection, calls, rows)
        return [None] * len(paid)

    def _count(self, paid: list[_Paid]) -> list[None]:
        """Apart from keeping, so that no slot is idle while the task's lock is waited for."""
        with self._store.change(self._lease.row.id) as tx:
            for _, answer, cost in paid:
                tx.row.tokens_in += answer.tokens_in
                tx.row.tokens_out += answer.tokens_out
                tx.row.spent += cost
        return [None] * len(paid)

    def _cost_of(self, answer: Call) -> float:
        price_in, price_out = self._price or (0.0, 0.0)
        return (answer.tokens_in * price_in + answer.tokens_out * price_out) / 1e6


def _answered(connection: Connection, request: dict[str, Any]) -> Call | None:
    earlier = connection.execute(_ANSWERED, request).scalar()
    return msgspec.convert(earlier, Call) if earlier else None


def _storable(answer: Call) -> Call:
    try:
        answer.text.encode()
    except UnicodeEncodeError:
        return msgspec.structs.replace(answer, text="", fault=UNSTORABLE)
    return answer


def unpriced(extractor: str) -> str:
    return (
        "a spending cap needs the price of a million input and output tokens: "
        f"set DOCTRIAGE_PRICES={extractor}=IN/OUT"
    )
