import random

import numpy as np
import pytest
from msgspec.structs import replace

from doctriage_router.steps import Accept, Review
from doctriage_shared.records import Extraction, Feature, Policy, Reason
from doctriage_trainer.fit import fit
from doctriage_trainer.paper import fit_classifier, make_pipeline
from tests.unit.routing.world import LADDER, TASK, changed, examples, invoice, route, said

PAPER = Policy("paper")
PAGE, GOLD = invoice(501)
BOTH = {"cheap": GOLD, "dear": GOLD}


def features(*present):
    return {f"has_{n}": Feature(bool(each), float(each)) for n, each in enumerate(present)}


def fitted(count=60, ladder=LADDER):
    """The one feature marks the documents whose cheap answer is wrong."""
    given = [replace(e, features=features(e.turn % 5 == 0)) for e in examples()[:count]]
    return fit(TASK, ladder, PAPER, given)


@pytest.mark.parametrize("levels", [("easy", "hard"), ("easy", "medium", "hard")])
def test_the_stored_classifier_predicts_as_the_pipeline_does(levels):
    draw = random.Random(0)
    rows = [[draw.random() < 0.4 for _ in range(11)] for _ in range(115)]
    wanted = [levels[min(sum(row[:2]) + (draw.random() < 0.2), len(levels) - 1)] for row in rows]
    classifier = fit_classifier([features(*row) for row in rows], wanted)
    pipeline = make_pipeline().fit(np.array(rows, float), wanted)
    assert [classifier.level(features(*row)) for row in rows] == list(pipeline.predict(rows))
    chances = [list(classifier.chances(features(*row)).values()) for row in rows]
    assert np.allclose(chances, pipeline.predict_proba(rows))


def test_one_class_is_predicted_always():
    assert fit_classifier([features(1), features(0)], ["hard"] * 2).chances({}) == {"hard": 1.0}


def test_too_little_gold_reviews_everything_with_a_draft():
    model = fitted(10)
    outcome, _ = route(PAGE, BOTH, model, policy=PAPER)
    assert (model.accepts, type(outcome), outcome.data, outcome.level) == (
        False,
        Review,
        GOLD,
        None,
    )


@pytest.mark.parametrize(("present", "rung"), [(0, "cheap"), (1, "dear")])
def test_the_first_rung_for_which_a_document_is_easy_is_accepted_unchecked(present, rung):
    answers = dict.fromkeys(BOTH, changed(GOLD, invoice_number="INV-1"))
    outcome, asked = route(PAGE, answers, fitted(), policy=PAPER, features=features(present))
    assert (type(outcome), [step.extractor for step in asked]) == (Accept, [rung])


def test_a_document_that_looks_medium_is_reviewed_however_good_its_draft():
    model = fitted(ladder=LADDER[:1])
    outcome, _ = route(PAGE, BOTH, model, LADDER[:1], policy=PAPER, features=features(1))
    assert (type(outcome), outcome.level, outcome.data) == (Review, "medium", GOLD)


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (Extraction("cheap", GOLD, (Reason("cut_off", "the reply was cut off"),)), "cut_off"),
        (TASK.empty(), "empty"),
        (changed(GOLD, total=1.0), "sum"),
    ],
)
def test_an_easy_look_does_not_pass_a_faulty_answer(answer, code):
    outcome, _ = route(PAGE, {"cheap": answer}, fitted(), policy=PAPER, features=features(0))
    assert (type(outcome), code in said(outcome)) == (Review, True)


def test_a_sampled_easy_document_is_an_audit():
    outcome, _ = route(PAGE, BOTH, fitted(), policy=PAPER, features=features(0), sampled=True)
    assert outcome.audit
