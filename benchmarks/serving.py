"""Claims and pages over HTTP on a large store: python -m benchmarks.serving [--stored 100000]

The store is SQLite, filled with copies of synthetic receipts that went through the actors. All of
them wait for review, which is the hardest case for the queue. One client asks a real `serve`,
with its workers running, for each thing in turn.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import httpx2

from benchmarks import workload
from benchmarks.scale import fill
from doctriage import Triage
from doctriage.service.search import index_all

SEED = range(1, 301)


def stock(folder, count):
    """The home, and an admin's token."""
    answers = ({"id": f"r{n}", "data": workload.answer(n)} for n in SEED)
    ladder = [f"recorded:{workload.write_lines(folder / 'answers.jsonl', answers)}"]
    with Triage(folder / "home") as triage:
        triage.run(map(workload.as_text, SEED), "receipt", extractors=ladder)
        first = triage.claim(reviewer="benchmark")
        triage.submit(first.claim, first.data)
        fill(folder / "home", "review", count)
        began = time.process_time()
        index_all(triage.runtime)
        print(f"search index of {count:,} documents: {time.process_time() - began:.1f} s of CPU")
        return folder / "home", triage.tokens.create("benchmark", "admin")


def one_round(ask, chance):
    """A review, and every page."""
    claim = ask("claim", "POST", "/api/claims").json()
    gold = workload.receipt(workload.number_of(claim["text"]))[1]
    document = f"/documents/{claim['id']}"
    ask("review page", "GET", "/review")
    ask("its document", "GET", f"/api{document}/view")
    ask("its check", "POST", f"/api{document}/check", json={"data": gold})
    ask("its count", "GET", "/api/tasks")
    ask("documents", "GET", "/documents")
    ask("documents in a rare state", "GET", "/documents?only=reviewed")
    ask("search that finds many", "GET", "/documents", params={"q": gold["company"]})
    ask("search that finds none", "GET", f"/documents?q=invoice+{chance.randrange(10**9)}")
    ask("history", "GET", document)
    ask("dashboard", "GET", "/dashboard")
    ask("upload page", "GET", "/upload")
    ask("status", "GET", "/api/status")
    ask("results", "GET", "/api/results")
    ask("submit", "POST", f"/api/claims/{claim['claim']}/submit", json={"data": gold})


def measure(url, token, rounds):
    seconds, chance = defaultdict(list), random.Random(0)
    headers = {"authorization": f"Bearer {token}"}
    with httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:

        def ask(name, *request, **options):
            began = time.perf_counter()
            reply = client.request(*request, **options).raise_for_status()
            seconds[name].append(time.perf_counter() - began)
            return reply

        for _ in range(rounds):
            one_round(ask, chance)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        home, token = stock(Path(temporary), arguments.stored)
        serve = subprocess.Popen(
            [sys.executable, "-m", "doctriage", "serve", "--port", "0"],
            env=os.environ | {"DOCTRIAGE_HOME": str(home)},
            stdout=subprocess.PIPE,
            text=True,
        )
        with serve, workload.running([serve]):
            url = serve.stdout.readline().partition("/login")[0]
            seconds = measure(url, token, arguments.rounds)
    print(f"{'milliseconds':28}{'median':>8}{'95th':>8}")
    for name, times in seconds.items():
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"{name:28}{1000 * median:8.1f}{1000 * slow:8.1f}")


if __name__ == "__main__":
    main()
