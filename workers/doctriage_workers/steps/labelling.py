"""The label step: read the file and find its features."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import delete, exists, select

from doctriage_router.features import label as find_features
from doctriage_shared.content import Content
from doctriage_shared.records import Reason
from doctriage_shared.store.dossiers import Dossier
from doctriage_shared.store.sql import DOCUMENT_IDS, insert_all, update_all
from doctriage_shared.store.steps import Lease
from doctriage_shared.store.store import Transaction
from doctriage_shared.store.tables import contents, documents, originals
from doctriage_workers.runtime import Runtime

_READ_BEFORE = exists().where(contents.c.document_id == documents.c.id).label("read_before")
_FILES = (
    select(documents, originals.c.bytes, _READ_BEFORE)
    .join(originals)
    .where(documents.c.id.in_(DOCUMENT_IDS))
    .order_by(documents.c.id)
)
_FORGET = delete(contents).where(contents.c.document_id.in_(DOCUMENT_IDS))


class Labelled(NamedTuple):
    """The dossier lacks the extractions of a document that was `read_before`."""

    dossier: Dossier
    read_before: bool


def label(runtime: Runtime, lease: Lease) -> dict[int, Labelled | Reason]:
    with runtime.store.read() as connection:
        files = connection.execute(_FILES, {"documents": list(lease.steps)}).all()
    read = runtime.readers.read_all([(file.bytes, file.format) for file in files])
    return {
        file.id: Labelled(Dossier(file, each, find_features(each), {}, set()), file.read_before)
        if isinstance(each, Content)
        else Reason("unreadable", str(each))
        for file, each in zip(files, read, strict=True)
    }


def record(tx: Transaction, labelled: Sequence[Labelled]) -> None:
    if again := [each.dossier.document.id for each in labelled if each.read_before]:
        tx.execute(_FORGET, {"documents": again})
    rows = [
        {"document_id": d.document.id, "content": d.content, "features": d.features}
        for d, _ in labelled
    ]
    insert_all(tx.connection, contents, rows)


def record_failures(tx: Transaction, causes: Mapping[int, Reason]) -> None:
    """Only a pending document fails. One that has gold, or waits for it, keeps its state."""
    if not causes:
        return
    states = select(documents.c.id, documents.c.state).where(documents.c.id.in_(list(causes)))
    changes = {
        key: {"cause": causes[key]}
        | ({"state": "failed", "change": tx.next_change()} if state == "pending" else {})
        for key, state in tx.execute(states).all()
    }
    update_all(tx.connection, documents, changes)
