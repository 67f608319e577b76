"""Brings a database up to this version's tables, one process at a time."""

import time
from pathlib import Path

from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import OperationalError

from doctriage_shared.errors import UsageError
from doctriage_shared.store.engine import BUSY_SECONDS, begin

_FOLDER = Path(__file__).parent / "migrations"
_LOCK = 0x646F63747269


def migrate(engine: Engine) -> None:
    known = sorted(path.name.partition("_")[0] for path in _FOLDER.glob("versions/[0-9]*.py"))
    with engine.connect() as connection:
        current = _version(connection)
    # The usual case is settled without Alembic, which is slow to import.
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise UsageError("this store was written by a newer doctriage: upgrade to open it")
    from alembic import command
    from alembic.config import Config

    with engine.connect() as connection:
        if connection.dialect.name == "sqlite":
            _use_write_ahead_log(connection)
        begin(connection, "write")
        if connection.dialect.name == "postgresql":
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _LOCK})
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")
        connection.commit()


def _version(connection: Connection) -> str | None:
    if not connection.dialect.has_table(connection, "alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _use_write_ahead_log(connection: Connection) -> None:
    """SQLite does not wait for the lock that this needs, so processes that start together do."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            return
        except OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
