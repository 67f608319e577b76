"""The store: transactions, and the task that each one works on."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Literal, NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, func, select, update
from sqlalchemy.exc import DatabaseError, IntegrityError, InterfaceError, ProgrammingError

from doctriage_shared.errors import NotFound, StoreUnavailable, UsageError
from doctriage_shared.records import Policy, Rung
from doctriage_shared.settings import Settings
from doctriage_shared.store.engine import BUSY_SECONDS, begin, open_engine
from doctriage_shared.store.migrate import migrate
from doctriage_shared.store.tables import lanes, specs, tasks
from doctriage_shared.tasks.load import make_task
from doctriage_shared.tasks.task import Task

FROZEN_AFTER = "10s"
MOVED = "this store has moved to PostgreSQL: set DOCTRIAGE_DATABASE_URL"

_SCRUB_MILLISECONDS = 2000


class TaskRow(msgspec.Struct):
    """A stored task. Changes made to it in a transaction are written with that transaction."""

    id: int
    name: str
    spec_id: int
    ladder: tuple[Rung, ...]
    policy: Policy
    simulated: bool
    max_spend: float | None
    spent: float
    tokens_in: int
    tokens_out: int
    changes: int
    """The last cursor given to a document."""
    turns: int
    sample_after: int
    """The last place given in the random sample, and the last that no longer counts."""
    generation: int
    """Rises whenever a training run in progress must not publish."""
    model_version: int
    accepts: bool
    drift: float
    drift_after: int
    """The drift watch's level, and the cursor at which it was last known to be calm."""
    audits: int
    audits_wrong: int
    taught: int
    trained: int
    looked_again: int
    """How often the gold has changed: by now, by the last refit, and by the last full look."""
    trained_at: float
    train_token: str | None
    train_until: float


class Lane(NamedTuple):
    """One kind of step for one task."""

    task_id: int
    queue: str
    extractor: str


class Message(NamedTuple):
    """Tells the actor of a queue that a lane has work."""

    queue: str
    lane_id: int
    ticket: int


class Transaction:
    """A write to one task's records, which holds that task's lock."""

    def __init__(self, store: "Store", connection: Connection, row: TaskRow) -> None:
        self.store = store
        self.connection = connection
        self.execute = connection.execute
        self.row = row
        self.now = time.time()
        self.lanes_with_work: set[int] = set()
        self.lanes_found: dict[Lane, int] = {}

    @property
    def task(self) -> Task:
        return self.store.task(self.connection, self.row.spec_id)

    def next_change(self) -> int:
        """Cursors are given under the task's lock, so they become visible in order."""
        self.row.changes += 1
        return self.row.changes


_TASK = select(tasks).where(tasks.c.id == bindparam("task"))
# PostgreSQL ends the session of a worker that freezes with the lock, so that others can go on.
_LOCKED_TASK = _TASK.with_for_update(key_share=True).where(
    func.set_config("idle_in_transaction_session_timeout", FROZEN_AFTER, True).is_not(None)
)
_STORED = select(tasks).where(tasks.c.spec_id > 0).order_by(tasks.c.id)
_SAVE_TASK = update(tasks).where(tasks.c.id == bindparam("task"))
# A lane has at most one current message, so a long backlog never fills the broker.
_ISSUE_TICKET = (
    update(lanes)
    .where(lanes.c.id == bindparam("lane"), lanes.c.sent_at.is_(None))
    .values(ticket=lanes.c.ticket + 1, sent_at=bindparam("now"))
    .returning(lanes.c.queue, lanes.c.id, lanes.c.ticket)
)


class Store:
    """`send` is called after each commit for the lanes that gained work. It may lose messages."""

    def __init__(self, settings: Settings) -> None:
        self.engine = open_engine(settings)
        self.send: Callable[[Message], None] | None = None
        self.lane_ids: dict[Lane, int] = {}
        """A lane is never changed or dropped, so those seen in a commit are remembered."""
        self._tasks: dict[int, Task] = {}
        # Threads queue here, since SQLite makes a waiting writer sleep and poll.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self.engine.dialect.name == "sqlite" else nullcontext()
        )
        with self._explained():
            migrate(self.engine)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self, kind: Literal["read", "snapshot"] = "read") -> Iterator[Connection]:
        with self._explained(), self.engine.connect() as connection:
            begin(connection, kind)
            yield connection
            # A rollback would make psycopg forget its prepared statements.
            connection.commit()

    def snapshot(self) -> AbstractContextManager[Connection]:
        """A read in which every statement sees the same moment, as all of SQLite's do."""
        return self.read("snapshot")

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction for what belongs to no task."""
        with self._explained(), self._writer, self.engine.connect() as connection:
            begin(connection, "write")
            yield connection
            connection.commit()

    @contextmanager
    def change(self, task_id: int) -> Iterator[Transaction]:
        """Every write for a task takes its lock first, so that no two can deadlock."""
        with self.write() as connection:
            locked = _TASK if connection.dialect.name == "sqlite" else _LOCKED_TASK
            before = connection.execute(locked, {"task": task_id}).one()
            tx = Transaction(self, connection, TaskRow(*before))
            yield tx
            after = msgspec.structs.asdict(tx.row).items()
            if changed := {
                k: new for (k, new), old in zip(after, before, strict=True) if new != old
            }:
                connection.execute(_SAVE_TASK, {"task": task_id, **changed})
            messages = [
                Message(*issued)
                for lane in (tx.lanes_with_work if self.send else ())
                for issued in connection.execute(_ISSUE_TICKET, {"lane": lane, "now": tx.now})
            ]
        self.lane_ids.update(tx.lanes_found)
        for message in messages:
            if send := self.send:
                send(message)

    @contextmanager
    def upkeep(self) -> Iterator[Connection]:
        """For what SQLite does only outside a transaction."""
        with self._explained(), self.engine.connect() as connection:
            yield connection

    def rewrite(self, most_bytes: int) -> bool:
        """Rebuild SQLite's file, whose pages keep stray copies of erased rows, unless too large."""
        if self.engine.dialect.name != "sqlite":
            return True
        with self._writer, self.upkeep() as connection:
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if connection.exec_driver_sql(size).scalar_one() > most_bytes:
                return False
            connection.exec_driver_sql("VACUUM")
        return True

    def scrub(self) -> bool:
        """Empty SQLite's log, which would keep erased rows. A long read elsewhere prevents it."""
        if self.engine.dialect.name != "sqlite":
            return True
        with self._writer, self.upkeep() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={_SCRUB_MILLISECONDS}")
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")

    def task(self, connection: Connection, spec_id: int) -> Task:
        if spec_id not in self._tasks:
            spec = connection.execute(select(specs.c.spec).where(specs.c.id == spec_id))
            self._tasks[spec_id] = make_task(spec.scalar_one())
        return self._tasks[spec_id]

    def task_of(self, row: TaskRow) -> Task:
        if row.spec_id in self._tasks:
            return self._tasks[row.spec_id]
        with self.read() as connection:
            return self.task(connection, row.spec_id)

    def row(self, task_id: int) -> TaskRow:
        with self.read() as connection:
            return TaskRow(*connection.execute(_TASK, {"task": task_id}).one())

    def rows(self) -> list[TaskRow]:
        with self.read() as connection:
            return [TaskRow(*row) for row in connection.execute(_STORED)]

    def named(self, name: str | None, rows: list[TaskRow] | None = None) -> TaskRow:
        """The task of that name, or the only one."""
        rows = self.rows() if rows is None else rows
        listed = ", ".join(row.name for row in rows)
        if not rows:
            raise NotFound("nothing is stored here yet: start with `doctriage run`")
        if name is None and len(rows) > 1:
            raise UsageError(f"there are several tasks: choose one of {listed} with --task")
        for row in rows:
            if name in (None, row.name):
                return row
        raise NotFound(f"no task named {name} is stored here, only {listed}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (IntegrityError, ProgrammingError) as error:
            if str(error.orig) == MOVED:
                raise StoreUnavailable(MOVED) from None
            raise
        except (DatabaseError, InterfaceError) as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise StoreUnavailable(f"the database {self.engine.url} failed: {cause}") from error
