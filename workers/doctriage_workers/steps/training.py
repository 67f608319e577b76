"""The train step: refit on the gold, and publish unless the run is stale or the fit is worse."""

import secrets
from functools import partial
from typing import NamedTuple

import msgspec
from sqlalchemy import func, select

from doctriage_router.model import Model
from doctriage_shared.logs import log
from doctriage_shared.store import steps
from doctriage_shared.store.configure import clear_models, look_again
from doctriage_shared.store.sql import AnyRow
from doctriage_shared.store.store import TaskRow, Transaction
from doctriage_shared.store.tables import assignments, documents, models
from doctriage_workers.leases import Held
from doctriage_workers.review.assignments import give_turns
from doctriage_workers.runtime import Runtime

NEXT_IN_LINE = 200
FULL_LOOK_GROWTH = 1.1


class Refit(NamedTuple):
    """`version` is what the task now uses: the new model's if it was `published`."""

    published: bool
    version: int
    gold: int
    note: str


def on_message(runtime: Runtime, lane: AnyRow, ticket: int) -> None:
    with runtime.store.change(lane.task_id) as tx:
        steps.receive(tx, lane.id, ticket)
        if tx.row.taught == tx.row.trained or tx.row.train_until > tx.now:
            return
        _take(tx, runtime.leases.seconds)
    refit = _train(runtime, tx.row)
    log.info("refit", task=tx.row.name, **refit._asdict())


def train_now(runtime: Runtime, task_id: int) -> Refit:
    """Refit in this thread. A run in progress elsewhere becomes stale."""
    with runtime.store.change(task_id) as tx:
        _take(tx, runtime.leases.seconds)
    return _train(runtime, tx.row)


def _take(tx: Transaction, seconds: float) -> None:
    tx.row.train_token = secrets.token_hex(8)
    tx.row.train_until, tx.row.trained_at = tx.now + seconds, tx.now
    give_turns(tx)


def _extend(token: str | None, tx: Transaction, seconds: float = 0) -> None:
    if tx.row.train_token == token:
        tx.row.train_until = tx.now + seconds


def _train(runtime: Runtime, row: TaskRow) -> Refit:
    from doctriage_trainer.fit import fit, is_worse
    from doctriage_workers.examples import load_gold, teach_ladder

    extend = partial(_extend, row.train_token)
    with runtime.leases.holding(Held(row.id, extend, extend)):
        with runtime.store.read() as connection:
            task = runtime.store.task(connection, row.spec_id)
            current = runtime.published(connection, row).model
        gold = load_gold(runtime.store, row)
        examples, lessons = teach_ladder(runtime, row, gold)
        model = fit(task, row.ladder, row.policy, examples, accepting=row.accepts)
        skills = task.learn_reviewers(gold.opinions)
    count = sum(example.gold is not None for example in examples)
    with runtime.store.change(row.id) as tx:
        if (tx.row.train_token, tx.row.generation) != (row.train_token, row.generation):
            return Refit(False, tx.row.model_version, count, "a later run has overtaken this one")
        tx.row.train_token, tx.row.train_until = None, 0.0
        tx.row.trained, tx.row.trained_at = row.taught, tx.now
        # Acceptance brings the audits that the watch needs to clear, or recall, what has passed.
        if tx.row.drift and tx.row.accepts and not model.accepts and row.policy.name == "evidence":
            return Refit(False, row.model_version, count, "it waits for the audits to settle")
        # A model that the drift watch has stopped is no standard to hold the new one to.
        if current and current.accepts == row.accepts and is_worse(model, current):
            return Refit(False, row.model_version, count, "the refit is worse than the current one")
        _publish(tx, model, lessons, skills)
        return Refit(True, tx.row.model_version, count, "published")


def _publish(
    tx: Transaction, model: Model, lessons: dict[str, bytes], skills: bytes | None
) -> None:
    row = tx.row
    last = tx.execute(select(func.max(models.c.version)).filter_by(task_id=row.id)).scalar()
    begins_accepting = model.accepts and not row.accepts
    row.model_version, row.accepts = (last or 0) + 1, model.accepts
    clear_models(tx)
    tx.execute(
        models.insert().values(
            task_id=row.id,
            version=row.model_version,
            spec_id=row.spec_id,
            ladder=row.ladder,
            policy=row.policy,
            figures={**model.figures, "certificate": model.certificate},
            body=msgspec.json.encode(model),
            lessons=lessons,
            skills=skills,
            at=tx.now,
        )
    )
    _look_at_waiting(tx, begins_accepting)


def _look_at_waiting(tx: Transaction, begins_accepting: bool) -> None:
    """All that wait, when the model may be much better; otherwise those to be reviewed next."""
    row = tx.row
    waiting = [documents.c.state == "review", ~documents.c.held, ~documents.c.audit]
    if begins_accepting or (row.accepts and row.trained >= FULL_LOOK_GROWTH * row.looked_again):
        row.looked_again = row.trained
        look_again(tx, waiting)
    else:
        in_line = select(assignments.c.document_id).filter_by(task_id=row.id)
        first = in_line.order_by(assignments.c.rank, assignments.c.id).limit(NEXT_IN_LINE)
        look_again(tx, [*waiting, documents.c.id.in_(first)])
