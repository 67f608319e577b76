"""Storing a task, and what follows when its schema, ladder or policy changes."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, exists, func, literal, select, update

from doctriage_shared.errors import UsageError
from doctriage_shared.records import Policy, Rung
from doctriage_shared.store import steps, tables
from doctriage_shared.store.sql import insert_if_absent
from doctriage_shared.store.store import Store, Transaction
from doctriage_shared.store.tables import (
    assignments,
    contents,
    documents,
    extractions,
    models,
    specs,
    tasks,
)
from doctriage_shared.tasks.spec import TaskSpec
from doctriage_shared.tasks.task import Task

REEXTRACTED_GOLD = 300


def refuse_to_mix(connection: Connection, simulated: bool) -> None:
    other_kind = exists().where(tasks.c.simulated != simulated, tasks.c.spec_id > 0)
    if connection.execute(select(other_kind)).scalar():
        raise UsageError(
            f"this home holds {'real work' if simulated else 'a replay'}, and simulated "
            "reviews must never unlock real acceptance: set DOCTRIAGE_HOME to another folder"
        )


def task_id_for(store: Store, name: str, simulated: bool) -> int:
    """A new task has no spec, and is not listed, until `configure` gives it one."""
    with store.write() as connection:
        refuse_to_mix(connection, simulated)
        insert_if_absent(connection, tasks, name=name)
        found: int = connection.execute(select(tasks.c.id).filter_by(name=name)).scalar_one()
        return found


def store_spec(tx: Transaction, spec: TaskSpec) -> int:
    stored = specs.insert().values(task_id=tx.row.id, spec=spec, at=tx.now)
    spec_id: int = tx.execute(stored.returning(specs.c.id)).scalar_one()
    return spec_id


def configure(tx: Transaction, task: Task, ladder: tuple[Rung, ...], policy: Policy) -> None:
    row, old = tx.row, tx.task if tx.row.spec_id else None
    if old is None or old.spec != task.spec:
        row.spec_id = store_spec(tx, task.spec)
    other_schema = old is not None and old.version != task.version
    other_answers, other_policy = other_schema or row.ladder != ladder, row.policy != policy
    row.ladder, row.policy = ladder, policy
    steps.lane_id(tx, "train")
    if old and other_answers:
        end_watch(tx)
    if old and (other_answers or other_policy):
        _start_again(tx, other_schema)


def end_watch(tx: Transaction) -> None:
    """Start the drift watch afresh: audits that still wait say nothing of what comes next."""
    tx.row.drift, tx.row.drift_after = 0.0, tx.row.changes
    waiting = update(documents).filter_by(task_id=tx.row.id, state="review", audit=True)
    tx.execute(waiting.values(audit=False))


def withdraw_model(tx: Transaction) -> None:
    """Nothing is accepted until the next refit, which no run already in progress can supply."""
    row = tx.row
    row.model_version, row.accepts = 0, False
    row.generation += 1
    row.taught += 1
    row.trained_at = row.train_until = 0.0
    row.train_token = None
    clear_models(tx)


def clear_models(tx: Transaction) -> None:
    kept = update(models).where(models.c.task_id == tx.row.id, models.c.body.is_not(None))
    tx.execute(kept.values(body=None, lessons=None, skills=None))


def look_again(tx: Transaction, which: Iterable[ColumnElement[bool]]) -> None:
    """Route these documents again when nothing else waits, unless they already have a step."""
    lane = steps.lane_id(tx, "route")
    size = select(func.length(contents.c.content)).where(contents.c.document_id == documents.c.id)
    chosen = select(
        documents.c.id, literal(lane), literal(steps.IDLE), size.scalar_subquery()
    ).where(
        documents.c.task_id == tx.row.id,
        exists().where(contents.c.document_id == documents.c.id),
        ~exists().where(tables.steps.c.document_id == documents.c.id),
        *which,
    )
    tx.execute(
        tables.steps.insert().from_select(["document_id", "lane_id", "priority", "size"], chosen)
    )
    tx.lanes_with_work.add(lane)


def _start_again(tx: Transaction, schema_changed: bool) -> None:
    withdraw_model(tx)
    of_task = select(documents.c.id).where(documents.c.task_id == tx.row.id)
    if schema_changed:
        # Paid calls are kept, so a request that is still the same costs nothing again.
        outdated = update(extractions).where(extractions.c.document_id.in_(of_task))
        tx.execute(outdated.values(stands=False))
        # A reviewer who holds a draft in the old shape would give gold that lacks the new fields.
        claimed = update(assignments).where(assignments.c.task_id == tx.row.id)
        tx.execute(claimed.values(claim=None, reviewer=None, expires_at=0.0))
    # Steps chosen under the old ladder are chosen again, and their leases end.
    chosen = select(tables.lanes.c.id).where(
        tables.lanes.c.task_id == tx.row.id, tables.lanes.c.queue.in_(["route", "extract"])
    )
    moved = update(tables.steps).where(tables.steps.c.lane_id.in_(chosen))
    tx.execute(moved.values(lane_id=steps.lane_id(tx, "route"), token=None, due_at=0.0, tries=0))
    look_again(tx, [documents.c.state == "review"])
    look_again(
        tx, [documents.c.turn > tx.row.turns - REEXTRACTED_GOLD, documents.c.state == "reviewed"]
    )
