"""What the page needs of a document: its text and pages, its form, and checks as it is edited."""

from bisect import bisect_left
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import select

from doctriage.service.locating import locate
from doctriage_shared.content import Box, Page
from doctriage_shared.errors import NotFound
from doctriage_shared.places import Places
from doctriage_shared.records import Data, Path, Reason
from doctriage_shared.store.dossiers import find_document, load_originals
from doctriage_shared.store.tables import contents
from doctriage_shared.tasks.record import RecordTask
from doctriage_shared.tasks.span import SpanTask
from doctriage_shared.tasks.sums import Sum
from doctriage_shared.tasks.task import Task
from doctriage_workers.runtime import Runtime

_KEPT_OPEN = 16


class View(Struct, frozen=True):
    """`form` is what the `editor` of that name is built from. Offsets count code points."""

    text: str
    pages: tuple[Page, ...]
    editor: str
    form: Any


class SumState(Struct, frozen=True):
    """A declared sum. It `holds` or not once it can be worked out; `broken` says where not."""

    written: str
    holds: bool | None
    value: float | None
    broken: list[Reason]


class Checked(Struct, frozen=True):
    """Data as it would be stored, with what is wrong with it, and where its values are printed."""

    data: Data
    problems: tuple[Reason, ...]
    sums: list[SumState]
    places: list[tuple[Path, int, int]]


class _Opened(NamedTuple):
    id: int
    task: Task
    places: Places


class Viewer:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._store = runtime.store
        # A document's index of places is built once for all the checks of one review.
        self._places = lru_cache(_KEPT_OPEN)(self._load_places)

    def view(self, id: str) -> View:
        _, task, places = self._open(id)
        return View(places.content.text, places.content.pages, *_form(task))

    def words(self, id: str, page: int) -> tuple[Box, ...]:
        content = self._open(id, page).places.content
        starts = [each.start for each in content.pages[page : page + 2]] + [len(content.text)]
        first, last = (bisect_left(content.boxes, at, key=lambda b: b.start) for at in starts[:2])
        return content.boxes[first:last]

    def image(self, id: str, page: int) -> bytes:
        opened = self._open(id, page)
        return self._runtime.render(opened.id, opened.places.content, [page])[0]

    def original(self, id: str) -> tuple[str, bytes]:
        """The file's name and bytes."""
        document = find_document(self._store, id)
        with self._store.read() as connection:
            found = load_originals(connection, [document.id])
        if not found:
            raise NotFound(f"the file of {document.name} was never stored")
        return document.name, found[document.id][0]

    def check(self, id: str, given: Data) -> Checked:
        _, task, places = self._open(id)
        answer = task.typed(given, places.content)
        if not isinstance(task, RecordTask):
            return Checked(answer.data, answer.problems, [], [])
        found = locate(task.cells(answer.data), places)
        return Checked(
            answer.data,
            answer.problems,
            [_sum_state(declared, answer.data) for declared in task.sums],
            [(path, place.start, place.end) for path, place in found],
        )

    def _open(self, id: str, page: int | None = None) -> _Opened:
        document = find_document(self._store, id)
        spec_id = self._store.row(document.task_id).spec_id
        with self._store.read() as connection:
            task = self._store.task(connection, spec_id)
        places = self._places(document.id, task.spec.locale)
        if page is not None and not 0 <= page < len(places.content.pages):
            raise NotFound(f"{document.name} has no page {page}: pages count from 0")
        return _Opened(document.id, task, places)

    def _load_places(self, document_id: int, locale: str | None) -> Places:
        with self._store.read() as connection:
            content = connection.scalar(
                select(contents.c.content).filter_by(document_id=document_id)
            )
        if content is None:
            raise NotFound("the document has not been read, so there is nothing to show")
        return Places(content, locale)


def _form(task: Task) -> tuple[str, Any]:
    if isinstance(task, SpanTask):
        return "spans", {"classes": task.classes, "targets": task.targets}
    assert isinstance(task, RecordTask)
    return "record", task.root


def _sum_state(declared: Sum, data: Data) -> SumState:
    checks = list(declared.check(data))
    broken = [check.reason for check in checks if not check.holds]
    value = round(checks[0].left, 4) if checks and not declared.table else None
    return SumState(declared.written, not broken if checks else None, value, broken)
