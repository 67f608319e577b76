"""A worker takes a document through several steps, and commits them together."""

import pytest
from sqlalchemy import event

from doctriage import Triage
from doctriage_shared.store import steps
from doctriage_workers.actors import perform
from doctriage_workers.steps import extracting, routing
from tests.integration.leasing import ALL, kinds, lease_of, work_off
from tests.samples import TASK, gold, recorded, sources, write_corpus


def history(triage, name):
    return [(each.kind, each.details) for each in triage.explain(name).events[1:]]


def meanwhile(monkeypatch, act):
    """Act once, after the first decision has been made and before it is committed."""
    real, acts = routing.decide, [act]

    def decide(*arguments):
        step = real(*arguments)
        while acts:
            acts.pop()()
        return step

    monkeypatch.setattr(routing, "decide", decide)


def test_history_is_the_same_as_step_by_step(tmp_path):
    ladder = ["layout", recorded(tmp_path / "answers.jsonl", range(4), lambda n: n == 2)]
    histories = []
    for served in (ALL, ()):
        with Triage(tmp_path / f"home{len(served)}") as triage:
            triage.enqueue(sources(range(4)), TASK, extractors=ladder)
            work_off(triage, served)
            histories.append([history(triage, f"d{n}") for n in range(4)])
            assert kinds(triage, "d2").count("extraction") == 2
    assert histories[0] == histories[1]


def test_lone_document_takes_one_commit_after_its_lease(triage):
    triage.enqueue(sources([1]), TASK)
    lease, statements = lease_of(triage, "label"), []
    engine = triage.runtime.store.engine
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    perform(triage.runtime, lease, ALL)
    assert statements.count("BEGIN IMMEDIATE") == 1
    assert triage.status().states["review"] == 1


def test_step_of_a_queue_that_is_not_served_is_left_for_others(triage):
    triage.enqueue(sources([1]), TASK)
    perform(triage.runtime, lease_of(triage, "label"), ["label", "route"])
    assert kinds(triage, "d1") == ["arrived", "decision"]
    assert lease_of(triage, "extract")


def test_later_step_that_fails_costs_the_reading_nothing(triage, monkeypatch):
    monkeypatch.setattr(extracting, "run_extractor", lambda *_: 1 / 0)
    triage.enqueue(sources([1]), TASK)
    perform(triage.runtime, lease_of(triage, "label"), ALL)
    lease = lease_of(triage, "extract")
    assert lease.tries == 0
    with pytest.raises(ZeroDivisionError):
        perform(triage.runtime, lease, ALL)


def test_gold_imported_meanwhile_is_kept(database, triage, tmp_path, monkeypatch):
    from doctriage_shared.corpus import Corpus
    from doctriage_workers.review.importing import import_corpus

    triage.enqueue(sources([1, 2]), TASK)
    corpus, row = Corpus(write_corpus(tmp_path / "gold", [1])), triage.runtime.store.row(1)
    meanwhile(monkeypatch, lambda: import_corpus(triage.runtime, row, corpus, False, id))
    work_off(triage)
    assert [(result.state, result.data) for result in triage.export()] == [("reviewed", gold(1))]
    assert triage.claim().names == ["d2"]


def test_ladder_changed_meanwhile_decides(database, triage, tmp_path, monkeypatch):
    triage.enqueue(sources([1]), TASK)
    other = recorded(tmp_path / "answers.jsonl", [1], lambda n: True)
    meanwhile(monkeypatch, lambda: triage.configure("bill", extractors=[other]))
    work_off(triage)
    assert kinds(triage, "d1").count("extraction") == 1
    assert triage.claim().data["total"] == 77777.5


def test_one_claim_deals_a_lease_for_each_ticket(triage):
    triage.enqueue(sources(range(5)), TASK)
    lane = lease_of(triage, "label", most=1).lane
    leases = steps.claim(triage.runtime.store, lane, [0, 0, 0], 3, 60)
    assert [lease and list(lease.steps) for lease in leases] == [[2, 3, 4], [5], None]


def test_slow_extractor_is_left_to_its_own_queue(triage, monkeypatch):
    triage.enqueue(sources([1]), TASK)
    monkeypatch.setattr(triage.runtime.extractor("layout"), "quick", False)
    perform(triage.runtime, lease_of(triage, "label"), ALL)
    assert lease_of(triage, "extract")
