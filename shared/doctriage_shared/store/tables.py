"""The tables. Times are seconds since 1970. A change here needs a migration."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

from doctriage_shared.content import Content
from doctriage_shared.records import Extraction, Features, Policy, Reason, Rung
from doctriage_shared.store.columns import Id, Json, Packed
from doctriage_shared.tasks.spec import TaskSpec

metadata = MetaData()


def key() -> Column[Any]:
    return Column("id", Id, primary_key=True)


def owner(table: str, primary_key: bool = False) -> Column[Any]:
    """A reference to the row that this one is erased with."""
    target = ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return Column(f"{table}_id", Id, target, primary_key=primary_key, nullable=False)


def needed(name: str, kind: Any, default: Any = None) -> Column[Any]:
    return Column(name, kind, nullable=False, default=default)


# The columns are explained on `TaskRow`.
tasks = Table(
    "tasks",
    metadata,
    key(),
    Column("name", Text, nullable=False, unique=True),
    needed("spec_id", Id, 0),
    needed("ladder", Json(tuple[Rung, ...]), ()),
    needed("policy", Json(Policy), Policy()),
    needed("simulated", Boolean, False),
    Column("max_spend", Double),
    needed("spent", Double, 0.0),
    needed("tokens_in", BigInteger, 0),
    needed("tokens_out", BigInteger, 0),
    needed("changes", BigInteger, 0),
    needed("turns", BigInteger, 0),
    needed("sample_after", BigInteger, 0),
    needed("generation", Integer, 0),
    needed("model_version", Integer, 0),
    needed("accepts", Boolean, False),
    needed("drift", Double, 0.0),
    needed("drift_after", BigInteger, 0),
    needed("audits", BigInteger, 0),
    needed("audits_wrong", BigInteger, 0),
    needed("taught", BigInteger, 0),
    needed("trained", BigInteger, 0),
    needed("looked_again", BigInteger, 0),
    needed("trained_at", Double, 0.0),
    Column("train_token", Text),
    needed("train_until", Double, 0.0),
    sqlite_autoincrement=True,
)

specs = Table(
    "specs",
    metadata,
    key(),
    owner("task"),
    needed("spec", Json(TaskSpec)),
    needed("at", Double),
    sqlite_autoincrement=True,
)

# Only the published model keeps its `body`, `lessons` and `skills`: they quote the gold.
models = Table(
    "models",
    metadata,
    owner("task", primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    needed("spec_id", Id),
    needed("ladder", Json(tuple[Rung, ...])),
    needed("policy", Json(Policy)),
    needed("figures", Json()),
    Column("body", LargeBinary),
    Column("lessons", Packed(dict[str, bytes])),
    Column("skills", LargeBinary),
    needed("at", Double),
)

documents = Table(
    "documents",
    metadata,
    key(),
    owner("task"),
    # What users see as the id: a hash of the task's name and the bytes.
    Column("uid", Text, nullable=False, unique=True),
    needed("name", Text),
    needed("format", Text),
    needed("state", Text),
    needed("urgent", Boolean, False),
    # The hosted extractors that the user gave this document to. No other may see it.
    needed("given_to", Json(tuple[str, ...])),
    needed("draw", Double),
    needed("sampled", Boolean, False),
    Column("turn", BigInteger),
    # Drawn for audit, and not yet counted in the drift watch.
    needed("audit", Boolean, False),
    # A person has it, or must see it: no better model takes it out of review.
    needed("held", Boolean, False),
    needed("skipped", Boolean, False),
    # Has been accepted or reviewed, so a user of `export` may already have it.
    needed("released", Boolean, False),
    needed("round", Integer, 0),
    needed("decisions", Integer, 0),
    # The number of the decision that holds the draft, or 0.
    needed("draft", Integer, 0),
    # Why it failed, or was put back in review.
    Column("cause", Json(Reason)),
    Column("gold", Json()),
    Column("gold_spec_id", Id),
    # The level of the draft when judged against the gold.
    Column("true_level", Text),
    Column("fold_group", Text),
    Column("sender", Text),
    Column("unique_key", Text),
    needed("change", BigInteger),
    needed("at", Double),
    Index("documents_by_state", "task_id", "state", "draw"),
    Index("documents_by_change", "task_id", "change"),
    Index("documents_released", "task_id", "released", "change"),
    Index("documents_in_sample", "task_id", "sampled", "turn", "draw"),
    Index("documents_by_key", "unique_key"),
    Index("documents_in_audit", "task_id", "audit", "state"),
    sqlite_autoincrement=True,
)

names = Table(
    "names",
    metadata,
    key(),
    owner("document"),
    needed("name", Text),
    Index("names_by_document", "document_id"),
    # On PostgreSQL the migration makes it a hash, as a name can be longer than a tree allows.
    Index("names_by_name", "name"),
)

originals = Table(
    "originals", metadata, owner("document", primary_key=True), needed("bytes", LargeBinary)
)

contents = Table(
    "contents",
    metadata,
    owner("document", primary_key=True),
    needed("content", Packed(Content)),
    needed("features", Json(Features)),
)

# A lane is one kind of step for one task. Messages name a lane; its steps wait in `steps`.
lanes = Table(
    "lanes",
    metadata,
    key(),
    owner("task"),
    needed("queue", Text),
    needed("extractor", Text),
    needed("ticket", BigInteger, 0),
    Column("sent_at", Double),
    needed("resends", Integer, 0),
    needed("paused_until", Double, 0.0),
    Column("failing_since", Double),
    Column("trouble", Text),
    needed("blocked", Boolean, False),
    UniqueConstraint("task_id", "queue", "extractor", name="one_lane"),
    sqlite_autoincrement=True,
)

# A document's next step. It is leased while it has a `token` and `due_at` has not come.
steps = Table(
    "steps",
    metadata,
    owner("document", primary_key=True),
    owner("lane"),
    needed("priority", Integer),
    needed("size", Integer, 0),
    needed("examples", Json(tuple[str, ...]), ()),
    Column("token", Text),
    needed("due_at", Double, 0.0),
    needed("tries", Integer, 0),
    needed("outages", Integer, 0),
    Index("steps_in_order", "lane_id", "priority", "document_id"),
)

# A paid call is recorded before it is made; `answer` stays empty if it failed or was cut short.
calls = Table(
    "calls",
    metadata,
    key(),
    owner("document"),
    needed("extractor", Text),
    needed("request", Text),
    needed("stands", Boolean, True),
    Column("answer", Json()),
    needed("tokens_in", Integer, 0),
    needed("tokens_out", Integer, 0),
    needed("cost", Double, 0.0),
    needed("at", Double),
    Index("calls_by_document", "document_id"),
    sqlite_autoincrement=True,
)

extractions = Table(
    "extractions",
    metadata,
    key(),
    owner("document"),
    needed("extractor", Text),
    needed("spec_id", Id),
    needed("stands", Boolean, True),
    # The latest model whose lessons gave this same answer.
    needed("model_version", Integer),
    needed("extraction", Json(Extraction)),
    needed("at", Double),
    Index("extractions_by_document", "document_id"),
)

decisions = Table(
    "decisions",
    metadata,
    owner("document", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    needed("kind", Text),
    needed("decision", Json()),
    needed("spec_id", Id),
    needed("model_version", Integer),
    needed("at", Double),
)

# Reviews still wanted, handed out by rising `rank`. One is claimed until `expires_at`.
assignments = Table(
    "assignments",
    metadata,
    key(),
    owner("task"),
    owner("document"),
    needed("adjudication", Boolean, False),
    needed("rank", Double),
    Column("claim", Text, unique=True),
    Column("reviewer", Text),
    needed("expires_at", Double, 0.0),
    Index("assignments_in_order", "task_id", "rank", "id"),
    Index("assignments_by_document", "document_id"),
)

reviews = Table(
    "reviews",
    metadata,
    key(),
    owner("document"),
    needed("round", Integer),
    needed("reviewer", Text),
    # submitted, adjudicated, imported, skipped or rejected
    needed("kind", Text),
    Column("data", Json()),
    Column("claim", Text, unique=True),
    needed("spec_id", Id),
    needed("at", Double),
    Index("reviews_by_document", "document_id"),
)

senders = Table(
    "senders",
    metadata,
    owner("task", primary_key=True),
    Column("sender", Text, primary_key=True),
    needed("accepted", BigInteger, 0),
    # Its latest gold, newest first: the document's id, its draft's true level, its header.
    needed("confirmed", Json(tuple[tuple[int, str | None, dict[str, Any]], ...]), ()),
)

# Periodic work: whichever clock moves `due_at` on runs the job. Paced calls book slots here too.
jobs = Table("jobs", metadata, Column("name", Text, primary_key=True), needed("due_at", Double))

# A hash of the path, size and time of each file taken from a watched folder. It outlasts the
# document, so that what was erased is not taken again.
taken_files = Table(
    "taken_files",
    metadata,
    owner("task", primary_key=True),
    Column("mark", Text, primary_key=True),
)
