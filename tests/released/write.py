"""Keep a store as this version writes it, for later versions to open.

Run `python -m tests.released.write` once for each release that changes what is stored.
"""

import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import msgspec

from doctriage import Source, Triage
from tests.samples import TASK, review_all, sources

FOLDER = Path(__file__).parent
NEWS = "Only a fool would trust the council."
PENDING = range(200, 220)


def fill(triage):
    """A task that accepts, with documents in every state, and a span task."""
    triage.run(sources(range(100)), TASK | {"sender": "seller"})
    review_all(triage)
    triage.train()
    triage.run([*sources(range(100, 110)), Source.of_file("torn.pdf", b"%PDF-1.4")], "bill")
    triage.reopen("d3")
    triage.enqueue(sources(PENDING), "bill")
    triage.run([Source.of_text("news", NEWS)], "manipulation")
    claim = triage.claim("manipulation", reviewer="first")
    triage.submit(claim.claim, {"spans": [{"start": 7, "end": 11, "label": "labelling"}]})
    triage.tokens.create("first")


def everything(triage):
    """What the client shows of each document."""
    ids = [r.id for task in ("bill", "manipulation") for r in triage.export(task, all=True)]
    return json.loads(msgspec.json.encode({id: triage.explain(id) for id in ids}))


def main():
    with tempfile.TemporaryDirectory() as home:
        with Triage(home) as triage:
            fill(triage)
            shown = everything(triage)
        with closing(sqlite3.connect(Path(home, "doctriage.db"))) as database:
            kept = {"sql": "\n".join(database.iterdump()), "shown": shown}
    file = FOLDER / f"{version('doctriage')}.json.xz"
    with lzma.open(file, "xt", encoding="utf-8") as out:
        json.dump(kept, out)


if __name__ == "__main__":
    main()
