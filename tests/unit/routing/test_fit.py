import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from doctriage_router.model import Model
from doctriage_router.steps import Accept
from doctriage_shared.records import Extraction
from doctriage_trainer import crossfit
from doctriage_trainer.fit import fit, is_worse
from doctriage_trainer.folds import split
from doctriage_trainer.predict import predict
from doctriage_trainer.regression import Contest, Regression
from tests.unit.routing.world import (
    CHEAP,
    LADDER,
    POLICY,
    TASK,
    changed,
    example,
    examples,
    route,
    trained,
)


def fitted(given, ladder=LADDER):
    return fit(TASK, ladder, POLICY, given)


@pytest.mark.parametrize("count", [0, 1, 2, 12])
def test_too_little_gold_accepts_nothing_and_says_how_much_more_it_takes(count):
    model = fitted(examples()[:count])
    assert not model.accepts
    assert model.figures["reviews_needed"] > 0


def test_a_stored_model_accepts_right_answers_to_new_documents():
    model = msgspec.json.decode(msgspec.json.encode(fitted(examples())), type=Model)
    new = [example(seed) for seed in range(200, 220)]
    outcomes = [(route(each.content, each.extractions, model)[0], each.gold) for each in new]
    accepted = [outcome.data == gold for outcome, gold in outcomes if isinstance(outcome, Accept)]
    assert len(accepted) >= 15
    assert all(accepted)


def test_gold_outside_the_sample_trains_but_never_certifies():
    model = fitted([replace(each, turn=None) for each in examples()])
    assert (model.accepts, model.certificate.sample, len(model.memory.precedents)) == (False, 0, 90)


def test_skipped_documents_count_as_wrong():
    model = fitted([replace(e, gold=None) if e.turn % 4 == 1 else e for e in examples()])
    assert (model.accepts, model.certificate.sample) == (False, 90)


def test_gold_that_nothing_can_foresee_certifies_nothing():
    def whim(each):
        whimsical = changed(each.gold, order_number=f"PO-{each.turn}")
        return replace(each, gold=whimsical) if each.turn % 3 == 0 else each

    assert not fitted([*map(whim, examples())]).accepts


def test_no_document_is_mended_from_its_own_gold():
    def cut(seed):
        first, second = (chr(65 + n) * 4 for n in divmod(seed, 9))
        each = example(seed, f"{first} {second.lower()} and Sons Ltd")
        answer = Extraction("cheap", changed(each.gold, seller=f"{first} {second}"))
        return replace(each, extractions={"cheap": answer})

    trials = crossfit.cross_fit(TASK, (CHEAP,), [cut(seed * 10) for seed in range(9)]).trials
    assert all(trial.stages[0][1] for trial in trials.values())


def test_an_erased_document_leaves_nothing_behind_and_the_refit_is_published():
    secret = example(300, "Zyzzyva Holdings Ltd")
    before, after = fitted([*examples(), secret]), fitted(examples())
    traces = (b"zyzzyva", b"doc300", b"inv10300")
    assert all(trace in msgspec.json.encode(before).lower() for trace in traces)
    assert not any(trace in msgspec.json.encode(after).lower() for trace in traces)
    assert not is_worse(replace(after, losses=dict.fromkeys(after.losses, 0.5)), before)


@pytest.mark.parametrize("limits", [{"MAX_REMEMBERED": 5}, {"MAX_CELLS": 1, "MIN_REMEMBERED": 5}])
def test_only_the_newest_gold_is_remembered_and_all_the_sample_counts(monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(crossfit, name, value)
    model = fitted(examples()[:12])
    assert [each.id for each in model.memory.precedents] == [f"doc{n}" for n in range(7, 12)]
    assert model.certificate.sample == 12


def test_a_refit_is_withheld_only_when_it_misjudges_the_same_documents_more():
    current = trained()
    worse = replace(current, losses={id: loss + 0.2 for id, loss in current.losses.items()})
    assert is_worse(worse, current)
    assert not is_worse(current, current)
    assert not is_worse(replace(worse, accepts=False), current)
    assert not is_worse(worse, replace(current, accepts=False))
    stricter = replace(current.certificate, threshold=0.95, sample=100)
    assert not is_worse(replace(worse, certificate=stricter), current)


def test_a_prediction_ignores_gold_and_judges_each_rung():
    each = example(205)
    prediction = predict(TASK, LADDER, POLICY, trained(), each)
    assert prediction == predict(TASK, LADDER, POLICY, trained(), replace(each, gold=None))
    assert (prediction.data, prediction.level) == (each.gold, "easy")
    assert prediction.stages[0].p_easy < 0.5 < prediction.stages[1].p_easy
    assert prediction.own[0] < 0.5 < prediction.own[1]


def test_a_prediction_without_any_answer_has_no_chance():
    prediction = predict(TASK, LADDER, POLICY, trained(), replace(example(1), extractions={}))
    assert (prediction.p_easy, prediction.data) == (0, TASK.empty())


@pytest.mark.parametrize("by", ["group", "random"])
def test_folds_keep_equal_texts_together_and_groups_if_asked(by):
    given = [replace(each, group=f"g{each.turn % 7}") for each in examples()[:30]]
    given[1] = replace(given[1], content=given[0].content)
    folds = split(given, by)
    assert sorted(at for fold in folds for at in fold) == list(range(30))
    assert any({0, 1} <= set(fold) for fold in folds)
    spread = sum(any(given[at].group == "g2" for at in fold) for fold in folds)
    assert (spread == 1) == (by == "group")


def test_regression_finds_the_observed_odds_from_a_far_prior():
    contests = [Contest([{"sign": 1.0}], [number % 4 > 0]) for number in range(400)]
    (changes,) = Regression(contests, {"sign": -9.0}).fit([(np.ones(400, bool), 100.0)])
    assert changes["sign"] - 9 == pytest.approx(np.log(3), abs=0.02)
