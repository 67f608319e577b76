import json
import re

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from doctriage.cli import app
from doctriage_router.features import NAMES
from doctriage_shared.errors import Blocked, UsageError
from doctriage_shared.settings import Settings
from doctriage_trainer.report import render_report
from doctriage_trainer.study.options import Options, choose_losses
from doctriage_workers.evaluation import Request, asking, evaluate
from tests.provider import Failure, FakeProvider
from tests.unit.study.support import gold_of, text_of, write_corpus, write_lines


@pytest.fixture
def corpus(tmp_path):
    write_corpus(tmp_path / "corpus", 8)
    return tmp_path / "corpus"


@pytest.fixture
def recorded(corpus):
    return f"recorded:{corpus / 'model.jsonl'}"


@pytest.fixture
def settings(tmp_path):
    return Settings(home=str(tmp_path / "home"), prices="openai:test=2/10")


def read_page(asked):
    if "dense_listing" in asked.instructions:
        return dict.fromkeys(NAMES, False) | {"dense_listing": "K1000" in asked.document}
    return dict(zip(("code", "total"), re.findall(r": (\S+)", asked.document), strict=False))


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr(asking, "SHORTEST_PAUSE", 0.001)
    with FakeProvider(read_page) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.mark.parametrize("folds", ["group", "random"])
def test_own_gold_has_no_effect_on_a_prediction(tmp_path, settings, folds):
    def predictions(name, gold):
        ladder = ("layout", write_corpus(tmp_path / name, 14, gold))
        request = Request(ladder, options=Options(folds))
        return evaluate(tmp_path / name, request, settings).predictions

    true = predictions("true", gold_of)
    changed = predictions("changed", lambda n: gold_of(n) if n != 3 else {"code": "Delivery"})
    assert true[3] == changed[3]
    assert true != changed


def test_command_writes_a_line_for_every_gold_id_and_a_report(corpus, recorded, home, tmp_path):
    (corpus / "documents" / "n1.txt").write_text(text_of(2))
    (corpus / "documents" / "n4.txt").write_bytes(b"")
    out = tmp_path / "new" / "predictions.jsonl"
    arguments = ["evaluate", str(corpus), "--extractor", recorded, "--predictions", str(out)]
    result = CliRunner().invoke(app, [*arguments, "--json"])
    figures = json.loads(result.stdout)
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    assert result.exit_code == 1
    assert (figures["documents"], figures["judged"], list(figures["unreadable"])) == (7, 6, ["n4"])
    assert set(figures["policies"]) == {"evidence", "paper"}
    assert [line["id"] for line in lines] == [f"n{number}" for number in range(8)]
    assert lines[4] == {"id": "n4", "p_easy": 0, "data": {"code": None, "total": None}}
    assert lines[2]["data"] == gold_of(2)
    assert "could not be read" in (home / "reports" / "note.html").read_text("utf-8")


def test_command_without_json_prints_a_summary(corpus, recorded, home):
    arguments = ["evaluate", str(corpus), "--extractor", recorded, "--policy", "paper"]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0
    assert result.stdout.startswith("The answer is right for 6 of 8 documents: too few")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--max-error", "5"], "between 0 and 1"),
        (["--confidence", "nan"], "between 0 and 1"),
        (["--easy", "0.5"], "hard <= easy"),
        (["--review-cost", "-1"], "must have costs"),
        (["--error-cost", "nan"], "must have costs"),
        (["--error-cost", "1", "--losses", "x.json"], "either"),
        (["--report", "."], "cannot write"),
        (["--extractor", "layout", "--extractor", "layout"], "named twice"),
        (["--labeller", "layout"], "cannot label"),
    ],
)
def test_wrong_use_names_its_cause(corpus, home, arguments, message):
    error = CliRunner().invoke(app, ["evaluate", str(corpus), *arguments]).exception
    assert isinstance(error, UsageError)
    assert message in str(error)


def test_loss_matrix_is_read_and_checked(tmp_path):
    path = tmp_path / "losses.json"
    path.write_text("[[0, 1, 2], [9, 1, 2], [20, 3, 2]]")
    assert choose_losses(path, None, None)[2] == (20, 3, 2)
    path.write_text("[[0, 1], [9, 1]]")
    with pytest.raises(UsageError, match="3 rows of 3 costs"):
        choose_losses(path, None, None)


def test_thresholds_can_be_changed(corpus, recorded, settings):
    study = evaluate(corpus, Request((recorded,), hard=0.5), settings).study
    assert study.extractors[0].quality.levels == {"easy": 6, "medium": 2, "hard": 0}


def test_gold_that_does_not_fit_is_pointed_out(tmp_path, settings):
    name = write_corpus(tmp_path / "c", 3, lambda n: gold_of(n) | {"total": "plenty"})
    notes = evaluate(tmp_path / "c", Request((name,)), settings).study.notes
    assert "does not fit the task for 3" in notes[-1]


def test_gold_under_other_names_is_pointed_out(tmp_path, settings):
    name = write_corpus(tmp_path / "c", 3, lambda n: {"note": gold_of(n)})
    notes = evaluate(tmp_path / "c", Request((name,)), settings).study.notes
    assert "n0: it fills none of the task's fields" in notes[-1]


def test_answers_under_other_ids_are_pointed_out(corpus, recorded, settings):
    write_lines(corpus / "model.jsonl", [{"id": "note-0", "data": gold_of(0)}])
    notes = evaluate(corpus, Request((recorded,)), settings).study.notes
    assert "no answer for 8 of the documents" in notes[-1]


def test_sharing_dossiers_between_fits_changes_no_figure(tmp_path, settings, monkeypatch):
    request = Request(("layout", write_corpus(tmp_path / "c", 14)))
    shared = evaluate(tmp_path / "c", request, settings)
    monkeypatch.setattr("doctriage_trainer.study.holdout.MAX_REMEMBERED", 0)
    assert evaluate(tmp_path / "c", request, settings) == shared


def test_rerun_costs_nothing_and_reports_the_same_cost(corpus, settings, provider):
    (corpus / "documents" / "n1.txt").write_text(text_of(2))
    provider.delay = 0.05
    first, again = (evaluate(corpus, Request(("openai:test",)), settings) for _ in range(2))
    usage = first.study.extractors[0].usage
    assert len(provider.asked) == 7
    assert provider.most_at_once > 1
    assert first == again
    assert usage.cost == pytest.approx((2 * usage.tokens_in + 10 * usage.tokens_out) / 1e6)
    assert usage.cost > 0


def test_cap_stops_new_calls_and_the_next_run_carries_on(corpus, settings, provider):
    capped = Request(("openai:test",), max_spend=1e-9)
    for calls in (1, 2):
        with pytest.raises(Blocked, match="spent its cap"):
            evaluate(corpus, capped, replace(settings, concurrency=1))
        assert len({asked.document for asked in provider.asked}) == len(provider.asked) == calls


def test_cap_without_a_price_is_refused_before_any_call(corpus, settings, provider):
    with pytest.raises(UsageError, match="needs a price"):
        evaluate(corpus, Request(("openai:other",), max_spend=5), settings)
    assert not provider.asked


def test_outage_is_waited_out(corpus, settings, provider):
    provider.script += [Failure(429, retry_after="0.01"), Failure(503)] * 4
    study = evaluate(corpus, Request(("openai:test",)), settings).study
    assert study.extractors[0].quality.levels["easy"] == 8


def test_endless_outage_ends_with_advice(corpus, settings, provider, monkeypatch):
    monkeypatch.setattr(asking, "LONGEST_OUTAGE", 0.02)
    provider.answer = lambda asked: Failure(503)
    with pytest.raises(Blocked, match="the answers so far are kept"):
        evaluate(corpus, Request(("openai:test",)), settings)


@pytest.mark.parametrize("status", [400, 500])
def test_document_that_always_fails_gets_bounded_calls(corpus, settings, provider, status):
    provider.answer = lambda a: Failure(status) if "K1000" in a.document else read_page(a)
    evaluation = evaluate(corpus, Request(("openai:test",)), settings)
    assert sum("K1000" in asked.document for asked in provider.asked) <= 6
    assert evaluation.study.extractors[0].flawed == 1
    assert evaluation.predictions[0].p_easy == 0


def test_wrong_key_stops_the_calls(corpus, tmp_path, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    with pytest.raises(Blocked):
        evaluate(corpus, Request(("openai:test",)), Settings(home=str(tmp_path), concurrency=1))
    assert len(provider.asked) == 1


@pytest.mark.parametrize("labeller", ["openai:test", "gemini:test"])
def test_model_can_label_the_features(corpus, recorded, settings, provider, labeller):
    study = evaluate(corpus, Request((recorded,), labeller=labeller), settings).study
    balance = {each.name: each for each in study.corpus["LLM-labelled"].balance}
    assert (balance["dense_listing"].documents, balance["dense_listing"].agreement) == (1, 7 / 8)
    assert "LLM-labelled" in study.extractors[0].difficulty


def test_supplied_features_get_their_own_classifier(corpus, recorded, settings):
    rows = [{"name": f"n{n}.txt", "features": {"faded": n % 5 == 0, "age": 3}} for n in range(8)]
    request = Request((recorded,), features=write_lines(corpus / "own.jsonl", rows))
    supplied = evaluate(corpus, request, settings).study.extractors[0].difficulty["supplied"]
    assert supplied.effects[0].r.value == pytest.approx(-1)
    assert supplied.classifier.confusion.accuracy.value == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"name": "n0", "features": {"a": 1}}, "no features for n1.txt"),
        ({"name": "n0", "features": {"a": "yes"}}, "line 1: a must be true, false or a number"),
        ({"name": "n0"}, 'line 1 needs a "name"'),
    ],
)
def test_bad_features_file_names_the_place(corpus, recorded, settings, row, message):
    request = Request((recorded,), features=write_lines(corpus / "own.jsonl", [row]))
    with pytest.raises(UsageError, match=message):
        evaluate(corpus, request, settings)


def test_span_corpus_is_studied_by_class(tmp_path, settings):
    def marked(id, label):
        return {"id": id, "data": {"spans": [{"start": 0, "end": 4, "label": label}]}}

    spec = {"name": "names", "spans": {"classes": ["person", "place"]}}
    (tmp_path / "task.json").write_text(json.dumps(spec))
    ids = [f"s{number}" for number in range(6)]
    write_lines(tmp_path / "documents.jsonl", [{"id": i, "text": f"Anna came {i}."} for i in ids])
    write_lines(tmp_path / "gold.jsonl", [marked(id, "person") for id in ids])
    answers = [marked(id, "place" if id == "s0" else "person") for id in ids]
    request = Request((f"recorded:{write_lines(tmp_path / 'model.jsonl', answers)}",))
    study = evaluate(tmp_path, request, settings).study
    assert study.extractors[0].quality.levels["easy"] == 5
    assert "person" in render_report(study)
