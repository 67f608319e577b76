"""Paid calls: recorded before they are made, counted against the cap, and never made twice."""

import time
from collections.abc import Callable
from typing import Any

import msgspec
from sqlalchemy import bindparam, delete, select

from doctriage_shared.errors import Blocked, Conflict, Outage, StoreUnavailable
from doctriage_shared.store import lanes, steps
from doctriage_shared.store.sql import update_all
from doctriage_shared.store.steps import Lease
from doctriage_shared.store.tables import calls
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


class Payer:
    """`Job.pay` for one document. It adds up the tokens and cost of the calls that it serves."""

    def __init__(self, runtime: Runtime, lease: Lease, document_id: int) -> None:
        self._store = runtime.store
        self._slots = runtime.call_slots
        self._lease = lease
        self._for = {"document_id": document_id, "extractor": lease.lane.extractor}
        self._price = runtime.settings.price_of(lease.lane.extractor)
        self._rate = runtime.settings.calls_per_minute
        self.tokens_in = self.tokens_out = 0
        self.cost = 0.0

    def __call__(self, key: str, call: Callable[[], Call]) -> Call:
        if self._rate:
            slot = lanes.book_call(self._store, self._lease.lane.extractor, 60 / self._rate)
            time.sleep(max(slot - time.time(), 0))
        started = self._start(key)
        # The slot is kept until the answer is stored, so a crash loses no more than there are.
        with self._slots:
            answer = started if isinstance(started, Call) else self._make(started, call)
        self.tokens_in += answer.tokens_in
        self.tokens_out += answer.tokens_out
        self.cost += self._cost_of(answer)
        return answer

    def _start(self, key: str) -> Call | int:
        """The answer already paid for, or the id of a new attempt."""
        request = self._for | {"request": key}
        # This needs no lock on the task, and with many calls at once it would queue for it.
        with self._store.write() as connection:
            if earlier := connection.execute(_ANSWERED, request).scalar():
                return msgspec.convert(earlier, Call)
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
            answer = call()
        except (Outage, Blocked):
            with self._store.change(self._lease.row.id) as tx:
                tx.execute(delete(calls).where(calls.c.id == call_id))
            raise
        deadline = time.monotonic() + _KEEP_TRYING_SECONDS
        while True:
            try:
                self._keep(call_id, answer)
                return answer
            except StoreUnavailable:
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)

    def _keep(self, call_id: int, answer: Call) -> None:
        """Needs no lease: a late answer is kept for whoever has the document now."""
        spent: dict[str, Any] = {
            "tokens_in": answer.tokens_in,
            "tokens_out": answer.tokens_out,
            "cost": self._cost_of(answer),
        }
        with self._store.change(self._lease.row.id) as tx:
            update_all(tx.connection, calls, {call_id: {"answer": answer, **spent}})
            tx.row.tokens_in += answer.tokens_in
            tx.row.tokens_out += answer.tokens_out
            tx.row.spent += spent["cost"]

    def _cost_of(self, answer: Call) -> float:
        price_in, price_out = self._price or (0.0, 0.0)
        return (answer.tokens_in * price_in + answer.tokens_out * price_out) / 1e6


def unpriced(extractor: str) -> str:
    return (
        "a spending cap needs the price of a million input and output tokens: "
        f"set DOCTRIAGE_PRICES={extractor}=IN/OUT"
    )
