"""A whole store copied to another database: a backup, or the move to PostgreSQL."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Integer, MetaData, Table, exists, func, select

from doctriage_shared.errors import UsageError
from doctriage_shared.settings import DATABASE_FILE, Settings
from doctriage_shared.store.store import MOVED, Store

_CLOSED_BY_A_MOVE = ("documents", "reviews", "calls")
_ROWS_AT_ONCE = 1000
_BYTES_AT_ONCE = 32 * 2**20


def back_up(store: Store, path: Path, advance: Callable[[int], object]) -> None:
    """One SQLite file of the store as it is at this moment, while work goes on."""
    if path.exists():
        raise UsageError(f"{path} exists: name a new file")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".doctriage-") as folder:
            if store.engine.dialect.name == "sqlite":
                _copy_file(store, folder)
            else:
                with closing(Store(Settings(home=folder))) as copy, store.snapshot() as source:
                    with copy.write() as target:
                        _copy(source, target, advance)
                    copy.scrub()
            Path(folder, DATABASE_FILE).chmod(0o600)
            Path(folder, DATABASE_FILE).rename(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def move(store: Store, url: str, advance: Callable[[int], object]) -> None:
    """Copy an embedded store to an empty database, and close it to new documents and reviews."""
    if store.engine.dialect.name != "sqlite":
        raise UsageError("only an embedded store can be moved: unset DOCTRIAGE_DATABASE_URL")
    if not url.startswith("postgres"):
        raise UsageError("name the new database, as in postgresql://user@host/database")
    with closing(Store(Settings(database_url=url))) as other, store.write() as source:
        with other.write() as target:
            _copy(source, target, advance)
        # A process that still has the old store open must not acknowledge what would be left there.
        for table in _CLOSED_BY_A_MOVE:
            source.exec_driver_sql(
                f"CREATE TRIGGER IF NOT EXISTS {table}_moved BEFORE INSERT ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{MOVED}'); END"
            )


def _copy_file(store: Store, home: str) -> None:
    """Many times as fast as copying rows, and it too leaves behind what has been erased."""
    with store.upkeep() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(Path(home, DATABASE_FILE).resolve()),))
    with closing(Store(Settings(home=home))) as copy, copy.upkeep() as connection:
        for table in _CLOSED_BY_A_MOVE:
            connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {table}_moved")
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def _copy(source: Connection, target: Connection, advance: Callable[[int], object]) -> None:
    """Tables are reflected, so that values pass as stored, without being decoded."""
    read, written = MetaData(), MetaData()
    read.reflect(source)
    written.reflect(target)
    tables = [table for table in written.sorted_tables if table.name != "alembic_version"]
    if any(target.execute(select(exists(table.select()))).scalar() for table in tables):
        raise UsageError("the new database is not empty, and nothing in it is overwritten")
    for table in tables:
        rows: list[dict[str, object]] = []
        size = 0
        streamed = read.tables[table.name].select().execution_options(yield_per=20)
        for row in source.execute(streamed).mappings():
            rows.append(dict(row))
            size += sum(len(value) for value in row.values() if isinstance(value, bytes | str))
            if len(rows) == _ROWS_AT_ONCE or size > _BYTES_AT_ONCE:
                target.execute(table.insert(), rows)
                advance(len(rows))
                rows, size = [], 0
        if rows:
            target.execute(table.insert(), rows)
            advance(len(rows))
        _carry_on_numbering(target, table)


def _carry_on_numbering(target: Connection, table: Table) -> None:
    if target.dialect.name == "postgresql" and isinstance(
        getattr(table.c.get("id"), "type", None), Integer
    ):
        sequence = func.pg_get_serial_sequence(table.name, "id")
        target.execute(select(func.setval(sequence, func.max(table.c.id))))
