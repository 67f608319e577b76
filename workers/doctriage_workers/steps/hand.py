"""A lease's documents, taken through their steps, and committed."""

import time
from collections.abc import Collection, Sequence
from functools import partial

from doctriage_router.steps import Extract
from doctriage_shared.errors import Conflict
from doctriage_shared.logs import log
from doctriage_shared.records import Reason
from doctriage_shared.store import lanes, steps
from doctriage_shared.store.dossiers import Dossier, load_dossiers
from doctriage_shared.store.steps import Lease, Next
from doctriage_shared.store.store import Store, Transaction
from doctriage_workers.runtime import Runtime
from doctriage_workers.steps import extracting, labelling, routing, trouble

CARRY_SECONDS, CARRY_CHARACTERS = 1.0, 50_000
"""After this long, or for a longer text, the next step is queued, lest it hold up other work."""
HOSTED_COMMIT_SECONDS = 0.1
"""Hosted answers come one by one. Those that come within this time share a commit."""


class Hand:
    """What has been made of a lease's documents, and is not yet committed."""

    def __init__(self, runtime: Runtime, lease: Lease) -> None:
        self.lease = lease
        self.router = routing.Router(runtime, lease)
        self.labelled: dict[int, labelling.Labelled] = {}
        self.failed: dict[int, Reason] = {}
        self.routed: list[routing.Routed] = []
        self.extracted: list[extracting.Extracted] = []
        self.next: dict[int, Next | None] = {}
        """The step that each document needs now."""
        self._runtime = runtime
        self._asker = extracting.Asker(runtime, lease)

    def work(self, served: Collection[str]) -> None:
        """Take the leased steps, then those after them that cost nothing to lose, and commit."""
        lease, until = self.lease, time.monotonic() + CARRY_SECONDS
        if lease.lane.queue == "extract":
            self._extract_all()
            return
        dossiers = self._label_all() if lease.lane.queue == "label" else self._take_all()
        for dossier in () if lease.tries else dossiers:
            try:
                while time.monotonic() < until and (step := self._light_step(dossier, served)):
                    self._take(dossier, step)
            except trouble.TROUBLES:
                break
            except Exception as error:
                # The step stays queued, to fail again under a lease and a count of its own.
                log.debug("a step is left to its queue", fault=type(error).__name__)
        self._commit()

    def give_up(self, cause: str) -> None:
        """Settle documents whose step has failed, or killed its worker, too often."""
        for key in self.lease.steps:
            if self.lease.lane.queue == "extract":
                self.extracted.append(self._asker.no_answer(key, cause))
                self.next[key] = self.lease.then(key, "route")
            else:
                self.failed[key], self.next[key] = Reason("fault", cause), None
        self._commit()

    def _light_step(self, dossier: Dossier, served: Collection[str]) -> Next | None:
        step = self.next[dossier.document.id]
        if step is None or step.queue not in served or step.size > CARRY_CHARACTERS:
            return None
        if step.queue == "route":
            return step
        hosted = steps.is_hosted(self.lease.row, step.extractor)
        return step if not hosted and self._runtime.extractor(step.extractor).quick else None

    def _label_all(self) -> list[Dossier]:
        for key, result in labelling.label(self._runtime, self.lease).items():
            if isinstance(result, Reason):
                self.failed[key], self.next[key] = result, None
            else:
                self.labelled[key] = result
                self.next[key] = self._then(result.dossier, "route")
        return [dossier for dossier, read_before in self.labelled.values() if not read_before]

    def _extract_all(self) -> None:
        try:
            self._take_all()
        except Conflict:
            return
        except trouble.TROUBLES as error:
            if not trouble.put_back(self._runtime, self.lease, error):
                self.give_up(str(error))
        else:
            self._commit()

    def _take_all(self) -> list[Dossier]:
        with self._runtime.store.read() as connection:
            dossiers = load_dossiers(connection, self.lease.row, self.lease.steps)
        for dossier in dossiers:
            self._take(dossier, self.lease.step(dossier.document.id))
        return dossiers

    def _take(self, dossier: Dossier, step: Next) -> None:
        key = dossier.document.id
        if step.queue == "extract":
            self.extracted.append(made := self._asker.extract(dossier, step))
            dossier.extractions[step.extractor] = made.extraction
            dossier.outdated.discard(step.extractor)
            self.next[key] = self._then(dossier, "route")
            return
        self.routed.append(routed := self.router.route(dossier))
        self.next[key] = None
        if isinstance(asked := routed.step, Extract):
            extract = self._then(dossier, "extract")
            self.next[key] = extract._replace(extractor=asked.extractor, examples=asked.examples)

    def _then(self, dossier: Dossier, queue: steps.Queue) -> Next:
        return self.lease.then(dossier.document.id, queue, size=len(dossier.content.text))

    def _commit(self) -> None:
        store, lease = self._runtime.store, self.lease
        if lease.hosted:
            kind, commit = ("commit", lease.lane.id), partial(_commit_all, store)
            self._runtime.together.do(kind, commit, self, HOSTED_COMMIT_SECONDS)
        else:
            _commit_all(store, [self])

    def drop_stale(self, tx: Transaction, held: Collection[tuple[str, int]]) -> None:
        """Drop all of a document whose lease is lost, and decisions that are out of date."""
        ours = {key for key in self.lease.steps if (self.lease.token, key) in held}
        routed = {each.dossier.document.id: each.dossier for each in self.routed}
        if routed and not self.router.is_current(tx.row):
            stale = set(routed)
        else:
            stale = routing.changed_since(tx, self.routed)
        self.next = {
            k: self._then(routed[k], "route") if k in stale else self.next[k] for k in ours
        }
        self.labelled = {key: each for key, each in self.labelled.items() if key in ours}
        self.failed = {key: cause for key, cause in self.failed.items() if key in ours}
        current = ours - stale
        self.routed = [each for each in self.routed if each.dossier.document.id in current]
        self.extracted = [each for each in self.extracted if each.document_id in current]


def _commit_all(store: Store, hands: Sequence[Hand]) -> list[None]:
    """One transaction for leases of one lane."""
    lease = hands[0].lease
    with store.change(lease.row.id) as tx:
        held = steps.finish([hand.lease for hand in hands], tx)
        for hand in hands:
            hand.drop_stale(tx, held)
            labelling.record(tx, list(hand.labelled.values()))
            labelling.record_failures(tx, hand.failed)
            if hand.routed:
                routing.record(tx, hand.routed, hand.router.published.model)
        extracting.record(tx, [each for hand in hands for each in hand.extracted])
        steps.schedule(tx, [step for hand in hands for step in hand.next.values() if step])
        if lease.hosted or lease.lane.trouble:
            lanes.recover(tx, lease.lane.id)
    return [None] * len(hands)
