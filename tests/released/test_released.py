"""What a released version stored opens whole, and work goes on from it."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from doctriage import Triage
from tests.released.write import FOLDER, PENDING, everything
from tests.samples import gold, review_all, sources


@pytest.fixture(params=sorted(FOLDER.glob("*.json.xz")), ids=lambda file: file.name)
def shown(request, home):
    """Puts the store in the home. Returns what its own version showed of it."""
    kept = json.loads(lzma.decompress(request.param.read_bytes()))
    home.mkdir()
    with closing(sqlite3.connect(home / "doctriage.db")) as database:
        database.execute("PRAGMA journal_mode=WAL")
        database.executescript(kept["sql"])
    return kept["shown"]


def as_far_as(new, old):
    """The new value, less the keys that the old one did not have."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: as_far_as(new[key], old[key]) for key in new.keys() & old.keys()}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(as_far_as, new, old))
    return new


def test_every_document_keeps_its_history(shown):
    with Triage() as triage:
        assert as_far_as(everything(triage), shown) == shown


def test_stored_model_goes_on_accepting_and_can_be_refitted(shown):
    with Triage() as triage:
        assert triage.run(sources(PENDING), "bill").states["accepted"] > len(PENDING) / 2
        for result in triage.export("bill"):
            assert result.data == gold(int(result.names[0][1:]))
        assert review_all(triage, task="bill")
        assert triage.train("bill").published
        assert triage.status().tasks["bill"].accepting
