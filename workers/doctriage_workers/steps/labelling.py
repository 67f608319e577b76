"""The label step: read the file and find its features."""

from collections.abc import Mapping

from sqlalchemy import delete, select

from doctriage_router.features import label as find_features
from doctriage_shared.content import Content
from doctriage_shared.records import Reason
from doctriage_shared.store import steps
from doctriage_shared.store.dossiers import load_originals
from doctriage_shared.store.sql import DOCUMENT_IDS, insert_all, update_all
from doctriage_shared.store.steps import Lease
from doctriage_shared.store.store import Transaction
from doctriage_shared.store.tables import contents, documents
from doctriage_workers.runtime import Runtime

_READ_BEFORE = delete(contents).where(contents.c.document_id.in_(DOCUMENT_IDS))


def label(runtime: Runtime, lease: Lease) -> None:
    with runtime.store.read() as connection:
        files = load_originals(connection, lease.steps)
    results = dict(zip(files, runtime.readers.read_all(list(files.values())), strict=True))
    read = {key: content for key, content in results.items() if isinstance(content, Content)}
    features = {key: find_features(content) for key, content in read.items()}
    with runtime.store.change(lease.row.id) as tx:
        ours = steps.finish(lease, tx)
        done = [key for key in ours if key in read]
        tx.execute(_READ_BEFORE, {"documents": done})
        rows = [{"document_id": k, "content": read[k], "features": features[k]} for k in done]
        insert_all(tx.connection, contents, rows)
        steps.pass_on(
            lease, tx, [lease.then(key, "route", size=len(read[key].text)) for key in done]
        )
        _record(tx, {k: Reason("unreadable", str(results[k])) for k in ours if k not in read})


def fail(runtime: Runtime, lease: Lease, cause: str) -> None:
    with runtime.store.change(lease.row.id) as tx:
        _record(tx, dict.fromkeys(steps.finish(lease, tx), Reason("fault", cause)))


def _record(tx: Transaction, causes: Mapping[int, Reason]) -> None:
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
