"""Connections to SQLite and PostgreSQL, set up so that what is committed survives a power cut."""

import sqlite3
import time
from functools import partial
from typing import Any, Literal

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DisconnectionError
from sqlalchemy.pool import ConnectionPoolEntry

from doctriage_shared.errors import UsageError
from doctriage_shared.settings import DATABASE_FILE, Settings

BUSY_SECONDS = 60

_IDLE_SECONDS = 0.5
_DRIVERS = {"postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}


def open_engine(settings: Settings) -> Engine:
    url = _url(settings)
    # Errors must not quote their parameters, which hold users' text.
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": 8, "pool_timeout": 120}
    # The connection that was used last has its statements prepared and its pages cached.
    options["pool_use_lifo"] = True
    if url.get_backend_name() == "postgresql":
        engine = create_engine(url, max_overflow=8, connect_args={"connect_timeout": 10}, **options)
        event.listen(engine, "checkin", _note_use)
        event.listen(engine, "checkout", partial(_ping_if_idle, engine))
        return engine
    engine = create_engine(
        url,
        max_overflow=-1,
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        **options,
    )
    event.listen(engine, "connect", _set_up_sqlite)
    return engine


def begin(connection: Connection, kind: Literal["read", "snapshot", "write"]) -> None:
    """Start a transaction. SQLite's must take the write lock now, or fail later without waiting.

    On PostgreSQL each statement of a read sees its own moment anyway, so it needs no transaction.
    """
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if kind == "write" else "BEGIN")
        return
    driver: Any = connection.connection.driver_connection
    if driver.autocommit != (kind == "read"):
        driver.autocommit = kind == "read"
    if kind == "snapshot":
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def _note_use(_: Any, entry: ConnectionPoolEntry) -> None:
    entry.info["used"] = time.monotonic()


def _ping_if_idle(engine: Engine, connection: Any, entry: ConnectionPoolEntry, _: Any) -> None:
    """The server may have restarted meanwhile. A busy connection is spared the round trip."""
    now = time.monotonic()
    if now - entry.info.get("used", now) > _IDLE_SECONDS:
        try:
            engine.dialect.do_ping(connection)
        except engine.dialect.loaded_dbapi.Error as error:
            raise DisconnectionError from error


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        try:
            settings.home_path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot use {settings.home} as the home: {error.strerror}") from None
        return URL.create("sqlite", database=str(settings.home_path.resolve() / DATABASE_FILE))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        url = URL.create("none")
    url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
    if url.drivername not in ("postgresql+psycopg", "sqlite") or not url.database:
        raise UsageError("DOCTRIAGE_DATABASE_URL should look like postgresql://user@host/database")
    return url


def _set_up_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
    # In a large store a batch touches hundreds of index pages. A longer log copies each less often.
    connection.execute("PRAGMA wal_autocheckpoint=8000")
