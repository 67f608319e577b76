import threading
import time

import pytest

from doctriage import Source, Triage
from doctriage_shared.store import lanes
from doctriage_workers.actors import perform
from doctriage_workers.steps import labelling, training
from tests.integration.leasing import kinds, lease_of
from tests.samples import TASK, review_all, sources
from tests.servers import wait_until


def test_leased_steps_are_not_given_out_twice(database, triage):
    triage.enqueue(sources(range(3)), TASK)
    first, second = lease_of(triage, "label", most=2), lease_of(triage, "label")
    assert (len(first.steps), len(second.steps)) == (2, 1)
    assert lease_of(triage, "label") is None


def test_worker_whose_lease_lapsed_cannot_write(database, triage):
    triage.enqueue(sources([1]), TASK)
    perform(triage.runtime, lease_of(triage, "label"))
    frozen = lease_of(triage, "route", seconds=-1)
    successor = lease_of(triage, "route")
    for lease in (frozen, successor, successor):
        perform(triage.runtime, lease)
    assert kinds(triage, "d1") == ["arrived", "decision"]


def test_delete_blocks_a_late_write(database, triage):
    triage.enqueue(sources([1]), TASK)
    lease = lease_of(triage, "label")
    triage.delete("d1")
    perform(triage.runtime, lease)
    assert sum(triage.status().states.values()) == 0
    assert lease_of(triage, "label") is None


def test_urgent_document_goes_before_a_backlog(triage):
    triage.enqueue(sources(range(30)), TASK)
    triage.enqueue(sources([99]), urgent=True)
    assert next(iter(lease_of(triage, "label", most=1).steps)) == 31


def test_backlog_has_one_message_and_a_lost_one_is_sent_again(triage, monkeypatch):
    sent = []
    triage.runtime.store.send = sent.append
    triage.enqueue(sources(range(600)), TASK)
    lanes.resend(triage.runtime.store, 60)
    assert [message.queue for message in sent] == ["label"]
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    lanes.resend(triage.runtime.store, 60)
    assert [message.ticket for message in sent] == [1, 2]


def test_document_that_always_crashes_fails_alone(triage, monkeypatch, capsys):
    real = labelling.find_features

    def crash(content):
        if "poison" in content.text:
            raise ValueError(content.text)
        return real(content)

    monkeypatch.setattr(labelling, "find_features", crash)
    summary = triage.run([*sources(range(3)), Source.of_text("bad", "poison")], TASK)
    assert (summary.states["review"], list(summary.failures)) == (3, ["bad"])
    assert "poison" not in capsys.readouterr().err
    monkeypatch.undo()
    assert triage.retry().states["review"] == 1


def test_slow_step_keeps_its_lease(home, monkeypatch):
    real, calls = labelling.find_features, []
    monkeypatch.setattr(
        labelling, "find_features", lambda c: (calls.append(c), time.sleep(4), real(c))[-1]
    )
    with Triage(lease_seconds=2.5) as triage:
        assert triage.run(sources([1]), TASK).ok
    assert len(calls) == 1


def test_stale_training_run_cannot_publish(database, triage, monkeypatch):
    from doctriage_workers import lessons

    triage.run(sources(range(3)), TASK)
    review_all(triage)
    real = lessons.teach

    def delete_meanwhile(*arguments, **options):
        triage.delete("d1")
        return real(*arguments, **options)

    monkeypatch.setattr(lessons, "teach", delete_meanwhile)
    assert not training.train_now(triage.runtime, 1).published
    assert triage.status().tasks["bill"].model_version == 0


def test_running_worker_refits_on_new_gold_and_uses_the_model(backend):
    with Triage(train_seconds=0) as worker, Triage() as client, worker.working():
        client.enqueue(sources(range(3)), TASK)
        wait_until(lambda: client.status().states["review"] == 3)
        review_all(client)
        wait_until(lambda: client.status().tasks["bill"].model_version)
        client.enqueue(sources([7]))
        wait_until(lambda: client.status().states["review"])
        assert client.explain("d7").events[-1].details["model_version"] >= 1


@pytest.mark.parametrize("fault", ["flush", "restart"])
def test_losing_redis_loses_no_document(home, fault):
    from tests.servers import Redis

    if not Redis.program:
        pytest.skip("redis-server is not installed")
    with Redis() as redis, Triage(redis_url=redis.url) as triage, triage.working():
        if fault == "restart":
            redis.crash()
        triage.enqueue(sources(range(200)), TASK)
        redis.start() if fault == "restart" else redis.flush()
        wait_until(lambda: triage.status().states["review"] == 200)
        assert kinds(triage, "d150").count("extraction") == 1


def test_run_in_a_loop_does_not_pile_up_threads(backend, triage):
    triage.run(sources([0]), TASK)
    before = set(threading.enumerate())
    for number in range(1, 20):
        assert triage.run(sources([number])).ok
    assert len(set(threading.enumerate()) - before) < 100


def test_second_worker_without_redis_joins_a_backlog(home, monkeypatch):
    monkeypatch.setattr(lanes, "_is_overdue", lambda lane, now: lane.sent_at is None)
    with Triage() as first, Triage() as second, second.working():
        first.runtime.store.send = lambda message: None
        first.enqueue(sources(range(30)), TASK)
        wait_until(lambda: second.status().states["review"] == 30, seconds=30)
