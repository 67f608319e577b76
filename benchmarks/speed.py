"""doctriage beside the usual stack, in one run: python -m benchmarks.speed [--scale 0.2]

Each side has two worker processes (or, embedded, one and its readers), an instant extractor and a
trained classifier. A throughput is timed from the first document stored to the last one decided.
"""

import argparse
import os
import statistics
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from sqlalchemy import func, select

from benchmarks import baseline, workload
from doctriage import Triage
from doctriage_shared.chunks import chunks
from doctriage_shared.store.tables import documents
from tests.provider import FakeProvider
from tests.servers import Postgres, Redis

GOLD = range(1, 301)
PROCESSES = 2
WARM_UP = 40
ALONE = 40
OURS_DECIDED = select(func.count()).where(
    documents.c.task_id == 1, documents.c.state.in_(["accepted", "review"])
)


class Side:
    """`enqueue` takes sources, and `decided` counts the documents that have their decision."""

    def __init__(self, enqueue, decided):
        self.enqueue, self.decided = enqueue, decided

    def seconds_for(self, sources, poll=0.05):
        wanted, began = self.decided() + len(sources), time.perf_counter()
        self.enqueue(sources)
        while self.decided() < wanted:
            assert time.perf_counter() - began < 900, "the workers have stalled"
            time.sleep(poll)
        return time.perf_counter() - began

    def measure(self, texts, pdfs):
        self.seconds_for(texts[:WARM_UP] + pdfs[:WARM_UP])
        alone = []
        for source in texts[WARM_UP : WARM_UP + ALONE]:
            time.sleep(0.1)
            alone.append(self.seconds_for([source], poll=0.001))
        texts, pdfs = texts[WARM_UP + ALONE :], pdfs[WARM_UP:]
        return {
            "short texts a second": len(texts) / self.seconds_for(texts),
            "text PDFs a second": len(pdfs) / self.seconds_for(pdfs),
            "ms for one document": 1000 * statistics.median(alone),
        }


@contextmanager
def usual_stack(database_url, redis_url, answers):
    environment = os.environ | {
        "BASELINE_DATABASE_URL": database_url,
        "BASELINE_REDIS_URL": redis_url,
        "BASELINE_ANSWERS": str(answers),
    }
    baseline.metadata.create_all(baseline.engine(database_url))
    baseline.app.conf.broker_url = redis_url
    options = ("-A", "benchmarks.baseline", "worker", "--concurrency", PROCESSES)

    def enqueue(sources):
        for batch in chunks(sources, 250):
            baseline.enqueue(database_url, [(source.name, source.origin) for source in batch])

    with workload.running([workload.start("celery", *options, environment=environment)]):
        yield Side(enqueue, lambda: baseline.count(database_url, baseline.DECIDED))


@contextmanager
def ours(folder, extractor, **settings):
    """With gold it is calibrated first, so that it gathers evidence and accepts."""
    with Triage(folder / f"home-{time.time_ns()}", **settings) as triage, ExitStack() as workers:
        if extractor.startswith("recorded:"):
            triage.import_corpus(folder / "gold", extractors=[extractor], random_sample=True)
            assert triage.status().tasks["receipt"].accepting
        else:
            triage.configure(workload.TASK, extractors=[extractor])
        if triage.settings.redis_url:
            environment = os.environ | {
                f"DOCTRIAGE_{k.upper()}": str(v) for k, v in settings.items()
            }
            started = [
                workload.start("doctriage", "worker", environment=environment)
                for _ in range(PROCESSES)
            ]
            workers.enter_context(workload.running(started))
        else:
            workers.enter_context(triage.working())
        # Both sides are watched through the same kind of connection.
        url = settings.get("database_url") or str(triage.runtime.store.engine.url)
        yield Side(triage.enqueue, lambda: baseline.count(url, OURS_DECIDED))


def slow_provider(folder, documents_count, **settings):
    """Documents a second from a provider that answers in a second, 100 calls at a time."""

    def reply(asked):
        return workload.answer(workload.number_of(asked.document))

    with FakeProvider(reply, delay=1) as provider:
        os.environ.update(provider.environment)
        with ours(folder, "openai:test", **settings) as side:
            side.seconds_for([workload.as_text(n) for n in range(100)])
            sources = [workload.as_text(n) for n in range(100, 100 + documents_count)]
            rate = len(sources) / side.seconds_for(sources)
        assert provider.most_at_once <= 100
        return rate


def compare(title, theirs, mine):
    print(f"\n{title:<28}{'baseline':>10}{'doctriage':>11}{'times as fast':>15}")
    for name, value in mine.items():
        ratio = theirs[name] / value if name.startswith("ms") else value / theirs[name]
        print(f"{name:<28}{theirs[name]:>10.1f}{value:>11.1f}{ratio:>15.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", choices=["embedded", "servers", "provider"])
    arguments = parser.parse_args()
    numbers = count(GOLD.stop)
    text_numbers = [next(numbers) for _ in range(WARM_UP + ALONE + int(4000 * arguments.scale))]
    pdf_numbers = [next(numbers) for _ in range(WARM_UP + int(600 * arguments.scale))]
    texts, pdfs = [*map(workload.as_text, text_numbers)], [*map(workload.as_pdf, pdf_numbers)]
    with tempfile.TemporaryDirectory() as temporary, Redis() as redis, Postgres() as postgres:
        folder = Path(temporary)
        workload.write_gold(folder / "gold", GOLD)
        rows = [{"id": f"r{n}", "data": workload.answer(n)} for n in (*GOLD, *text_numbers)]
        rows += [
            {"id": f"r{n}", "data": workload.answer(n, workload.PDF_ROWS)} for n in pdf_numbers
        ]
        answers = workload.write_lines(folder / "answers.jsonl", rows)
        setups = {
            "embedded": (f"sqlite:///{folder}/baseline.db", {}),
            "servers": (
                postgres.new_database(),
                {"database_url": postgres.new_database(), "redis_url": redis.url},
            ),
        }
        for name, (database_url, settings) in setups.items():
            if arguments.only in (None, name):
                with usual_stack(database_url, redis.url, answers) as side:
                    theirs = side.measure(texts, pdfs)
                with ours(folder, f"recorded:{answers}", **settings) as side:
                    compare(name, theirs, side.measure(texts, pdfs))
        if arguments.only in (None, "provider"):
            size = int(3000 * arguments.scale)
            print("\ndocuments a second from a provider that answers in 1 s, 100 calls at once")
            print(f"embedded {slow_provider(folder, size, concurrency=100):.1f}", flush=True)
            servers = {"database_url": postgres.new_database(), "redis_url": redis.url}
            rate = slow_provider(folder, size, concurrency=100 // PROCESSES, **servers)
            print(f"servers  {rate:.1f}")


if __name__ == "__main__":
    main()
