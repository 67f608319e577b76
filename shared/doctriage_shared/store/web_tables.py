"""The tables of the server: tokens, webhooks and the search index."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, Table, Text

from doctriage_shared.store.columns import Id, Json
from doctriage_shared.store.tables import assignments, documents, key, metadata, needed, owner

tokens = Table(
    "tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    needed("roles", Json(tuple[str, ...])),
    needed("at", Double),
)

# Changes up to `cursor` have been delivered. A delivery in progress holds it until `due_at`.
webhooks = Table(
    "webhooks",
    metadata,
    key(),
    owner("task"),
    needed("url", Text),
    needed("secret", Text),
    needed("cursor", BigInteger),
    needed("failures", Integer, 0),
    needed("due_at", Double, 0.0),
    Column("trouble", Text),
    sqlite_autoincrement=True,
)

# What a document is found by. The rows are short, so that a search can read them all.
search_entries = Table(
    "search_entries",
    metadata,
    owner("document", primary_key=True),
    owner("task"),
    needed("state", Text),
    needed("caption", Text),
    needed("words", Text),
)

# The last change of each task that the entries take in, and under which spec.
search_cursors = Table(
    "search_cursors",
    metadata,
    owner("task", primary_key=True),
    needed("change", BigInteger, 0),
    needed("spec_id", Id, 0),
)

Index("documents_by_arrival", documents.c.task_id, documents.c.state, documents.c.id)
Index("assignments_by_kind", *assignments.c["adjudication", "task_id", "rank", "id"])
