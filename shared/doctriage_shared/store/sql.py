"""Statements that every part of the store needs."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Insert,
    Row,
    Table,
    Text,
    Update,
    bindparam,
    or_,
    type_coerce,
    update,
)

AnyRow: TypeAlias = Row[*tuple[Any, ...]]

DOCUMENT_IDS: BindParameter[Any] = bindparam("documents", expanding=True)


def insert_all(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(_insert(table), rows)


def update_all(connection: Connection, table: Table, rows: Mapping[int, Mapping[str, Any]]) -> None:
    """Set each row's columns, by its key, with one statement for all that set the same ones."""
    alike = defaultdict(list)
    for key, values in rows.items():
        alike[tuple(values)].append({"_key": key, **values})
    for parameters in alike.values():
        connection.execute(_update(table), parameters)


def insert_if_absent(connection: Connection, table: Table, **values: Any) -> None:
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        connection.execute(sqlite.insert(table).on_conflict_do_nothing(), values)
    else:
        from sqlalchemy.dialects import postgresql

        connection.execute(postgresql.insert(table).on_conflict_do_nothing(), values)


@cache
def _insert(table: Table) -> Insert:
    return table.insert()


@cache
def _update(table: Table) -> Update:
    return update(table).where(table.primary_key.columns[0] == bindparam("_key"))


def may_give_reason(stored: ColumnElement[Any], *codes: str) -> ColumnElement[bool]:
    """A quick test of stored JSON, as text, for a reason with one of these codes."""
    return or_(*(type_coerce(stored, Text).contains(f'"code":"{code}"') for code in codes))
