"""Tokens, webhooks and the search index."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        sa.Column("roles", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
    )
    op.create_table(
        "webhooks",
        sa.Column("id", ID, primary_key=True),
        _owner("task"),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("cursor", sa.BigInteger(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("trouble", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "search_entries",
        _owner("document", primary_key=True),
        _owner("task"),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("caption", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
    )
    op.create_table(
        "search_cursors",
        _owner("task", primary_key=True),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.Column("spec_id", ID, nullable=False),
    )
    op.create_index("documents_by_arrival", "documents", ["task_id", "state", "id"])
    op.create_index("assignments_by_kind", "assignments", ["adjudication", "task_id", "rank", "id"])


def _owner(table: str, primary_key: bool = False) -> sa.Column[Any]:
    target = sa.ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return sa.Column(f"{table}_id", ID, target, primary_key=primary_key, nullable=False)
