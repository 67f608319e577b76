"""The route step: tell the router what is known, and carry out what it decides."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import select

from doctriage_router import drift
from doctriage_router.decision import decide
from doctriage_router.guards import guard
from doctriage_router.model import Model
from doctriage_router.steps import Accept, Extract, Known, Review, Step
from doctriage_shared.records import Rung
from doctriage_shared.store.dossiers import Dossier, load_drafts
from doctriage_shared.store.senders import Standings, digest
from doctriage_shared.store.sql import DOCUMENT_IDS, AnyRow, insert_all, update_all
from doctriage_shared.store.steps import Lease
from doctriage_shared.store.store import TaskRow, Transaction
from doctriage_shared.store.tables import decisions, documents
from doctriage_workers.extractors.registry import default_extractor
from doctriage_workers.review import assignments
from doctriage_workers.review.gold import remember
from doctriage_workers.runtime import Published, Runtime

CLIMBERS = 300
"""How many of the sampled documents that are next to be reviewed are given to every rung."""


_DECIDED_BY = ("id", "state", "given_to", "sampled", "audit", "held", "decisions", "change")
_AS_THEY_ARE = select(*documents.c[_DECIDED_BY]).where(documents.c.id.in_(DOCUMENT_IDS))


class Routed(NamedTuple):
    """A document with gold has no `step` once every rung has answered.

    One that `asks_again` only has a learning rung's answer brought up to date.
    """

    dossier: Dossier
    step: Step | None
    sampled: bool
    asks_again: bool
    at: float


class Router:
    """Decides for the documents of one lease."""

    def __init__(self, runtime: Runtime, lease: Lease) -> None:
        self._runtime, self._lease = runtime, lease

    @cached_property
    def published(self) -> Published:
        return self._runtime.published_of(self._lease.row)

    def is_current(self, row: TaskRow) -> bool:
        """Whether the task, as it is now, would have its documents decided in the same way."""
        ours = self._lease.row.generation, self.published.version
        return (row.generation, row.model_version) == ours

    def route(self, dossier: Dossier) -> Routed:
        step, sampled = self._decide(dossier, self.published.model)
        asks_again = isinstance(step, Extract) and step.extractor in dossier.outdated
        return Routed(dossier, step, sampled, asks_again, time.time())

    def _decide(self, dossier: Dossier, model: Model | None) -> tuple[Step | None, bool]:
        document, made, row = dossier.document, dossier.extractions, self._lease.row
        ladder = _ladder_for(self._runtime, self._lease, document)
        if document.state == "reviewed":
            # Learning rungs answer for gold only out of fold, at each refit.
            missing = (r.name for r in ladder if not r.learns and r.name not in made)
            return next(map(Extract, missing), None), document.sampled
        whole = ladder == row.ladder
        sampled = _is_sampled(document, row) and (whole or document.held)
        known = Known(
            self._lease.task,
            ladder,
            dossier.content,
            dossier.features,
            {r.name: made[r.name] for r in ladder if r.name in made.keys() - dossier.outdated},
            sampled=sampled or document.held or not row.accepts,
            climbs=sampled and document.draw <= self._last_climber,
        )
        return decide(known, model if whole else None, row.policy), sampled

    @cached_property
    def _last_climber(self) -> float:
        """The highest draw that climbs. Reviews go in drawn order, so later ones can wait."""
        row = self._lease.row
        if len(row.ladder) == 1:
            return 1.0
        lowest = select(documents.c.draw).filter_by(task_id=row.id)
        lowest = lowest.order_by(documents.c.draw).limit(CLIMBERS)
        with self._runtime.store.read() as connection:
            draws: list[float] = sorted(
                draw
                for state in ("pending", "review")
                for draw in connection.execute(lowest.filter_by(state=state)).scalars()
            )
        return draws[CLIMBERS - 1] if len(draws) >= CLIMBERS else 1.0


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


def changed_since(tx: Transaction, routed: Sequence[Routed]) -> set[int]:
    """The documents that are no longer as they were when decided, as when gold is imported."""
    were = {each.dossier.document.id: each.dossier.document for each in routed}
    return {
        now.id
        for now in (tx.execute(_AS_THEY_ARE, {"documents": list(were)}) if were else ())
        if now != tuple(getattr(were[now.id], column) for column in _DECIDED_BY)
    }


def record(tx: Transaction, routed: Sequence[Routed], model: Model | None) -> None:
    """A document may be here more than once, in the order of its decisions."""
    outcomes = [r.step for r in routed if isinstance(r.step, Accept | Review)]
    standings = Standings(
        tx,
        {digest(tx.row.id, outcome.sender) for outcome in outcomes},
        {digest(tx.row.id, outcome.key) for outcome in outcomes},
    )
    waited = {r.dossier.document.id for r in routed if r.dossier.document.state == "review"}
    drafts = load_drafts(tx.connection, waited)
    changes: dict[int, dict[str, Any]] = defaultdict(dict)
    decided: list[dict[str, Any]] = []
    for dossier, step, sampled, asks_again, at in routed:
        if step is None or asks_again:
            continue
        document = dossier.document
        change = changes[document.id]
        number = change.get("decisions", document.decisions) + 1
        if not isinstance(step, Extract):
            step = _settle(tx, document, step, sampled, standings, model, change)
            if _says_the_same(step, drafts.get(document.id)):
                continue
            change |= {"draft": number, "change": tx.next_change()}
        change["decisions"] = number
        decided.append(_decision(tx, document.id, number, step) | {"at": at})
    standings.save()
    insert_all(tx.connection, decisions, decided)
    update_all(tx.connection, documents, changes)
    if left := [r.dossier.document.draw for r in routed if _leaves_sample(r)]:
        assignments.close_sample_from(tx, min(left))
    waiting = {key for key, change in changes.items() if change.get("state") == "review"}
    assignments.follow(tx, waiting | {key for key in waited if "state" in changes.get(key, ())})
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


def _decision(tx: Transaction, document_id: int, number: int, step: Step) -> dict[str, Any]:
    return {
        "document_id": document_id,
        "number": number,
        "kind": type(step).__name__.lower(),
        "decision": step,
        "spec_id": tx.row.spec_id,
        "model_version": tx.row.model_version,
    }
