"""The route step: tell the router what is known, and carry out what it decides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, select

from doctriage_router import drift
from doctriage_router.decision import decide
from doctriage_router.guards import guard
from doctriage_router.model import Model
from doctriage_router.steps import Accept, Extract, Known, Review, Step
from doctriage_shared.records import Rung
from doctriage_shared.store import steps
from doctriage_shared.store.dossiers import Dossier, load_dossiers, load_drafts
from doctriage_shared.store.senders import Standings, digest
from doctriage_shared.store.sql import AnyRow, insert_all, update_all
from doctriage_shared.store.steps import Lease, Next
from doctriage_shared.store.store import TaskRow, Transaction
from doctriage_shared.store.tables import decisions, documents
from doctriage_workers.extractors.registry import default_extractor
from doctriage_workers.review import assignments
from doctriage_workers.review.gold import remember
from doctriage_workers.runtime import Runtime

CLIMBERS = 300
"""How many of the sampled documents that are next to be reviewed are given to every rung."""


class Routed(NamedTuple):
    """A document with gold has no `step` once every rung has answered."""

    dossier: Dossier
    step: Step | None
    sampled: bool


def route(runtime: Runtime, lease: Lease) -> None:
    row = lease.row
    with runtime.store.read() as connection:
        dossiers = load_dossiers(connection, row, lease.steps)
        published = runtime.published(connection, row)
        last_climber = _last_climber(connection, row)
    routed = {
        dossier.document.id: _route(runtime, lease, dossier, published.model, last_climber)
        for dossier in dossiers
    }
    with runtime.store.change(row.id) as tx:
        if (tx.row.generation, tx.row.model_version) != (row.generation, published.version):
            steps.release(lease, tx)
        else:
            _record(tx, lease, [routed[key] for key in steps.finish(lease, tx)], published.model)


def _last_climber(connection: Connection, row: TaskRow) -> float:
    """The highest draw that climbs. Reviews go in drawn order, so later ones can wait."""
    if len(row.ladder) == 1:
        return 1.0
    lowest = select(documents.c.draw).order_by(documents.c.draw).limit(CLIMBERS)
    draws: list[float] = sorted(
        draw
        for state in ("pending", "review")
        for draw in connection.execute(lowest.filter_by(task_id=row.id, state=state)).scalars()
    )
    return draws[CLIMBERS - 1] if len(draws) >= CLIMBERS else 1.0


def _route(
    runtime: Runtime, lease: Lease, dossier: Dossier, model: Model | None, last_climber: float
) -> Routed:
    document, made, row = dossier.document, dossier.extractions, lease.row
    ladder = _ladder_for(runtime, lease, document)
    if document.state == "reviewed":
        # Learning rungs answer for gold only out of fold, at each refit.
        missing = (r.name for r in ladder if not r.learns and r.name not in made)
        return Routed(dossier, next(map(Extract, missing), None), document.sampled)
    whole = ladder == row.ladder
    sampled = _is_sampled(document, row) and (whole or document.held)
    known = Known(
        lease.task,
        ladder,
        dossier.content,
        dossier.features,
        {r.name: made[r.name] for r in ladder if r.name in made.keys() - dossier.outdated},
        sampled=sampled or document.held or not row.accepts,
        climbs=sampled and document.draw <= last_climber,
    )
    return Routed(dossier, decide(known, model if whole else None, row.policy), sampled)


def _ladder_for(runtime: Runtime, lease: Lease, document: AnyRow) -> tuple[Rung, ...]:
    """The task's ladder, less the hosted extractors that this document was never given to."""
    allowed = (
        rung for rung in lease.row.ladder if not rung.hosted or rung.recipient in document.given_to
    )
    return tuple(allowed) or (runtime.extractor(default_extractor(lease.task)).rung,)


def _is_sampled(document: AnyRow, row: TaskRow) -> bool:
    """A document joins the sample only on arrival: later, its accepted peers are gone."""
    if document.held or document.audit:
        return bool(document.sampled)
    share = drift.audit_share(row.drift, row.policy) if row.accepts else 1.0
    return bool(document.draw < share and (document.sampled or document.state == "pending"))


def _record(tx: Transaction, lease: Lease, routed: Sequence[Routed], model: Model | None) -> None:
    outcomes = [r.step for r in routed if isinstance(r.step, Accept | Review)]
    standings = Standings(
        tx,
        {digest(tx.row.id, outcome.sender) for outcome in outcomes},
        {digest(tx.row.id, outcome.key) for outcome in outcomes},
    )
    seen_before = [r.dossier.document.id for r in routed if r.dossier.document.state == "review"]
    drafts = load_drafts(tx.connection, seen_before)
    changes: dict[int, dict[str, Any]] = {}
    planned: list[Next] = []
    decided: list[dict[str, Any]] = []
    for dossier, step, sampled in routed:
        document = dossier.document
        change = changes[document.id] = {}
        if isinstance(step, Extract):
            planned.append(
                lease.then(document.id, "extract", extractor=step.extractor, examples=step.examples)
            )
            if step.extractor in dossier.outdated:
                continue
        elif step is None:
            continue
        else:
            step = _settle(tx, document, step, sampled, standings, model, change)
            if _says_the_same(step, drafts.get(document.id)):
                continue
            change |= {"draft": document.decisions + 1, "change": tx.next_change()}
        change["decisions"] = document.decisions + 1
        decided.append(_decision(tx, document, step))
    standings.save()
    insert_all(tx.connection, decisions, decided)
    update_all(tx.connection, documents, {key: change for key, change in changes.items() if change})
    steps.pass_on(lease, tx, planned)
    if left := [r.dossier.document.draw for r in routed if _leaves_sample(r)]:
        assignments.close_sample_from(tx, min(left))
    assignments.follow(tx, [key for key, change in changes.items() if "state" in change])
    for dossier in (r.dossier for r in routed if r.step is None):
        _remember_gold(tx, dossier)


def _remember_gold(tx: Transaction, dossier: Dossier) -> None:
    """Imported gold had no draft, so its sender's record goes by the first fixed rung's answer."""
    document, made = dossier.document, dossier.extractions
    gold = tx.task.typed(document.gold, dossier.content).data
    first = next((made[r.name] for r in tx.row.ladder if not r.learns and r.name in made), None)
    level = document.true_level or (tx.task.score(first.data, gold).level if first else None)
    remember(tx, document, dossier.content, gold, level)


def _leaves_sample(routed: Routed) -> bool:
    settled = isinstance(routed.step, Accept | Review)
    return bool(settled and routed.dossier.document.sampled and not routed.sampled)


def _settle(
    tx: Transaction,
    document: AnyRow,
    outcome: Accept | Review,
    sampled: bool,
    standings: Standings,
    model: Model | None,
    change: dict[str, Any],
) -> Accept | Review:
    """The outcome once the sender and the key have had their say. Fills in `change`."""
    sender, key = digest(tx.row.id, outcome.sender), digest(tx.row.id, outcome.key)
    outcome = guard(outcome, standings.of(document.id, sender, key), tx.task, model, tx.row.policy)
    standings.note_key(key, document.id, document.name)
    accepted = isinstance(outcome, Accept)
    if accepted:
        standings.tally(sender).accepted += 1
    drawn = sampled and tx.row.accepts and not document.held
    change.update(
        state="accepted" if accepted else "review",
        released=accepted or document.released,
        sampled=sampled,
        audit=document.audit or (isinstance(outcome, Review) and outcome.audit and drawn),
        sender=sender,
        unique_key=key,
    )
    return outcome


def _says_the_same(outcome: Accept | Review, draft: dict[str, Any] | None) -> bool:
    """Whether a second look has found nothing that is worth recording."""
    if draft is None or isinstance(outcome, Accept):
        return False
    before = msgspec.convert(draft, Review)
    return (before.data, before.level, {reason.code for reason in before.reasons}) == (
        outcome.data,
        outcome.level,
        {reason.code for reason in outcome.reasons},
    )


def _decision(tx: Transaction, document: AnyRow, step: Step) -> dict[str, Any]:
    return {
        "document_id": document.id,
        "number": document.decisions + 1,
        "kind": type(step).__name__.lower(),
        "decision": step,
        "spec_id": tx.row.spec_id,
        "model_version": tx.row.model_version,
        "at": tx.now,
    }
