import itertools
import json
import os
import subprocess
import time

import pytest
from sqlalchemy import select, update

from doctriage import Triage, UsageError
from doctriage_shared.store import steps, tables
from doctriage_workers.steps import trouble
from tests.integration.leasing import kinds
from tests.provider import Failure, FakeProvider, Say
from tests.samples import TASK, command, gold, number_of, review_all, sources
from tests.servers import wait_until

HOSTED = ["openai:test"]


def answer(asked):
    return gold(number_of(asked.document)) if "B-" in asked.document else {}


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr(trouble, "RETRY_SECONDS", 0.01)
    with FakeProvider(answer) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


def drafts(triage):
    return {result.names[0]: result.data for result in triage.export(all=True)}


def test_outage_in_a_batch_spends_no_attempt(provider, home):
    provider.script += [Failure(429, retry_after="0"), Failure(503), Failure(500), Failure(0)]
    with Triage(max_attempts=1) as triage:
        assert triage.run(sources(range(5)), TASK, extractors=HOSTED).ok
        assert drafts(triage) == {f"d{n}": gold(n) for n in range(5)}


def test_wrong_key_stops_calls_and_documents_wait(provider, home, monkeypatch):
    with monkeypatch.context() as patch, Triage(concurrency=1) as triage:
        patch.setenv("OPENAI_API_KEY", "sk-wrong")
        summary = triage.run(sources(range(9)), TASK, extractors=HOSTED)
    assert (summary.states["pending"], len(summary.troubles), len(provider.asked)) == (9, 1, 1)
    with Triage() as triage:
        assert triage.run(sources(range(9))).states["review"] == 9


def test_document_that_always_fails_gets_bounded_calls_then_review(provider, triage):
    provider.answer = lambda asked: Failure(500) if "B-1001" in asked.document else answer(asked)
    assert triage.run(sources([1]), TASK, extractors=HOSTED).states["review"] == 1
    assert sum("B-1001" in asked.document for asked in provider.asked) == 6
    assert "gave no answer" in " ".join(triage.claim().reasons)


def test_retry_asks_again_after_a_refusal(provider, triage):
    provider.script += [Say("No.", "refused")]
    triage.run(sources([1]), TASK, extractors=HOSTED)
    assert drafts(triage)["d1"] != gold(1)
    triage.retry(["d1"])
    assert drafts(triage)["d1"] == gold(1)


def test_spending_cap_leaves_documents_pending(provider, home):
    with Triage(prices="openai:test=1000000/0", concurrency=1) as triage:
        first = triage.run(sources(range(4)), TASK, extractors=HOSTED, max_spend=0.5)
        assert first.states["pending"] == 3
        assert "spending cap" in first.troubles[0]
        assert triage.run(sources(range(4)), max_spend=float("inf")).ok
        spent = triage.status().spending
        assert spent.cost == spent.tokens_in == sum(r.cost for r in triage.export(all=True)) > 0


def test_cap_without_a_price_is_wrong_use(provider, triage):
    with pytest.raises(UsageError, match="DOCTRIAGE_PRICES"):
        triage.run(sources([1]), TASK, extractors=HOSTED, max_spend=5)


def test_hosted_extractor_sees_only_documents_that_were_given_to_it(provider, triage):
    triage.run(sources(range(4)), TASK)
    review_all(triage)
    triage.run(sources([4]))
    triage.enqueue(sources([5]))
    triage.run(sources([6]), extractors=HOSTED)
    triage.retry()
    triage.train()
    sent = "".join(turn for asked in provider.asked for turn in asked.turns)
    assert [n for n in range(7) if gold(n)["number"] in sent] == [6]
    assert triage.status().states["pending"] == 0
    triage.run(sources([4]))
    assert number_of(provider.asked[-1].document) == 4


def test_changed_rule_pays_for_no_call_again(provider, triage):
    triage.run(sources(range(3)), TASK, extractors=HOSTED)
    triage.run(sources(range(3)), TASK | {"thresholds": {"easy": 0.9}})
    assert len(provider.asked) == 3


def test_clients_book_calls_from_one_rate_limit(database, triage):
    from doctriage_shared.store.lanes import book_call

    with Triage() as other:
        slots = [book_call(t.runtime.store, "openai:test", 600) for t in (triage, other, triage)]
    assert [round(slot - slots[0]) for slot in slots] == [0, 600, 1200]


def test_rate_limit_met_by_one_task_holds_for_another(provider, triage):
    from tests.servers import wait_until

    provider.script += [Failure(429, retry_after="60")]
    with triage.working():
        triage.enqueue(sources([1]), TASK, extractors=HOSTED)
        wait_until(lambda: triage.status().tasks["bill"].troubles)
        (queued,) = triage.enqueue(sources([2]), "receipt", extractors=HOSTED)
        wait_until(lambda: len(triage.explain(queued.id).events) > 1)
        time.sleep(0.5)
    assert len(provider.asked) == 1


def test_rate_limit_that_lets_calls_through_never_ends_the_run(provider, triage, monkeypatch):
    from doctriage_shared.store import lanes

    monkeypatch.setattr(lanes, "PATIENCE", 3)
    refusals = itertools.cycle([None, Failure(429, retry_after="1")])
    provider.answer = lambda asked: next(refusals) or Say(json.dumps(answer(asked)), delay=0.1)
    assert triage.run(sources(range(16)), TASK, extractors=HOSTED).ok


def test_long_retry_after_ends_the_run_with_documents_pending(provider, triage):
    provider.script += [Failure(429, retry_after="3000")]
    assert triage.run(sources([1]), TASK, extractors=HOSTED).states["pending"] == 1
    assert triage.retry().ok


def test_run_that_ends_abandons_no_paid_call(provider, triage):
    provider.delay = 0.2
    triage.enqueue(sources(range(20)), TASK, extractors=HOSTED)
    triage.run(sources([50]), urgent=True)
    triage.retry()
    assert len(provider.asked) == 21


def test_documents_do_not_follow_a_model_name_to_another_server(provider, home, monkeypatch):
    with Triage() as triage:
        triage.enqueue(sources([1]), TASK, extractors=HOSTED)
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://localhost:{provider.server_port}/v1")
    with Triage() as triage:
        assert "were given to openai:test at 127.0.0.1" in triage.run(sources([1])).troubles[0]
    assert provider.asked == []


def test_new_prompt_is_taken_up_by_a_restarted_worker(provider, home, monkeypatch):
    from doctriage_workers.extractors.hosted import prompt

    with Triage() as triage:
        triage.enqueue(sources([1]), TASK, extractors=HOSTED)
    monkeypatch.setattr(prompt, "VERSION", "next")
    with Triage() as triage:
        assert triage.retry().states["review"] == len(provider.asked) == 1


def test_backlog_of_calls_does_not_keep_another_task_waiting(provider, home):
    provider.delay = 0.05
    with Triage(concurrency=4) as triage, triage.working():
        triage.enqueue(sources(range(400)), TASK, extractors=HOSTED)
        wait_until(lambda: len(provider.asked) > 20)
        assert triage.run(sources([900]), TASK | {"name": "other"}, extractors=HOSTED).ok
        assert triage.status("bill").states["pending"] > 100


def test_stored_answer_takes_no_place_in_the_rate_limit(provider, home):
    with Triage(calls_per_minute=0.01) as triage:
        triage.run(sources([1]), TASK, extractors=HOSTED)
        with triage.runtime.store.change(1) as tx:
            tx.execute(update(tables.extractions).values(stands=False))
            steps.schedule(tx, [steps.Next(1, "route")])
        assert triage.run(sources([1])).ok
        assert (len(provider.asked), kinds(triage, "d1").count("extraction")) == (1, 2)


def test_answer_with_half_a_character_is_paid_for_once_and_reviewed(provider, triage):
    provider.script += [Say('{"seller": "\ud83d"}')]
    assert triage.run(sources([1]), TASK, extractors=["gemini:test"]).states["review"] == 1
    assert len(provider.asked) == 1
    assert "broken characters" in " ".join(triage.claim().reasons)


def test_answer_that_comes_while_waiting_for_the_rate_limit_is_used(provider, home):
    provider.delay = 0.5
    with Triage(calls_per_minute=30) as triage, triage.working():
        triage.enqueue(sources([1]), TASK, extractors=HOSTED)
        wait_until(lambda: provider.asked)
        assert triage.run(sources([1]), audit=0.2).ok
    assert len(provider.asked) == 1


def test_paid_answer_is_kept_while_another_worker_holds_the_task(provider, home, postgres):
    provider.delay = 0.5
    answered = select(tables.calls.c.id).where(tables.calls.c.answer.is_not(None))
    with Triage(database_url=postgres.new_database()) as triage, triage.working():
        triage.enqueue(sources([1]), TASK, extractors=HOSTED)
        wait_until(lambda: provider.asked)
        with triage.runtime.store.change(1) as tx:
            wait_until(lambda: tx.execute(answered).first(), seconds=20)
        assert triage.run(sources([1])).ok
        assert triage.runtime.store.row(1).tokens_in > 0


def test_worker_without_the_key_does_not_stop_one_that_has_it(provider, home):
    provider.delay = 1.5
    # Only a key that cannot be one is found wanting without a call, where a base URL is set.
    keyless = os.environ | {"OPENAI_API_KEY": "é"}
    with Triage(concurrency=2) as triage:
        triage.configure(TASK, extractors=HOSTED)
        with subprocess.Popen(command("worker"), env=keyless, stderr=subprocess.PIPE) as worker:
            try:
                worker.stderr.readline()
                assert triage.run(sources(range(8))).ok
            finally:
                worker.terminate()
