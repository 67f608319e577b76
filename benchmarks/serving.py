"""Every route and page over HTTP, on stores of three sizes: python -m benchmarks.serving

One client asks a real `serve`, with its workers running, for each thing in turn. What is quick is
asked for in every round. What is slow is asked for once, and so has no 95th percentile.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import httpx2

from benchmarks import workload
from benchmarks.stores import NEW, SIZES, stores
from doctriage import Triage
from doctriage.service.search import index_all

BATCH = 1000


class Timer:
    def __init__(self, client):
        self.client = client
        self.seconds = defaultdict(list)

    @contextmanager
    def timing(self, name):
        began = time.perf_counter()
        yield
        self.seconds[name].append(time.perf_counter() - began)

    def ask(self, name, *request, **options):
        with self.timing(name):
            return self.client.request(*request, **options).raise_for_status()


def review(ask):
    claim = ask("claim", "POST", "/api/claims").json()
    gold = workload.receipt(workload.number_of(claim["text"]))[1]
    document = f"/api/documents/{claim['id']}"
    ask("review page", "GET", "/review")
    ask("its document", "GET", f"{document}/view")
    ask("its check", "POST", f"{document}/check", json={"data": gold})
    ask("its count", "GET", "/api/tasks")
    ask("renew", "POST", f"/api/claims/{claim['claim']}/renew")
    ask("submit", "POST", f"/api/claims/{claim['claim']}/submit", json={"data": gold})
    ask("reopen", "POST", f"{document}/reopen")
    claim = ask("claim", "POST", "/api/claims", params={"id": claim["id"]}).json()
    ask("skip", "POST", f"/api/claims/{claim['claim']}/skip")


def look(ask, chance, size, pdf):
    company = workload.receipt(chance.randrange(1, 200))[1]["company"]
    ask("documents", "GET", "/documents")
    ask("documents in a rare state", "GET", "/documents?only=failed")
    ask("search that finds many", "GET", "/documents", params={"q": company})
    ask("search that finds none", "GET", f"/documents?q=invoice+{chance.randrange(10**9)}")
    ask("history", "GET", f"/documents/{pdf}")
    ask("page image", "GET", f"/api/documents/{pdf}/pages/0/image")
    ask("page words", "GET", f"/api/documents/{pdf}/pages/0/words")
    ask("original", "GET", f"/api/documents/{pdf}/file")
    ask("dashboard", "GET", "/dashboard")
    ask("upload page", "GET", "/upload")
    ask("status", "GET", "/api/status")
    ask("metrics", "GET", "/api/metrics")
    ask("health", "GET", "/api/health")
    ask("500 results after a cursor", "GET", f"/api/results?since={chance.randrange(size // 10)}")


def send(ask, rounds):
    numbers = iter(NEW[1:])
    for number in islice(numbers, rounds):
        files = {"file": (f"r{number}.pdf", workload.as_pdf(number).origin)}
        sent = ask("upload of a PDF", "POST", "/api/documents", files=files).json()
        ask("delete", "DELETE", f"/api/documents/{sent['documents'][0]['id']}")
    ask("retry", "POST", "/api/retry")
    files = [("file", (f"r{n}.txt", workload.receipt(n)[0])) for n in islice(numbers, BATCH)]
    ask(f"upload of {BATCH:,} files", "POST", "/api/documents", files=files)
    texts = [{"id": f"r{n}", "text": workload.receipt(n)[0]} for n in islice(numbers, BATCH)]
    ask(f"upload of {BATCH:,} texts", "POST", "/api/texts", json={"documents": texts})


def wait_for_slow_things(timer):
    timer.ask("export as CSV", "GET", "/api/export?format=csv")
    timer.ask("train", "POST", "/api/train")
    with timer.timing("report"):
        while "Making the report" in timer.client.get("/report").raise_for_status().text:
            time.sleep(0.1)


def measure(size, home, rounds):
    """Each thing's seconds, and the server's peak MiB."""
    with httpx2.Client(timeout=300, trust_env=False) as client:
        timer, chance = Timer(client), random.Random(0)
        with Triage(home) as triage:
            pdf = triage.run(workload.as_pdf(NEW[0])).documents[0].id
            client.headers["authorization"] = f"Bearer {triage.tokens.create('timer', 'admin')}"
            with timer.timing("indexing all for search"):
                index_all(triage.runtime)
        serve = subprocess.Popen(
            [sys.executable, "-m", "doctriage", "serve", "--port", "0"],
            env=os.environ | {"DOCTRIAGE_HOME": str(home), "DOCTRIAGE_LOG_LEVEL": "warning"},
            stdout=subprocess.PIPE,
            text=True,
        )
        with serve, workload.running([serve]):
            with timer.timing("start, until it answers"):
                client.base_url = serve.stdout.readline().partition("/login")[0]
                client.get("/api/health").raise_for_status()
            for _ in range(rounds):
                review(timer.ask)
                look(timer.ask, chance, size, pdf)
            wait_for_slow_things(timer)
            send(timer.ask, rounds)
            peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{serve.pid}/status").read_text())
    return timer.seconds, int(peak[1]) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", type=int, nargs="+", default=SIZES)
    parser.add_argument("--rounds", type=int, default=60)
    arguments = parser.parse_args()
    table = defaultdict(str)
    with tempfile.TemporaryDirectory() as temporary:
        for size, home in stores(Path(temporary), arguments.stored):
            seconds, memory = measure(size, home, arguments.rounds)
            table["documents stored"] += f"{size:16,}"
            table["milliseconds"] += f"{'median':>9}{'95th':>7}"
            for name, times in seconds.items():
                slow = f"{1000 * statistics.quantiles(times, n=20)[-1]:.0f}" if times[1:] else ""
                table[name] += f"{1000 * statistics.median(times):9.0f}{slow:>7}"
            table["the server's peak MiB"] += f"{memory:9.0f}{'':7}"
    for name, figures in table.items():
        print(f"{name:28}{figures}")


if __name__ == "__main__":
    main()
