import re

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from doctriage_shared.errors import UsageError
from doctriage_shared.records import Extraction, Policy, Rung
from doctriage_trainer.report import render_report, summarise
from doctriage_trainer.report.wording import percent, short_names
from doctriage_trainer.study.options import Options, simple_losses
from doctriage_trainer.study.ranking import Ranking
from doctriage_trainer.study.study import run_study
from tests.unit.study.support import RUNG, TASK, example, gold_of

HOSTILE = "<script>alert(1)</script>"


def study_of(examples, ladder=(RUNG,), **more):
    return run_study(TASK, ladder, Policy(), examples, **more).study


@pytest.fixture(scope="module")
def study():
    examples = [example(number, cost=0.01) for number in range(120)]
    return study_of(examples, options=Options(losses=simple_losses(1, 10)))


def test_extractor_is_scored_by_document_record_and_field(study):
    quality = study.extractors[0].quality
    assert quality.levels == {"easy": 96, "medium": 0, "hard": 24}
    assert (quality.cells.f1, quality.records.f1) == pytest.approx((0.9, 0.8))
    assert [(name, field.wrong) for name, field in quality.fields.items()] == [
        ("total", 24),
        ("code", 0),
    ]


def test_evidence_accepts_the_good_answers_that_the_paper_cannot_tell_apart(study):
    assert study.policies["evidence"].share.value >= 0.8
    assert study.policies["paper"].share.value == 0
    assert study.extractors[0].spotting["evidence"].p_critical.value == 0


def test_savings_are_against_reviewing_all_and_none(study):
    extractor, plan = study.extractors[0], study.policies["evidence"].promised
    assert extractor.all_reviewed.cost.total == pytest.approx(1.01)
    assert extractor.none_reviewed.cost.total == pytest.approx(2.01)
    assert (plan.accepted.value, plan.wrong) == (0.8, 0)
    assert plan.cost.total == pytest.approx(0.01 + 0.2 + 0.05 * 0.8)
    assert plan.saving_on_all_reviewed == pytest.approx(0.76)
    assert plan.saving_on_none_reviewed == pytest.approx(1.76)


def test_automation_starts_at_nothing_and_grows_with_reviews(study):
    assert study.learning[0].promised == 0
    assert study.learning[-1].promised > 0.5


def test_report_is_self_contained_and_has_every_plot(study):
    html = render_report(study)
    assert not re.search(r'<script|<link|src=|url\(|href="[^#]', html)
    for title in (
        "Share accepted against error",
        "Calibration",
        "Confusion matrix",
        "What makes documents hard",
        "Worst fields",
        "documents cost",
        "Automation against the number of reviews",
    ):
        assert title in html
    assert summarise(study).splitlines()[0] in html


def test_users_text_stays_text_in_the_report():
    rung = Rung(HOSTILE)
    wrong = {rung.name: Extraction(rung.name, {"code": HOSTILE, "total": 1.0})}
    examples = [replace(example(n), id=f"{HOSTILE}{n}", extractions=wrong) for n in range(6)]
    features = {"supplied": {e.id: {HOSTILE: n % 2} for n, e in enumerate(examples)}}
    found = study_of(examples, [rung], more_features=features)
    html = render_report(replace(found, description=HOSTILE, unreadable={HOSTILE: HOSTILE}))
    assert "<script" not in html
    assert html.count("&lt;script&gt;") > 10


@pytest.mark.parametrize("count", [1, 2, 4])
def test_tiny_corpus_gets_a_report_that_says_it_is_rough(count):
    found = study_of([example(number) for number in range(count)])
    assert "the figures are rough" in render_report(found)
    assert msgspec.json.decode(msgspec.json.encode(found))["judged"] == count


def test_live_task_is_judged_on_its_random_sample_with_skips_as_wrong():
    doubtful = [example(number, turn=False) for number in range(100, 150, 5)]
    skipped = replace(example(51), gold=None)
    found = study_of([*map(example, range(35)), *doubtful, skipped])
    assert (found.documents, found.judged) == (46, 36)
    assert found.extractors[0].quality.documents == 35
    assert found.policies["evidence"].wrong_answers == 8
    assert any("skipped or rejected" in note for note in found.notes)


def test_gold_that_was_not_sampled_is_used_with_a_warning():
    found = study_of([example(number, turn=False) for number in range(8)])
    assert found.judged == 8
    assert any("drawn at random" in note for note in found.notes)


def test_rung_that_was_seldom_or_never_asked_is_judged_on_what_it_answered():
    examples = [example(number) for number in range(10)]
    second = {"second": Extraction("second", gold_of(0))}
    examples[0] = replace(examples[0], extractions=examples[0].extractions | second)
    found = study_of(examples, [RUNG, Rung("second", paid=True), Rung("third", paid=True)])
    assert [each.quality.documents for each in found.extractors] == [10, 1]
    assert "Cost by extractor" in render_report(found)


def test_record_f1_classes_ignore_a_partly_right_record():
    examples = [example(number) for number in range(10)]
    wide = replace(TASK.spec, thresholds=replace(TASK.spec.thresholds, hard=0.4))
    levels = {
        classes: run_study(type(TASK)(wide), [RUNG], Policy(), examples, Options(classes=classes))
        .study.extractors[0]
        .quality.levels
        for classes in ("strict", "record-f1")
    }
    assert (levels["strict"]["medium"], levels["record-f1"]["hard"]) == (2, 2)


def test_task_without_gold_says_what_to_do():
    with pytest.raises(UsageError, match="review or import"):
        study_of([])


def test_share_keeps_ties_together_and_looks_past_an_early_error():
    chances = np.array([0.99] + [0.9] * 19 + [0.5] * 4 + [0.0] * 6)
    wrong = np.array([1.0] + [0] * 19 + [0, 0, 0, 1] + [0] * 6)
    assert Ranking(chances, wrong).best_threshold(0.05) == 0.9
    assert Ranking(chances, wrong).share(0.05).value == 20 / 30
    assert Ranking(chances, wrong).share(0.5).value == 24 / 30


def test_names_lose_their_paths_unless_two_would_be_the_same():
    names = ["recorded:/a/x.jsonl", "recorded:/b/x.jsonl", "recorded:/a/y.jsonl", "openai:org/m"]
    assert list(short_names(names).values()) == [*names[:2], "y", "openai:org/m"]


def test_percentages_near_the_ends_keep_a_decimal():
    assert [percent(x) for x in (0, 0.004, 0.05, 0.5, 0.996, None)] == [
        *("0%", "0.4%", "5%", "50%", "99.6%", "–")
    ]


def test_share_is_never_rounded_to_none_or_all():
    assert list(map(percent, (0, 0.0001, 0.9999, 1))) == ["0%", "<0.1%", ">99.9%", "100%"]
