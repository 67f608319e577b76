"""Tasks, and their results."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from litestar import get, post, put
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from litestar.response import Stream
from msgspec import Struct

from doctriage.service.paging import ResultPage, result_page
from doctriage.service.queues import reviews_wanted
from doctriage.service.remote import check_extractors, known_task
from doctriage.service.results import PAGE
from doctriage.service.status import Status, TaskStatus
from doctriage.web.access import require
from doctriage.web.call import Call
from doctriage.web.downloads import DOWNLOAD, download
from doctriage_shared.errors import UsageError
from doctriage_shared.tasks.load import parse_task

MAX_RESULTS = 1000


class Waiting(Struct):
    name: str
    reviews_wanted: int


class TaskChange(Struct, forbid_unknown_fields=True):
    """`spec` is what a task file holds, or a bare JSON Schema. What is left out stays as it is."""

    spec: dict[str, Any] | None = None
    extractors: list[str] | None = None
    policy: str | None = None
    max_error: float | None = None
    confidence: float | None = None
    audit: float | None = None
    max_spend: float | None = None


@get("/status", role="submit", sync_to_thread=True)
def status(request: Call, task: FromQuery[str | None] = None) -> Status:
    """Of one task, or of all."""
    return request.triage.status(None if task is None else request.stored(task).name)


@get("/tasks", sync_to_thread=True)
def list_tasks(request: Call) -> list[Waiting]:
    """The stored tasks."""
    store = request.store
    return [Waiting(row.name, reviews_wanted(store, row.id)) for row in store.rows()]


@put("/tasks/{name:str}", role="admin", sync_to_thread=True)
def configure(request: Call, name: FromPath[str], data: JSONBody[TaskChange]) -> TaskStatus:
    """Store a task, or change its ladder, policy or spending cap."""
    check_extractors(data.extractors or ())
    task = None if data.spec is None else parse_task(data.spec, name)
    if task and task.name != name:
        raise UsageError(f"the task is named {task.name}, so put it at /api/tasks/{task.name}")
    request.triage.configure(
        task or known_task(request.store, name),
        extractors=data.extractors,
        policy=data.policy,
        max_error=data.max_error,
        confidence=data.confidence,
        audit=data.audit,
        max_spend=data.max_spend,
    )
    return request.triage.status(name).tasks[name]


@post("/train", role="admin", status_code=200, sync_to_thread=True)
def train(request: Call, task: FromQuery[str | None] = None) -> dict[str, Any]:
    """Refit now, and answer when it is done."""
    return request.triage.train(request.stored(task).name)._asdict()


@get("/results", role="submit", sync_to_thread=True)
def results(
    request: Call,
    task: FromQuery[str | None] = None,
    since: FromQuery[int | None] = None,
    all: FromQuery[bool] = False,
    limit: Annotated[int, QueryParameter(ge=1, le=MAX_RESULTS)] = PAGE,
) -> ResultPage:
    """Accepted and reviewed documents. With `all`, which is for admins, drafts and failures too."""
    if all:
        require(request.user, "admin")
    return result_page(request.store, request.stored(task), all, since, limit)


@get("/export", role="submit", media_type=DOWNLOAD, sync_to_thread=True)
def export(
    request: Call,
    task: FromQuery[str | None] = None,
    since: FromQuery[int | None] = None,
    all: FromQuery[bool] = False,
    format: FromQuery[Literal["jsonl", "csv", "xlsx", "html"]] = "jsonl",
) -> Stream:
    """The same results as one file. `html` is for span tasks."""
    if all:
        require(request.user, "admin")
    name = request.stored(task).name
    # If the export fails, or the client leaves, the folder goes with its last reference.
    folder = TemporaryDirectory()
    path = Path(folder.name, "export")
    request.triage.export_to(path, format, name, all=all, since=since)

    def chunks() -> Iterator[bytes]:
        with folder, path.open("rb") as file:
            while chunk := file.read(2**20):
                yield chunk

    return download(f"{name}.{format}", chunks())


ROUTES = [status, list_tasks, configure, train, results, export]
