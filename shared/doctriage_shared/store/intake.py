"""New documents into the store. The same bytes for the same task are one document."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from secrets import SystemRandom
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, exists, select

from doctriage_shared.chunks import chunks
from doctriage_shared.errors import Unreadable
from doctriage_shared.records import Reason
from doctriage_shared.sources import Source
from doctriage_shared.store import steps
from doctriage_shared.store.sql import DOCUMENT_IDS, AnyRow, insert_all, update_all
from doctriage_shared.store.store import Store, TaskRow, Transaction
from doctriage_shared.store.tables import contents, documents, names, originals

BATCH = 250
BATCH_BYTES = 32 * 2**20

_random = SystemRandom().random


class Arrival(NamedTuple):
    uid: str
    source: Source
    data: bytes
    problem: str | None


class Entered(NamedTuple):
    name: str
    document_id: int
    uid: str
    new: bool = False
    problem: str | None = None


_KNOWN = select(
    *documents.c["id", "uid", "state", "given_to", "released", "format", "cause"]
).where(documents.c.uid.in_(bindparam("uids", expanding=True)))
_REFUSALS = delete(documents).where(
    documents.c.task_id == bindparam("task"),
    documents.c.state == "failed",
    documents.c.name.in_(bindparam("names", expanding=True)),
    ~exists().where(originals.c.document_id == documents.c.id),
)
_ADD = documents.insert().returning(documents.c.uid, documents.c.id)
_NAMES = select(names.c.document_id, names.c.name).where(names.c.document_id.in_(DOCUMENT_IDS))


def enter(
    store: Store,
    row: TaskRow,
    sources: Iterable[Source],
    *,
    urgent: bool = False,
    draw: Callable[[str], float] = lambda uid: _random(),
) -> Iterator[Entered]:
    """Store each source and queue it. What is yielded has been committed."""
    for batch in arrivals(row, sources):
        with store.change(row.id) as tx:
            entered = admit(tx, batch, urgent=urgent, draw=draw)
        yield from entered


def arrivals(row: TaskRow, sources: Iterable[Source]) -> Iterator[list[Arrival]]:
    """The sources with their bytes, in batches that each suit one transaction."""
    batch: list[Arrival] = []
    size = 0
    for source in sources:
        try:
            data, problem = source.read(), None
        except Unreadable as error:
            data, problem = b"", str(error)
        digest = hashlib.sha256(f"{row.name}\0{problem and source.name}\0".encode())
        digest.update(data)
        batch.append(Arrival(digest.hexdigest()[:24], source, data, problem))
        size += len(data)
        if len(batch) == BATCH or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def admit(
    tx: Transaction,
    batch: list[Arrival],
    *,
    urgent: bool = False,
    draw: Callable[[str], float] = lambda uid: _random(),
) -> list[Entered]:
    hosted = tuple(rung.recipient for rung in tx.row.ladder if rung.hosted)
    known = tx.execute(_KNOWN, {"uids": [arrival.uid for arrival in batch]}).all()
    ids = {document.uid: document.id for document in known}
    new: dict[str, Arrival] = {}
    for arrival in batch:
        if arrival.uid not in ids:
            new.setdefault(arrival.uid, arrival)
    shared = {"task_id": tx.row.id, "urgent": urgent, "given_to": hosted, "at": tx.now}
    rows = [shared | _new_row(tx, arrival, draw(uid)) for uid, arrival in new.items()]
    if rows:
        ids |= dict(tx.execute(_ADD, rows).all())
    readable = {ids[uid]: arrival.data for uid, arrival in new.items() if not arrival.problem}
    insert_all(
        tx.connection, originals, [{"document_id": d, "bytes": b} for d, b in readable.items()]
    )
    priority = steps.URGENT if urgent else steps.NORMAL
    steps.schedule(tx, [steps.Next(d, "label", priority, len(b)) for d, b in readable.items()])
    _add_names(tx, [(ids[arrival.uid], arrival.source.name) for arrival in batch], known)
    _give(tx, [document for document in known if not set(hosted) <= set(document.given_to)], hosted)
    _forget_refusals(tx, batch)
    _read_again(tx, known, {arrival.uid: arrival for arrival in batch if not arrival.problem})
    return [
        Entered(a.source.name, ids[a.uid], a.uid, new.get(a.uid) is a, a.problem) for a in batch
    ]


def as_entered(store: Store, document_ids: Iterable[int]) -> list[Entered]:
    chosen = select(documents.c.name, documents.c.id, documents.c.uid)
    with store.read() as connection:
        return [
            Entered(*document)
            for ids in chunks(sorted(document_ids), 1000)
            for document in connection.execute(chosen.where(documents.c.id.in_(ids)))
        ]


def _new_row(tx: Transaction, arrival: Arrival, draw: float) -> dict[str, Any]:
    return {
        "uid": arrival.uid,
        "name": arrival.source.name,
        "format": arrival.source.format,
        "state": "failed" if arrival.problem else "pending",
        "cause": Reason("unreadable", arrival.problem) if arrival.problem else None,
        "draw": draw,
        "change": tx.next_change(),
    }


def _add_names(tx: Transaction, given: list[tuple[int, str]], known: Iterable[AnyRow]) -> None:
    released = {document.id: document.released for document in known}
    had = set(tx.execute(_NAMES, {"documents": list(released)})) if released else set()
    added = [pair for pair in dict.fromkeys(given) if pair not in had]
    insert_all(tx.connection, names, [{"document_id": d, "name": name} for d, name in added])
    # Whoever follows `export --since` learns of the new name.
    renamed = {d: {"change": tx.next_change()} for d, _ in added if released.get(d)}
    update_all(tx.connection, documents, renamed)


def _forget_refusals(tx: Transaction, batch: list[Arrival]) -> None:
    """Names that could not even be stored before, and have now arrived whole."""
    refused = {arrival.source.name for arrival in batch if arrival.problem}
    if whole := {arrival.source.name for arrival in batch} - refused:
        tx.execute(_REFUSALS, {"task": tx.row.id, "names": list(whole)})


def _read_again(tx: Transaction, known: Iterable[AnyRow], arrived: dict[str, Arrival]) -> None:
    """A file that was unreadable under one extension may be readable under its new one."""
    for document in (d for d in known if d.state == "failed" and d.cause.code == "unreadable"):
        arrival = arrived.get(document.uid)
        if arrival and arrival.source.format != document.format:
            again = {"state": "pending", "cause": None, "format": arrival.source.format}
            update_all(
                tx.connection, documents, {document.id: again | {"change": tx.next_change()}}
            )
            steps.schedule(tx, [steps.Next(document.id, "label", size=len(arrival.data))])


def _give(tx: Transaction, known: list[AnyRow], hosted: tuple[str, ...]) -> None:
    """Documents that arrive again under a new hosted extractor may now be sent to it."""
    if not known:
        return
    given = {d.id: {"given_to": tuple(dict.fromkeys((*d.given_to, *hosted)))} for d in known}
    update_all(tx.connection, documents, given)
    unsettled = [d.id for d in known if d.state in ("pending", "review", "reviewed")]
    read = select(contents.c.document_id).where(contents.c.document_id.in_(unsettled))
    again = tx.execute(read).scalars().all()
    steps.cancel(tx, again)
    steps.schedule(tx, [steps.Next(document_id, "route") for document_id in again])
