"""Work under random faults: python -m benchmarks.faults [--documents 10000] [--seed 0]

Documents arrive, simulated reviewers review and the trainer refits, while workers are killed and
frozen, Redis is flushed and restarted, PostgreSQL crashes, and the provider hangs, rate-limits
and answers garbage. Exits with 1 if any requirement is missed.
"""

import argparse
import json
import os
import random
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from itertools import cycle

from sqlalchemy import func, select

from benchmarks import workload
from doctriage import Conflict, Triage
from doctriage_shared.chunks import chunks
from doctriage_shared.errors import StoreUnavailable
from doctriage_shared.store.tables import decisions, extractions, reviews
from tests.provider import Failure, FakeProvider, Say
from tests.servers import Postgres, Redis

RESUME_SECONDS = 30
CALL_SECONDS = 10
# A call counts as in flight from just before it reaches the provider until its answer is stored.
IN_FLIGHT_MARGIN = 3.0


class Provider:
    """Answers from the gold. It notes when each document's whole answer was paid for."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.limited_until = 0.0
        self.paid = defaultdict(list)

    def __call__(self, asked):
        if time.time() < self.limited_until:
            return Failure(429, retry_after="1")
        if "Receipt no" not in asked.document:
            return {}
        number, luck = workload.number_of(asked.document), self.chance.random()
        if luck < 0.002:
            return Say("{}", delay=2 * CALL_SECONDS)
        self.paid[number].append(time.time())
        return Say("<html>garbage") if luck < 0.012 else workload.answer(number)


class Chaos:
    def __init__(self, redis, postgres, provider, environment, seed, freeze):
        self.redis, self.postgres, self.provider = redis, postgres, provider
        self.environment, self.chance, self.freeze = environment, random.Random(seed), freeze
        self.workers = [self._worker(), self._worker()]
        self.faults = []
        kinds = [self.kill_worker, self.freeze_worker, self.flush_redis]
        kinds += [self.restart_redis, self.restart_postgres, self.rate_limit]
        self.chance.shuffle(kinds)
        self.kinds = cycle(kinds)

    def strike(self):
        fault, began = next(self.kinds), time.time()
        fault()
        self.faults.append((fault.__name__, began, time.time()))

    def _worker(self):
        return workload.start("doctriage", "worker", environment=self.environment)

    def kill_worker(self):
        victim = self.workers.pop(self.chance.randrange(len(self.workers)))
        victim.kill()
        victim.wait()
        self.workers.append(self._worker())

    def freeze_worker(self):
        victim = self.chance.choice(self.workers)
        victim.send_signal(signal.SIGSTOP)
        try:
            time.sleep(self.freeze)
        finally:
            victim.send_signal(signal.SIGCONT)

    def flush_redis(self):
        self.redis.flush()

    def restart_redis(self):
        self._restart(self.redis)

    def restart_postgres(self):
        self._restart(self.postgres)

    def rate_limit(self):
        self.provider.limited_until = time.time() + 2

    def _restart(self, server):
        server.crash()
        time.sleep(1)
        server.start()


def patiently(act):
    """A client sends again whatever the database did not acknowledge."""
    while True:
        try:
            return act()
        except StoreUnavailable:
            time.sleep(0.2)


def submit_documents(triage, numbers, acknowledged, seconds):
    for batch in chunks(numbers, 20):
        sources = [workload.as_text(number) for number in batch]
        acknowledged += [queued.id for queued in patiently(lambda s=sources: triage.enqueue(s))]
        time.sleep(seconds * len(batch) / len(numbers))


def review(triage, name, acknowledged, stop):
    while not stop.wait(0.05):
        if claim := patiently(lambda: triage.claim(reviewer=name)):
            gold = workload.receipt(workload.number_of(claim.text))[1]
            try:
                patiently(lambda c=claim, g=gold: triage.submit(c.claim, g))
            except Conflict:
                continue
            acknowledged[claim.id] = gold


def run(count, seed=0, seconds=300, between=6, freeze=45, **settings):
    """Returns the figures. Documents arrive evenly over `seconds`."""
    provider = Provider(seed)
    with Redis() as redis, Postgres() as postgres, FakeProvider(provider, delay=0.2) as server:
        settings |= {"database_url": postgres.new_database(), "redis_url": redis.url}
        settings |= {"train_seconds": 20, "call_seconds": CALL_SECONDS, "concurrency": 16}
        environment = os.environ | server.environment
        environment |= {f"DOCTRIAGE_{name.upper()}": str(value) for name, value in settings.items()}
        with Triage(claim_seconds=20, log_level="error", **settings) as triage:
            triage.configure(workload.TASK, extractors=["openai:test"])
            chaos = Chaos(redis, postgres, provider, environment, seed, freeze)
            with workload.running(chaos.workers):
                stored, reviewed = _work(triage, chaos, count, seconds, between)
            return _audit(triage, chaos, stored, reviewed)


def _work(triage, chaos, count, seconds, between):
    stored, reviewed, stop = [], {}, threading.Event()
    sender = threading.Thread(target=submit_documents, args=(triage, range(count), stored, seconds))
    reviewers = [threading.Thread(target=review, args=(triage, n, reviewed, stop)) for n in "ab"]
    for thread in (sender, *reviewers):
        thread.start()
    try:
        while sender.is_alive():
            time.sleep(between)
            chaos.strike()
        deadline = time.time() + 60 + seconds
        while patiently(triage.status).states["pending"] and time.time() < deadline:
            time.sleep(0.5)
    finally:
        stop.set()
        for thread in reviewers:
            thread.join()
    return stored, reviewed


def _audit(triage, chaos, stored, reviewed):
    results = {result.id: result for result in triage.export(all=True)}
    with triage.runtime.store.read() as connection:

        def doubled(table, *where):
            each = select(table.c.document_id).where(*where).group_by(table.c.document_id)
            return len(connection.execute(each.having(func.count() > 1)).all())

        twice = doubled(extractions) + doubled(reviews)
        twice += doubled(decisions, decisions.c.kind == "accept")
        worked = sorted(connection.execute(select(extractions.c.at)).scalars())

    def in_flight(at):
        return any(
            at - IN_FLIGHT_MARGIN < began < at + IN_FLIGHT_MARGIN or began < at < ended
            for _, began, ended in chaos.faults
        )

    repeated = [at for times in chaos.provider.paid.values() for at in times[:-1]]
    waits = [
        next((at - began for at in worked if at > began + 1), 0) for _, began, _ in chaos.faults
    ]
    return {
        "faults": dict(Counter(name for name, _, _ in chaos.faults)),
        "states": dict(Counter(result.state for result in results.values())),
        "models published": triage.status().tasks["receipt"].model_version,
        "paid calls repeated": len(repeated),
        "longest wait for work to resume, s": round(max(waits), 1),
        "missed": {
            "documents lost": sum(
                id not in results or results[id].state in ("pending", "failed") for id in stored
            ),
            "reviews lost": sum(results[id].data != gold for id, gold in reviewed.items()),
            "finished twice": twice,
            "paid again without a fault": sum(not in_flight(at) for at in repeated),
            "slow to resume": sum(wait > RESUME_SECONDS for wait in waits),
        },
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    figures = run(arguments.documents, arguments.seed, arguments.seconds)
    print(json.dumps(figures, indent=2))
    sys.exit(any(figures["missed"].values()))


if __name__ == "__main__":
    main()
