import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from doctriage_shared.content import Content
from doctriage_shared.errors import DoctriageError, Unreadable
from doctriage_shared.sources import TEXT
from doctriage_workers.readers import process
from doctriage_workers.readers.formats import read
from doctriage_workers.readers.pool import ReaderPool
from tests.unit.readers.samples import ink_is_boxed, lines, pdf, table

FAULTY = "tests.unit.readers.faulty_child"


@pytest.fixture
def pool():
    with closing(ReaderPool(60)) as pool:
        yield pool


@pytest.fixture
def faulty(monkeypatch):
    monkeypatch.setattr(process, "CHILD", FAULTY)


def order(words):
    return f"%PDF-1 {words}".encode(), ".pdf"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_results_come_in_order_and_a_bad_file_affects_no_other(pool):
    files = [(pdf(table), ".pdf"), (pdf(table)[:300], ".pdf"), (b"Hi", TEXT), (b"a,b", ".csv")]
    first, bad, *rest = pool.read_all(files)
    assert [first, *rest] == [read(*files[0]), Content("Hi"), Content("| a | b |")]
    assert isinstance(bad, Unreadable)


def test_threads_share_a_pool(pool):
    files = [(pdf(lines(f"Number {number}")), ".pdf") for number in range(12)]
    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda file: pool.read_all([file, file]), files))
    assert results == [[read(*file)] * 2 for file in files]


def test_pages_are_rendered_by_their_index(pool):
    data = pdf(lines("Cover"), table)
    assert ink_is_boxed(read(data, ".pdf"), pool.render(data, ".pdf", [1, 0])[0], page=1)
    with pytest.raises(Unreadable, match="no page 3"):
        pool.render(data, ".pdf", [2])


def test_plain_text_needs_no_process_and_a_process_that_cannot_start_blames_no_file(
    pool, monkeypatch
):
    monkeypatch.setattr(process, "CHILD", "no_such_module")
    assert pool.read_all([(b"Hi", ".md")]) == [Content("Hi")]
    with pytest.raises(DoctriageError, match="did not start"):
        pool.read_all([(pdf(table), ".pdf")])


@pytest.mark.parametrize(
    ("fault", "cause"), [("hang", "over 2 seconds"), ("crash", "crashed"), ("grow", "memory")]
)
def test_a_file_that_hangs_crashes_or_grows_fails_alone(faulty, fault, cause):
    with closing(ReaderPool(2)) as pool:
        bad, *others = pool.read_all([order(fault), order("a"), order("b"), order("c")])
    assert isinstance(bad, Unreadable)
    assert cause in str(bad)
    assert all(isinstance(other, Content) for other in others)


def test_neither_waiting_for_a_process_nor_ocr_counts_against_the_limit(faulty, monkeypatch):
    monkeypatch.setattr("doctriage_workers.readers.pool.MAX_PROCESSES", 1)
    with closing(ReaderPool(2)) as pool:
        results = pool.read_all([order("scan 2.5"), order("a")])
    assert all(isinstance(result, Content) for result in results)


def test_a_process_that_was_killed_while_idle_fails_no_file(faulty, pool):
    (first,) = pool.read_all([order("a")])
    os.kill(int(first.text), signal.SIGKILL)
    (second,) = pool.read_all([order("a")])
    assert second.text != first.text


def test_a_process_is_given_no_keys(faulty, pool, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    assert "OPENAI_API_KEY" not in pool.read_all([order("environment")])[0].text


def test_closing_ends_a_read_without_blaming_its_file(faulty, pool, tmp_path):
    marker = tmp_path / "pid"
    with ThreadPoolExecutor(1) as threads:
        reading = threads.submit(pool.read_all, [order(f"hang {marker}")])
        wait_until(marker.is_symlink)
        pool.close()
        with pytest.raises(DoctriageError, match="stopped"):
            reading.result()
    assert not is_running(marker.readlink())


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_script_without_a_main_guard_ends_quietly_and_leaves_no_child(tmp_path, ending):
    marker, script = tmp_path / "pid", tmp_path / "script.py"
    script.write_text(f"""
import signal
from doctriage_workers.readers import pool, process
signal.signal(signal.SIGINT, signal.default_int_handler)
process.CHILD = {FAULTY!r}
print("started", flush=True)
try:
    pool.ReaderPool(100).read_all([{order(f"hang {marker}")}, {order("hang")}])
except KeyboardInterrupt:
    pass
""")
    parent = subprocess.Popen(
        [sys.executable, script],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    wait_until(marker.is_symlink)
    os.killpg(parent.pid, ending)
    assert parent.communicate(timeout=60)[0] == b"started\n"
    wait_until(lambda: not is_running(marker.readlink()))
