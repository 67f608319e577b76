"""Finding documents by name, id or the values outside their tables."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, delete, select, update

from doctriage.service.results import RESULTS
from doctriage.service.status import STATES
from doctriage_shared.errors import UsageError
from doctriage_shared.jsonfiles import whole_characters
from doctriage_shared.records import State
from doctriage_shared.store.dossiers import load_names
from doctriage_shared.store.sql import AnyRow, insert_all, insert_if_absent
from doctriage_shared.store.store import Store, TaskRow, Transaction
from doctriage_shared.store.tables import documents
from doctriage_shared.store.web_tables import search_cursors, search_entries
from doctriage_shared.tasks.task import Task
from doctriage_shared.values.numbers import show_number
from doctriage_workers.clock import Periodic
from doctriage_workers.runtime import Runtime

PAGE = 50
MAX_TERMS = 10
MAX_QUERY_LENGTH = 500

_AT_ONCE = 250
_LONGEST_WORDS = 1000
_LONGEST_CAPTION = 120


class Listed(Struct, frozen=True):
    """`caption` is the start of its data, or why it failed."""

    id: str
    name: str
    state: State
    caption: str
    arrived: float


class Listing(Struct, frozen=True):
    """Newest first. Give `next` as `before` for the following page.

    It is not `complete` while the index is still catching up with a large batch.
    """

    documents: list[Listed]
    next: int | None
    complete: bool


def search(
    store: Store, row: TaskRow, query: str, state: str | None, before: int | None
) -> Listing:
    terms = _folded(query).split()
    if len(terms) > MAX_TERMS or len(query) > MAX_QUERY_LENGTH:
        raise UsageError(f"search for at most {MAX_TERMS} words and {MAX_QUERY_LENGTH} characters")
    if state and state not in STATES:
        raise UsageError(f"{state} is not a state: use {', '.join(STATES)}")
    complete = _index_some(store, row)
    before = min(max(before or 2**62, 0), 2**62)
    with store.read() as connection:
        if terms:
            ids = _matching(connection, row, terms, state, before)
        else:
            ids = _newest(connection, row, [state] if state else STATES, before)
        shown = (
            select(*documents.c["uid", "name", "state"], search_entries.c.caption, documents.c.at)
            .outerjoin_from(documents, search_entries)
            .where(documents.c.id.in_(ids[:PAGE]))
            .order_by(documents.c.id.desc())
        )
        found = [
            Listed(d.uid, d.name, d.state, d.caption or "", d.at) for d in connection.execute(shown)
        ]
    return Listing(found, ids[PAGE - 1] if len(ids) > PAGE else None, complete)


def _matching(
    connection: Connection, row: TaskRow, terms: list[str], state: str | None, before: int
) -> list[int]:
    entry = search_entries.c
    chosen = select(entry.document_id).where(
        *(entry.words.contains(term, autoescape=True) for term in terms),
        entry.task_id == row.id,
        entry.document_id < before,
    )
    if state:
        chosen = chosen.where(entry.state == state)
    return list(connection.scalars(chosen.order_by(entry.document_id.desc()).limit(PAGE + 1)))


def _newest(connection: Connection, row: TaskRow, states: Sequence[str], before: int) -> list[int]:
    """Asks for each state apart, so that one index serves every filter."""
    chosen = select(documents.c.id).where(documents.c.task_id == row.id, documents.c.id < before)
    chosen = chosen.order_by(documents.c.id.desc()).limit(PAGE + 1)
    ids = (key for state in states for key in connection.scalars(chosen.filter_by(state=state)))
    return sorted(ids, reverse=True)[: PAGE + 1]


def index_all(runtime: Runtime) -> None:
    for row in runtime.store.rows():
        while not _index_some(runtime.store, row):
            continue


def _index_some(store: Store, row: TaskRow) -> bool:
    """Take in the oldest changes that the index lacks. Returns whether those were all."""
    with store.read() as connection:
        if not _unindexed(connection, row):
            return True
    with store.change(row.id) as tx:
        if changed := _unindexed(tx.connection, tx.row):
            _index(tx, changed)
            insert_if_absent(tx.connection, search_cursors, task_id=row.id)
            ours = update(search_cursors).filter_by(task_id=row.id)
            tx.execute(ours.values(change=changed[-1].change, spec_id=tx.row.spec_id))
    return len(changed) < _AT_ONCE


def _unindexed(connection: Connection, row: TaskRow) -> Sequence[AnyRow]:
    """A changed task may have other fields or hide its drafts, so its index starts again."""
    cursor = select(search_cursors.c.change).filter_by(task_id=row.id, spec_id=row.spec_id)
    done = connection.scalar(cursor) or 0
    changed = RESULTS.where(documents.c.task_id == row.id, documents.c.change > done)
    return connection.execute(changed.order_by(documents.c.change).limit(_AT_ONCE)).all()


def _index(tx: Transaction, changed: Sequence[AnyRow]) -> None:
    ids = [document.id for document in changed]
    known_as, task = load_names(tx.connection, ids), tx.task
    entries = [
        {"task_id": tx.row.id} | _entry(task, document, known_as[document.id])
        for document in changed
    ]
    tx.execute(delete(search_entries).where(search_entries.c.document_id.in_(ids)))
    insert_all(tx.connection, search_entries, entries)


def _entry(task: Task, document: AnyRow, known_as: list[str]) -> dict[str, Any]:
    values = [document.cause.text] if document.state == "failed" else _values(task, document)
    return {
        "document_id": document.id,
        "state": document.state,
        "caption": whole_characters(" · ".join(values)[:_LONGEST_CAPTION]),
        "words": _folded(" ".join([document.uid, *known_as, " ".join(values)[:_LONGEST_WORDS]])),
    }


def _values(task: Task, document: AnyRow) -> list[str]:
    """Only what any reviewer may see: gold, or a draft unless the task hides it. Sender first."""
    if document.state in ("pending", "review") and task.spec.review.hide_draft:
        return []
    data = document.gold or (document.draft and document.draft.data) or {}
    cells = sorted(task.cells(task.header(data)), key=lambda c: c.field.name != task.spec.sender)
    return list(_shown(cell.value for cell in cells))


def _shown(values: Iterable[Any]) -> Iterable[str]:
    for value in values:
        if value is not None and not isinstance(value, bool):
            yield show_number(value) if isinstance(value, float) else str(value)


def _folded(text: str) -> str:
    """Without case or accents, and with either decimal mark the same."""
    text = whole_characters(text).casefold().replace(",", ".")
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


INDEXING = Periodic("search", 5.0, index_all)
