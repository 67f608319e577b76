"""Delivering a task's changes to its webhooks: in order, at least once, and signed.

The headers and the signature are those of the Standard Webhooks specification.
"""

import base64
import hashlib
import hmac
import secrets
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from sqlalchemy import select, update

from doctriage_shared.logs import log
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import tasks
from doctriage_shared.store.web_tables import webhooks
from doctriage_workers.faults import log_fault

if TYPE_CHECKING:
    from httpx2 import Client


TIMEOUT_SECONDS = 10.0
LEASE_SECONDS = 45.0
FIRST_RETRY_SECONDS = 2.0
LONGEST_RETRY_SECONDS = 3600.0

_SECRET_PREFIX = "whsec_"


class Batch(NamedTuple):
    """The changes up to `cursor`. It has no `body` if none of them is worth sending."""

    cursor: int
    body: bytes | None


NextBatch: TypeAlias = Callable[[Store, TaskRow, int], Batch]
"""Gives a task's changes after a cursor."""


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(24)).decode()


def deliver_due(store: Store, next_batch: NextBatch) -> list[threading.Thread]:
    """Start a thread for each webhook that is behind, so that a slow one holds up no other."""
    behind = (
        select(webhooks)
        .join(tasks)
        .where(webhooks.c.cursor < tasks.c.changes, webhooks.c.due_at <= time.time())
    )
    with store.read() as connection:
        threads = [
            threading.Thread(target=_deliver, args=(store, hook, next_batch), daemon=True)
            for hook in connection.execute(behind)
        ]
    for thread in threads:
        thread.start()
    return threads


class _Lease:
    """Each write checks the `due_at` that the last one left, so one worker delivers at a time."""

    def __init__(self, store: Store, hook: AnyRow) -> None:
        self._store = store
        self._id, self._due_at = hook.id, hook.due_at

    def save(self, seconds: float, **values: Any) -> bool:
        """False if the webhook has been removed, or another worker has it."""
        held = update(webhooks).filter_by(id=self._id, due_at=self._due_at)
        self._due_at = time.time() + seconds
        with self._store.write() as connection:
            return bool(connection.execute(held.values(due_at=self._due_at, **values)).rowcount)


def _deliver(store: Store, hook: AnyRow, next_batch: NextBatch) -> None:
    from httpx2 import Client

    try:
        lease = _Lease(store, hook)
        if lease.save(LEASE_SECONDS):
            # A proxy or a .netrc of the environment must not decide where results go.
            with Client(timeout=TIMEOUT_SECONDS, follow_redirects=False, trust_env=False) as client:
                _catch_up(store, hook, next_batch, lease, client)
    except Exception as error:
        log_fault("a webhook could not be served", error, webhook=hook.id)


def _catch_up(
    store: Store, hook: AnyRow, next_batch: NextBatch, lease: _Lease, client: "Client"
) -> None:
    cursor, failures = hook.cursor, hook.failures
    while cursor < (row := store.row(hook.task_id)).changes:
        cursor, body = next_batch(store, row, cursor)
        if body and (trouble := _post(client, hook, body)):
            wait = min(FIRST_RETRY_SECONDS * 2 ** min(failures, 20), LONGEST_RETRY_SECONDS)
            lease.save(wait, failures=failures + 1, trouble=trouble)
            log.warning("a webhook will be tried again", webhook=hook.id, cause=trouble)
            return
        failures = 0
        if not lease.save(LEASE_SECONDS, cursor=cursor, failures=0, trouble=None):
            return
    lease.save(0)


def _post(client: "Client", hook: AnyRow, body: bytes) -> str | None:
    """What went wrong, if anything. The reply's body is never read."""
    from httpx2 import HTTPError

    try:
        with client.stream("POST", hook.url, content=body, headers=_headers(hook, body)) as reply:
            return None if reply.is_success else f"it answered {reply.status_code}"
    except HTTPError as error:
        return f"it could not be reached ({type(error).__name__})"


def _headers(hook: AnyRow, body: bytes) -> dict[str, str]:
    message, now = f"msg_{hashlib.sha256(body).hexdigest()[:24]}", int(time.time())
    key = base64.b64decode(hook.secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{message}.{now}.".encode() + body, "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": message,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
