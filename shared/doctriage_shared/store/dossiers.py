"""Documents loaded with their text and the extractions that still stand."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from doctriage_shared.content import Content
from doctriage_shared.errors import NotFound
from doctriage_shared.records import Extraction, Features
from doctriage_shared.store.sql import DOCUMENT_IDS, AnyRow
from doctriage_shared.store.store import Store, TaskRow
from doctriage_shared.store.tables import (
    contents,
    decisions,
    documents,
    extractions,
    names,
    originals,
)

_DOCUMENTS = (
    select(documents, contents.c.content, contents.c.features)
    .join(contents)
    .where(documents.c.id.in_(DOCUMENT_IDS))
    .order_by(documents.c.id)
)
_EXTRACTIONS = select(extractions).where(
    extractions.c.document_id.in_(DOCUMENT_IDS), extractions.c.stands
)
_NAMES = (
    select(names.c.document_id, names.c.name)
    .where(names.c.document_id.in_(DOCUMENT_IDS))
    .order_by(names.c.id)
)
_ORIGINALS = (
    select(documents.c.id, originals.c.bytes, documents.c.format)
    .join(originals)
    .where(documents.c.id.in_(DOCUMENT_IDS))
)
HOLDS_DRAFT = (decisions.c.document_id == documents.c.id) & (
    decisions.c.number == documents.c.draft
)
_DRAFTS = (
    select(documents.c.id, decisions.c.decision)
    .join(decisions, HOLDS_DRAFT)
    .where(documents.c.id.in_(DOCUMENT_IDS))
)
_START_OF_ID = re.compile("[0-9a-f]{6,}")


class Dossier(NamedTuple):
    """The `outdated` extractions are those of learning rungs that have learned since."""

    document: AnyRow
    content: Content
    features: Features
    extractions: dict[str, Extraction]
    outdated: set[str]


def load_dossiers(connection: Connection, row: TaskRow, ids: Collection[int]) -> list[Dossier]:
    """Those of these documents that have been read, less answers to an older prompt."""
    rungs = {rung.name: rung for rung in row.ladder}
    dossiers = {
        document.id: Dossier(document, document.content, document.features, {}, set())
        for document in connection.execute(_DOCUMENTS, {"documents": list(ids)})
    }
    for stored in connection.execute(_EXTRACTIONS, {"documents": list(dossiers)}):
        dossier, rung = dossiers[stored.document_id], rungs.get(stored.extractor)
        if rung is None or rung.version == stored.extraction.version:
            dossier.extractions[stored.extractor] = stored.extraction
        if rung and rung.learns and stored.model_version != row.model_version:
            dossier.outdated.add(rung.name)
    return list(dossiers.values())


def load_drafts(connection: Connection, ids: Collection[int]) -> dict[int, dict[str, Any]]:
    """The decision that holds each document's draft, for those that have one."""
    if not ids:
        return {}
    return dict(connection.execute(_DRAFTS, {"documents": list(ids)}).all())


def load_names(connection: Connection, ids: Collection[int]) -> dict[int, list[str]]:
    found = defaultdict(list)
    for document_id, name in connection.execute(_NAMES, {"documents": list(ids)}):
        found[document_id].append(name)
    return found


def load_originals(connection: Connection, ids: Collection[int]) -> dict[int, tuple[bytes, str]]:
    """Each document's bytes and format."""
    found = connection.execute(_ORIGINALS, {"documents": list(ids)})
    return {document_id: (data, form) for document_id, data, form in found}


def find_document(store: Store, reference: str, task: str | None = None) -> AnyRow:
    """The one document with this id, the start of this id, or this name."""
    reference = reference.encode(errors="replace").decode().replace("\0", "")
    chosen = select(documents).limit(2)
    if task is not None:
        chosen = chosen.where(documents.c.task_id == store.named(task).id)
    by_name = documents.c.id.in_(select(names.c.document_id).where(names.c.name == reference))
    tests = [documents.c.uid == reference, by_name]
    if _START_OF_ID.fullmatch(reference):
        tests.append(documents.c.uid.between(reference, reference + "f" * 24))
    with store.read() as connection:
        for test in tests:
            found = connection.execute(chosen.where(test)).all()
            if len(found) > 1:
                ids = " and ".join(document.uid for document in found)
                raise NotFound(f"{reference} fits several documents, such as {ids}: give the id")
            if found:
                return found[0]
    raise NotFound(f"no document has the id or the name {reference}")
