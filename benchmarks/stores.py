"""A store of any size, filled with copies of synthetic receipts that went through the actors."""

import shutil
import sqlite3
from contextlib import closing

from benchmarks import workload
from benchmarks.scale import fill
from doctriage import Triage

SIZES = (1_000, 10_000, 100_000)
NEW = range(10_000, 14_000)
"""Receipts that no store has, and whose answers are recorded."""

_GOLD = range(1, 201)
_STREAM = range(201, 601)
_SHARES = {"accepted": 0.5, "review": 0.3, "reviewed": 0.2}


def stores(folder, sizes):
    """Each size with its home, which is removed when the next is asked for."""
    seed = _seed(folder)
    for size in sizes:
        home = shutil.copytree(seed, folder / f"home-{size}")
        for state, share in _SHARES.items():
            fill(home, state, round(share * size))
        _give_reviews(home)
        yield size, home
        shutil.rmtree(home)


def _seed(folder):
    answers = ({"id": f"r{n}", "data": workload.answer(n)} for n in (*_GOLD, *_STREAM, *NEW))
    ladder = [f"recorded:{workload.write_lines(folder / 'answers.jsonl', answers)}"]
    with Triage(folder / "seed") as triage:
        gold = workload.write_gold(folder / "gold", _GOLD)
        triage.import_corpus(gold, extractors=ladder, random_sample=True)
        triage.run(map(workload.as_text, _STREAM))
    return folder / "seed"


def _give_reviews(home):
    with closing(sqlite3.connect(home / "doctriage.db")) as db, db:
        db.execute(
            "INSERT INTO reviews (document_id, round, reviewer, kind, data, spec_id, at) "
            "SELECT id, round, 'copy', 'submitted', gold, gold_spec_id, at FROM documents "
            "WHERE state = 'reviewed' AND id NOT IN (SELECT document_id FROM reviews)"
        )
