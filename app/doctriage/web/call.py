"""A request, with who makes it and what answers it."""

from typing import Any

from litestar import Request
from litestar.concurrency import sync_to_thread
from litestar.datastructures import State

from doctriage.client import Triage
from doctriage.service.remote import known_task
from doctriage.service.tokens import Holder
from doctriage.service.viewing import Viewer
from doctriage.web.metrics import Metrics
from doctriage.web.reports import Reports
from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import MAX_JSON_BYTES, decode_json
from doctriage_shared.sources import MAX_FILE_BYTES
from doctriage_shared.store.store import Store, TaskRow

MAX_BODY_BYTES = MAX_JSON_BYTES
MAX_UPLOAD_BYTES = MAX_FILE_BYTES + 2**20
MAX_FILES = 1000
MAX_JSON_DEPTH = 64


class Services:
    """What all requests share."""

    def __init__(self, triage: Triage) -> None:
        self.triage = triage
        self.viewer = Viewer(triage.runtime)
        self.metrics = Metrics(triage)
        self.reports = Reports(triage)


class Call(Request[Holder, None, State]):
    @property
    def services(self) -> Services:
        services: Services = self.app.state.services
        return services

    @property
    def triage(self) -> Triage:
        return self.services.triage

    @property
    def store(self) -> Store:
        return self.triage.runtime.store

    def stored(self, task: str | None) -> TaskRow:
        """The stored task of that name, or the only one."""
        return self.store.named(known_task(self.store, task))

    async def json(self) -> Any:
        return await sync_to_thread(_decoded, await self.body())


def _decoded(body: bytes) -> Any:
    decoded = decode_json(body, "the request's body")
    level = [decoded]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = [value for value in level if isinstance(value, dict | list)]
        if not nested:
            return decoded
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    raise UsageError(f"the request's body nests deeper than {MAX_JSON_DEPTH} levels")
