import itertools
import sys

import pytest

from doctriage_workers import watching
from tests.samples import TASK, text
from tests.servers import wait_until


@pytest.fixture
def scan(triage, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "QUIET_SECONDS", 0)
    (tmp_path / "in").mkdir()
    triage.configure(TASK)
    watcher = watching.Watcher(tmp_path / "in", 1)

    def scan():
        watcher.scan(triage.runtime)
        return [result.names for result in triage.export(all=True)]

    return scan


def test_same_file_twice_is_taken_once(scan, tmp_path):
    for name in ("a.txt", "b.txt", "c.txt.part", ".hidden"):
        (tmp_path / "in" / name).write_text(text(1))
    assert scan() == scan() == [["a.txt", "b.txt"]]


def test_cut_off_pdf_waits_for_its_end(scan, tmp_path):
    file = tmp_path / "in" / "a.pdf"
    file.write_bytes(b"%PDF-1.7 the first half")
    assert scan() == []
    file.write_bytes(b"%PDF-1.7 the whole\n%%EOF\n")
    assert scan() == [["a.pdf"]]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells that a file has a writer")
def test_file_waits_while_it_is_open_for_writing(scan, tmp_path):
    with (tmp_path / "in" / "a.txt").open("w") as file:
        print("Total:", file=file, flush=True)
        assert scan() == []
    assert scan() == [["a.txt"]]


def test_worker_drafts_what_is_dropped_in_its_folder(triage, tmp_path):
    (tmp_path / "in").mkdir()
    with triage.working(watch=[tmp_path / "in"], task=TASK):
        (tmp_path / "in" / "a.txt").write_text(text(1))
        wait_until(lambda: triage.status().states["review"])
    assert triage.claim().data["total"] == 11.25


def test_erased_document_is_not_taken_again_after_a_restart(scan, triage, tmp_path):
    (tmp_path / "in" / "a.txt").write_text(text(1))
    scan()
    triage.delete("a.txt")
    watching.Watcher(tmp_path / "in", 1).scan(triage.runtime)
    assert scan() == []


def test_a_folder_that_is_slow_to_list_is_listed_less_often(triage, tmp_path, monkeypatch):
    listings, seconds = [], itertools.count(step=100)
    monkeypatch.setattr(watching, "files_under", lambda folder: listings.append(folder) or [])
    monkeypatch.setattr(watching.time, "thread_time", lambda: next(seconds))
    job = watching.Watcher(tmp_path, 1).job
    for _ in range(3):
        job.run(triage.runtime)
    assert len(listings) == 1
