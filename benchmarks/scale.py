"""A large store beside a small one: python -m benchmarks.scale [--large 1000000] [--gold 100000]

Each store is filled with copies of documents that went through the actors, history and all, so
that filling takes minutes and not hours. Then the same new documents are run in a fresh process.
"""

import argparse
import json
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks import workload
from doctriage import Triage
from doctriage_trainer.synth import write_corpus

GOLD = range(1, 301)
SEED = range(301, 2301)
NEW = range(10_000, 15_000)
SMALL = 10_000
DISTINCT_GOLD = 3_000

_OF_A_DOCUMENT = ("names", "originals", "contents", "extractions", "decisions", "assignments")


def fill(home, state, wanted):
    """Copy the documents in this state until there are as many as wanted."""
    with closing(sqlite3.connect(home / "doctriage.db", isolation_level=None)) as db:
        db.executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-1000000")
        while (
            have := _one(db, f"SELECT count(*) FROM documents WHERE state = '{state}'")
        ) < wanted:
            shift = _one(db, "SELECT max(max(id), max(change), max(turn)) FROM documents")
            db.execute("BEGIN")
            db.execute(
                f"CREATE TEMP TABLE chosen AS SELECT id FROM documents WHERE state = '{state}' "
                f"LIMIT {wanted - have}"
            )
            changed = {name: f"{name} + {shift}" for name in ("id", "change", "turn")}
            changed |= {"uid": "lower(hex(randomblob(12)))", "draw": "abs(random()) / 9.3e18"}
            _copy(db, "documents", "id", changed)
            for table in _OF_A_DOCUMENT:
                _copy(
                    db,
                    table,
                    "document_id",
                    {"id": "NULL", "document_id": f"document_id + {shift}"},
                )
            db.execute(
                "UPDATE tasks SET changes = (SELECT max(change) FROM documents), "
                "turns = (SELECT max(turn) FROM documents)"
            )
            db.executescript("DROP TABLE chosen")
    # Otherwise the first commit that is timed would wait for all of this to reach the disk.
    os.sync()


def _one(db, query):
    return db.execute(query).fetchone()[0]


def _copy(db, table, key, changed):
    columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
    values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
    db.execute(f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {key} IN chosen")


def timed(home, *arguments):
    """A command's seconds and its peak memory in MiB."""
    command = [sys.executable, "-m", "doctriage", *map(str, arguments)]
    began = time.perf_counter()
    process = subprocess.Popen(
        command,
        env=os.environ | {"DOCTRIAGE_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    # The kernel's own figure for a child includes what this process held when it forked.
    peak, status = 0, Path(f"/proc/{process.pid}/status")
    while process.poll() is None:
        found = re.search(r"VmHWM:\s+(\d+)", status.read_text())
        peak = int(found[1]) if found else peak
        time.sleep(0.005)
    assert process.returncode == 0, f"{arguments[0]} failed"
    return time.perf_counter() - began, peak / 1024


def seeded(folder, name):
    with Triage(folder / name) as triage:
        ladder = [f"recorded:{folder / 'answers.jsonl'}"]
        triage.import_corpus(folder / "gold", extractors=ladder, random_sample=True)
        triage.run([workload.as_text(number) for number in SEED])
    return folder / name


def with_stored(folder, count):
    home = seeded(folder, f"stored-{count}")
    fill(home, "accepted", count)
    seconds, memory = timed(home, "run", folder / "new.jsonl")
    status = statistics.median(timed(home, "status")[0] for _ in range(3))
    figures = {"documents a second": len(NEW) / seconds, "MiB": memory, "status, s": status}
    print(
        f"{count:,} stored:", json.dumps({k: round(v, 2) for k, v in figures.items()}), flush=True
    )


def with_tables(folder):
    """A home whose gold has tables, and whose extractor learns from it."""
    write_corpus(folder / "synthetic", DISTINCT_GOLD, seed=0)
    with Triage(folder / "tables-home") as triage:
        triage.import_corpus(folder / "synthetic", extractors=["layout"], random_sample=True)
    return folder / "tables-home"


def with_gold(home, count):
    """The refit's time, and the longest that a document waits for its decision meanwhile."""
    fill(home, "reviewed", count)
    waits = []
    with Triage(home) as triage, triage.working():
        environment = os.environ | {"DOCTRIAGE_HOME": str(home)}
        began, trainer = (
            time.perf_counter(),
            workload.start("doctriage", "train", environment=environment),
        )
        for number in NEW:
            if trainer.poll() is not None:
                break
            sent = time.perf_counter()
            triage.run(workload.as_text(number))
            waits.append(time.perf_counter() - sent)
            time.sleep(0.2)
        assert trainer.wait() == 0
    print(f"{home.name}, refit with {count:,} gold: {time.perf_counter() - began:.1f} s", end="; ")
    print(f"a document took {statistics.median(waits):.3f} s, and at most {max(waits):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=1_000_000)
    parser.add_argument("--gold", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        workload.write_gold(folder / "gold", GOLD)
        answers = ({"id": f"r{n}", "data": workload.answer(n)} for n in (*GOLD, *SEED, *NEW))
        workload.write_lines(folder / "answers.jsonl", answers)
        texts = ({"id": f"r{n}", "text": workload.receipt(n)[0]} for n in NEW)
        workload.write_lines(folder / "new.jsonl", texts)
        help_seconds = statistics.median(timed(folder, "--help")[0] for _ in range(7))
        print(f"doctriage --help: {help_seconds:.2f} s")
        with_stored(folder, SMALL)
        with_stored(folder, arguments.large)
        with_gold(seeded(folder, "receipts-home"), arguments.gold)
        with_gold(with_tables(folder), arguments.gold)


if __name__ == "__main__":
    main()
