"""Each command and its call in the client, on stores of three sizes: python -m benchmarks.commands

A command's time is the whole process's, start-up included, and the client's is of one call on an
open client. Half of each store is accepted, three tenths wait for review, and the rest is gold.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

from benchmarks import workload
from benchmarks.scale import timed
from benchmarks.stores import NEW, SIZES, stores
from doctriage import Triage

BATCH = 1000
CORPUS = 100


def operations(triage, folder):
    """(name, the command's arguments, the client's call), each prepared just before it is run."""
    yield "status", ["status"], triage.status
    yield from exports(triage, folder)
    # Erasing gold would withdraw the model, so these two are accepted documents.
    first, second = (r.id for r in islice((r for r in triage.export() if r.state == "accepted"), 2))
    yield "explain", ["explain", first], lambda: triage.explain(second)
    yield "review next", ["review", "next"], lambda: triage.claim(reviewer="client")
    one, other = (triage.claim(reviewer="client") for _ in range(2))
    (folder / "data.json").write_text(json.dumps(one.data))
    submit = ["review", "submit", one.claim, folder / "data.json"]
    yield "review submit", submit, lambda: triage.submit(other.claim, other.data)
    yield "retry", ["retry"], triage.retry
    yield "delete", ["delete", first], lambda: triage.delete(second)
    yield "backup", ["backup", folder / "one.db"], lambda: triage.back_up(folder / "other.db")
    yield from arrivals(triage, folder)


def exports(triage, folder):
    def export(format, *flags, **options):
        arguments = ["export", "--format", format, "--output", folder / format, *flags]
        return arguments, lambda: triage.export_to(folder / f"client.{format}", format, **options)

    since = triage.runtime.store.named(None).changes - 100
    yield "export", ["export"], lambda: sum(1 for _ in triage.export())
    yield "export --all", *export("jsonl", "--all", all=True)
    yield "export --since, 100 changes", *export("jsonl", "--since", since, since=since)
    for format in ("csv", "xlsx", "corpus"):
        yield f"export --format {format}", *export(format)


def arrivals(triage, folder):
    numbers = iter(NEW)
    one, other = (workload.write_gold(folder / n, list(islice(numbers, CORPUS))) for n in "ab")
    yield f"import, {CORPUS} gold", ["import", one], lambda: triage.import_corpus(other)
    texts = ({"id": f"r{n}", "text": workload.receipt(n)[0]} for n in numbers)
    files = [workload.write_lines(folder / f"{n}.jsonl", islice(texts, BATCH)) for n in "ab"]
    yield f"enqueue, {BATCH:,} texts", ["enqueue", files[0]], lambda: triage.enqueue(files[1])


def measure(home):
    with Triage(home) as triage, tempfile.TemporaryDirectory(dir=home.parent) as folder:
        for name, arguments, call in operations(triage, Path(folder)):
            seconds, memory = timed(home, *arguments)
            began = time.perf_counter()
            call()
            yield name, f"{seconds:8.2f}{memory:5.0f}{1000 * (time.perf_counter() - began):8.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", type=int, nargs="+", default=SIZES)
    sizes = parser.parse_args().stored
    table = defaultdict(str)
    with tempfile.TemporaryDirectory() as temporary:
        for size, home in stores(Path(temporary), sizes):
            table["documents stored"] += f"{size:21,}"
            table["command s, its MiB, client ms"] += f"{'s':>8}{'MiB':>5}{'ms':>8}"
            for name, figures in measure(home):
                table[name] += figures
    for name, figures in table.items():
        print(f"{name:30}{figures}")


if __name__ == "__main__":
    main()
