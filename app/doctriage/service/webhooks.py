"""Subscribing a URL to a task's results."""

from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, select

from doctriage.service.paging import result_page
from doctriage.service.results import Result
from doctriage.service.setup import TaskLike, stored_task
from doctriage_shared.errors import NotFound, UsageError
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import tasks
from doctriage_shared.store.web_tables import webhooks
from doctriage_workers.clock import Periodic
from doctriage_workers.runtime import Runtime
from doctriage_workers.webhooks import Batch, deliver_due, new_secret

BATCH = 100


class Webhook(msgspec.Struct, frozen=True):
    """It is `behind` by so many changes, and has had `failures` in a row, the last by `trouble`."""

    id: int
    task: str
    url: str
    behind: int
    failures: int
    trouble: str | None


class Webhooks:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, url: str, task: TaskLike = None) -> str:
        """Send the task's changes from now on. Returns the secret that signs them."""
        _check_url(url)
        row, secret = stored_task(self._store, task), new_secret()
        with self._store.write() as connection:
            hook = {"task_id": row.id, "url": url, "secret": secret, "cursor": row.changes}
            connection.execute(webhooks.insert(), hook)
        return secret

    def remove(self, id: int) -> None:
        with self._store.write() as connection:
            if not (
                0 < id < 2**63 and connection.execute(delete(webhooks).filter_by(id=id)).rowcount
            ):
                raise NotFound(f"there is no webhook {id}")

    def all(self) -> list[Webhook]:
        behind = tasks.c.changes - webhooks.c.cursor
        chosen = select(
            webhooks.c.id, tasks.c.name, webhooks.c.url, behind, *webhooks.c["failures", "trouble"]
        ).join_from(webhooks, tasks)
        with self._store.read() as connection:
            return [Webhook(*row) for row in connection.execute(chosen.order_by(webhooks.c.id))]


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        usable = parts.scheme in ("http", "https") and host and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise UsageError("a webhook's URL should look like https://host/path")


def next_batch(store: Store, row: TaskRow, since: int) -> Batch:
    page = result_page(store, row, True, since, BATCH)
    told = [_without_draft(result) for result in page.results if result.state != "pending"]
    return Batch(page.cursor, msgspec.json.encode(replace(page, results=told)) if told else None)


def _without_draft(result: Result) -> Result:
    """A receiver must never take a draft for a result."""
    if result.state != "review":
        return result
    return replace(result, data=None, level=None, p_easy=None, reasons=[])


def _deliver(runtime: Runtime) -> None:
    deliver_due(runtime.store, next_batch)


DELIVERY = Periodic("webhooks", 1.0, _deliver)
