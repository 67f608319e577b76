import json

import pytest
import typer
from typer.testing import CliRunner

from doctriage.cli import crowd
from doctriage_shared.jsonfiles import write_jsonl
from tests.unit.tasks.support import spans

ADA, BO = (0, 3, "A"), (8, 10, "B")
REVIEWS = [("1", "[bold]x", spans(ADA)), ("1", "y", spans(ADA, BO)), ("2", "y", spans(BO))]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCTRIAGE_HOME", str(tmp_path / "home"))
    (tmp_path / "task.json").write_text('{"spans": {"classes": ["A", "B"]}}')
    (tmp_path / "gold.jsonl").write_text("never opened")
    write_jsonl(tmp_path / "documents.jsonl", ({"id": n, "text": "Ada and Bo"} for n in (1, 2, 3)))
    app = typer.Typer()
    app.command()(crowd.reconcile)
    app.command()(crowd.agreement)

    def run(command, *options, reviews=REVIEWS):
        rows = (dict(zip(("id", "reviewer", "data"), row, strict=True)) for row in reviews)
        write_jsonl(tmp_path / "reviews.jsonl", rows)
        return CliRunner().invoke(app, [command, str(tmp_path), *options])

    return run


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_reconcile_prints_a_line_for_each_reviewed_document(run):
    result = run("reconcile")
    assert lines(result) == [{"id": "1", "data": spans(ADA, BO)}, {"id": "2", "data": spans(BO)}]
    assert "2 merged, 1 of them with conflicts" in result.stderr
    assert [len(row["conflicts"]) for row in lines(run("reconcile", "--conflicts"))] == [1, 0]


def test_unusable_review_is_named_and_casts_no_vote(run):
    result = run("reconcile", reviews=[*REVIEWS, ("1", "z", None), ("3", "z", spans((0, 99, "A")))])
    assert [row["data"] for row in lines(result)] == [spans(ADA, BO), spans(BO)]
    assert "1, by z: the answer has no list" in result.stderr
    assert "3 is left out: none of its reviews can be used" in result.stderr
    assert result.exit_code == 1


def test_agreement_measures_a_recorded_extractors_quotations(run, tmp_path):
    quotes = [{"quote": "Ada", "label": "A"}, {"quote": "Bo", "label": "B"}]
    write_jsonl(tmp_path / "model.jsonl", [{"id": "1", "data": {"spans": quotes}}])
    options = "--extractor", f"recorded:{tmp_path / 'model.jsonl'}"
    figures = json.loads(run("agreement", *options, "--json").stdout)
    assert (figures["documents"], figures["MAA"], figures["RA"]) == pytest.approx((1, 1, 1.5))
    table = run("agreement", *options).stdout
    assert "1.500" in table
    assert "[bold]x" in table


@pytest.mark.parametrize(
    ("reviews", "message"),
    [([], "has no reviews"), (REVIEWS[1:], "by two reviewers"), ([("1", None, {})], '"reviewer"')],
)
def test_corpus_that_cannot_show_agreement_is_refused(run, reviews, message):
    assert message in str(run("agreement", reviews=reviews).exception)
