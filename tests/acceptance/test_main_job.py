"""The command line, as a user runs it."""

import json
import signal
import subprocess

import pytest

from doctriage import Triage
from tests import samples
from tests.provider import FakeProvider
from tests.samples import cli, command, gold, lines, number_of
from tests.servers import wait_until


@pytest.fixture
def corpus(tmp_path):
    return samples.write_corpus(tmp_path / "corpus", range(120))


def events(triage):
    return {r.id: len(triage.explain(r.id).events) for r in triage.export(all=True)}


def test_folder_goes_in_and_a_review_comes_out(backend, tmp_path):
    cli("synth", tmp_path / "synth", "--count", 6)
    run = ("run", tmp_path / "synth" / "documents", "--task", tmp_path / "synth" / "task.json")
    assert "6 in review" in cli(*run).stdout
    with Triage() as triage:
        before = events(triage)
        cli(*run)
        assert events(triage) == before
    claim = json.loads(cli("review", "next", "--json").stdout)
    known = {row["id"]: row["data"] for row in lines((tmp_path / "synth/gold.jsonl").read_text())}
    right = known.get(claim["names"][0]) or known[claim["names"][0].rpartition(".")[0]]
    cli("review", "submit", claim["claim"], "-", input=json.dumps(right))
    assert [(row["id"], row["data"]) for row in lines(cli("export").stdout)] == [
        (claim["id"], right)
    ]


def test_bad_files_get_a_message_each_and_the_rest_goes_on(home, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "good.txt").write_text(samples.text(1))
    (folder / "empty.txt").touch()
    (folder / "cut.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    (folder / "batch.jsonl").write_text('{"id": "a", "text": "Total: 3"}\n{oops\n')
    (folder / "none.jsonl").touch()
    with (folder / "huge.txt").open("wb") as file:
        file.truncate(201 * 2**20)
    done = cli("run", folder, "--task", "invoice", exits=1)
    assert "2 in review, 5 failed" in done.stdout
    for name in ("empty.txt: ", "cut.pdf: ", "batch.jsonl:2: ", "none.jsonl: ", "huge.txt: "):
        assert done.stderr.count(name) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nowhere", "--task", "invoice"], "nowhere does not exist"),
        (["run", "bad.json", "--task", "bad.json"], "not a valid JSON Schema"),
        (["run", "bad.json", "--task", "invoice", "--extractor", "gpt"], "not an extractor"),
        (["run", "bad.json", "--task", "invoice", "--max-error", "5"], "between 0 and 1"),
        (["explain", "nothing"], "no document"),
    ],
)
def test_wrong_use_exits_with_2_and_stores_nothing(triage, tmp_path, arguments, message):
    (tmp_path / "bad.json").write_text('{"type": "objekt"}')
    assert message in cli(*arguments, exits=2, cwd=tmp_path).stderr
    assert triage.status().tasks == {}


def test_missing_key_is_one_message_and_documents_wait(home, corpus):
    task = ("--task", corpus / "task.json", "--extractor", "openai:test")
    done = cli("run", corpus / "documents.jsonl", *task, exits=1)
    assert done.stderr.count("OPENAI_API_KEY") == 1
    assert "120 pending" in done.stdout


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_interrupted_run_carries_on_and_pays_again_only_for_calls_in_flight(
    backend, corpus, monkeypatch, ending
):
    monkeypatch.setenv("DOCTRIAGE_LEASE_SECONDS", "4")
    with FakeProvider(lambda asked: gold(number_of(asked.document)), delay=0.05) as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        run = ("run", corpus / "documents.jsonl", "-t", corpus / "task.json", "-e", "openai:test")
        with subprocess.Popen(command(*run), stderr=subprocess.PIPE, text=True) as first:
            wait_until(lambda: len(provider.asked) > 30)
            first.send_signal(ending)
            assert "Traceback" not in first.stderr.read()
        assert first.returncode != 0
        assert "120 documents: 120 in review" in cli(*run).stdout
        assert len(provider.asked) <= 120 + 8
    with Triage() as triage:
        for result in triage.export(all=True):
            assert result.data == gold(int(result.names[0][1:]))
            assert [e.kind for e in triage.explain(result.id).events].count("extraction") == 1


def test_killed_replay_finishes_and_routes_both_ways(backend, corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCTRIAGE_LEASE_SECONDS", "4")
    extractor = samples.recorded(tmp_path / "answers.jsonl", range(120))
    replay = ("replay", corpus, "--extractor", extractor, "--policy", "paper", "--json")
    with Triage() as triage, subprocess.Popen(command(*replay)) as first:
        wait_until(lambda: triage.status().states["reviewed"] > 12)
        first.kill()
    states = json.loads(cli(*replay).stdout)["states"]
    assert min(states["accepted"], states["reviewed"]) > 0
    names = [name for row in lines(cli("export").stdout) for name in row["names"]]
    assert sorted(names) == sorted(f"d{n}" for n in range(120))


def test_enqueue_and_worker_in_separate_processes(backend, corpus):
    with Triage() as triage, subprocess.Popen(command("worker")) as worker:
        try:
            cli("enqueue", corpus / "documents.jsonl", "--task", corpus / "task.json")
            wait_until(lambda: triage.status().states["review"] == 120)
        finally:
            worker.terminate()
    assert worker.returncode == 0


def test_features_prints_a_line_for_each_file(home, corpus):
    found = lines(cli("features", corpus / "documents.jsonl", "--json").stdout)
    assert [(row["name"], len(row["features"])) for row in found] == [
        (f"d{n}", 11) for n in range(120)
    ]
    assert not home.exists()
