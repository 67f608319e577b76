"""Any order of steps, crashes, reviews and erasures keeps the store whole."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from sqlalchemy import select

from doctriage import Conflict, Triage, UsageError
from doctriage_shared.store import tables
from doctriage_workers.actors import perform
from doctriage_workers.steps import training
from tests.integration.leasing import ALL, lease_of
from tests.samples import TASK, gold, number_of, sources

SERVED = st.sampled_from([(), ("route",), ALL])
NUMBERS = st.integers(0, 4)


@cache
def empty_home():
    folder = tempfile.TemporaryDirectory()
    with Triage(folder.name) as triage:
        triage.configure(TASK)
    return folder


class LifeCycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        shutil.copytree(empty_home().name, Path(self.folder.name, "home"))
        self.triage = Triage(Path(self.folder.name, "home"))
        self.store = self.triage.runtime.store
        self.stored, self.reviewed, self.leases, self.claims = set(), set(), [], []

    def teardown(self):
        try:
            self.work_everything()
            assert self.triage.status().states["pending"] == 0
        finally:
            self.triage.close()
            self.folder.cleanup()

    def rows(self, table):
        with self.store.read() as connection:
            return connection.execute(select(table)).all()

    @rule(number=NUMBERS, and_work=st.booleans())
    def enqueue(self, number, and_work):
        self.triage.enqueue(sources([number]))
        self.stored.add(number)
        if and_work:
            self.work_everything()

    @rule(served=SERVED)
    def work_one_lease(self, served):
        self.work(served)

    def work(self, served=ALL):
        if lease := lease_of(self.triage, *ALL):
            perform(self.triage.runtime, lease, served)
            self.leases.append(lease)
        return lease

    def work_everything(self):
        while self.work():
            continue

    @rule()
    def freeze_with_a_lease(self):
        if (lease := lease_of(self.triage, *ALL, seconds=-1)) and lease.tries < 3:
            self.leases.append(lease)

    @precondition(lambda self: self.leases)
    @rule(data=st.data(), served=SERVED)
    def perform_an_old_lease(self, data, served):
        lease = self.leases[data.draw(st.integers(0, len(self.leases) - 1))]
        perform(self.triage.runtime, lease, served)

    @rule()
    def claim(self):
        if claim := self.triage.claim(reviewer="first"):
            assert claim.id not in [held.id for held in self.claims]
            self.claims.append(claim)

    @precondition(lambda self: self.claims)
    @rule(verdict=st.sampled_from(["submit", "submit", "release", "skip", "reject"]))
    def end_a_claim(self, verdict):
        claim = self.claims.pop(0)
        if verdict == "submit":
            self.triage.submit(claim.claim, gold(number_of(claim.text)))
            self.reviewed.add(number_of(claim.text))
        else:
            getattr(self.triage, verdict)(claim.claim)

    @precondition(lambda self: self.stored)
    @rule(data=st.data(), act=st.sampled_from(["delete", "reopen", "retry"]))
    def act_on_a_document(self, data, act):
        number = data.draw(st.sampled_from(sorted(self.stored)))
        try:
            options = {"wait": False} if act == "retry" else {}
            getattr(self.triage, act)(f"d{number}", **options)
        except UsageError:
            assert act != "delete"
            return
        self.reviewed.discard(number)
        if act == "delete":
            self.stored.remove(number)
            self.void([claim for claim in self.claims if number_of(claim.text) == number])

    def void(self, claims):
        for claim in claims:
            self.claims.remove(claim)
            with pytest.raises(Conflict):
                self.triage.submit(claim.claim, gold(0))

    @rule()
    def refit(self):
        assert training.train_now(self.triage.runtime, 1).published

    @invariant()
    def nothing_acknowledged_is_lost(self):
        results = {int(r.names[0][1:]): r for r in self.triage.export(all=True)}
        assert results.keys() == self.stored
        assert all(
            (results[n].state, results[n].data) == ("reviewed", gold(n)) for n in self.reviewed
        )

    @invariant()
    def each_state_has_what_moves_it_on(self):
        states = {document.id: document.state for document in self.rows(tables.documents)}
        assigned = sorted(row.document_id for row in self.rows(tables.assignments))
        assert assigned == sorted(key for key, state in states.items() if state == "review")
        stepping = {step.document_id for step in self.rows(tables.steps)}
        assert {key for key, state in states.items() if state == "pending"} <= stepping

    @invariant()
    def one_extraction_stands(self):
        standing = [row.document_id for row in self.rows(tables.extractions) if row.stands]
        assert len(standing) == len(set(standing))


TestLifeCycle = LifeCycle.TestCase
TestLifeCycle.settings = settings(max_examples=25, stateful_step_count=30)
