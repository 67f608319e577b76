import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad

from doctriage_router.certificate import MARGIN, fewest_reviews
from doctriage_shared.records import Policy
from doctriage_trainer.promise import Trial, certify, counted, sweep

POLICY = Policy()


def trials(count, p_easy=0.9, wrong=False, sender=None):
    return [Trial(((p_easy, wrong),), sender)] * count


@pytest.mark.parametrize("limit", [0.01, 0.05, 0.1, 0.6])
def test_fewest_reviews_is_exactly_where_a_clean_sample_passes(limit):
    policy = Policy(max_error=limit)
    fewest = fewest_reviews(policy)
    assert certify(trials(fewest), policy).threshold == 0.9
    assert certify(trials(fewest - 1), policy).threshold is None
    # Even a plain one-off test of a clean sample needs this much.
    assert (1 - limit) ** fewest < 1 - policy.confidence


@pytest.mark.parametrize("wrong", [0, 1, 4])
def test_bound_is_the_likelihood_ratio_averaged_over_lower_rates(wrong):
    def ratio(size):
        # With rate = limit * u ** 2, the prior is uniform in u.
        def at(u):
            return u ** (2 * wrong) * ((1 - 0.05 * u * u) / 0.95) ** (size - wrong)

        return quad(at, 0, 1)[0]

    size = next(size for size in range(10, 400) if ratio(size) >= 10 * MARGIN)
    errors = trials(wrong, wrong=True)
    assert certify(trials(size - wrong) + errors, POLICY).threshold is not None
    assert certify(trials(size - wrong - 1) + errors, POLICY).threshold is None


def test_threshold_is_the_loosest_that_passes():
    sample = trials(100, 0.99) + trials(100, 0.8) + trials(40, 0.3, wrong=True)
    certificate = certify(sample, POLICY)
    assert (certificate.threshold, certificate.accepted, certificate.wrong) == (0.8, 200, 0)
    assert (certificate.sample, certificate.reviews_needed) == (240, 0)


def test_equal_chances_are_accepted_together_or_not_at_all():
    assert certify(trials(100) + trials(10, wrong=True), POLICY).threshold is None


def test_answer_with_no_chance_is_never_accepted():
    assert certify(trials(500, 0.0) + [Trial(())] * 5, POLICY).threshold is None


def test_a_clean_corner_of_a_sample_at_the_limit_does_not_pass():
    rest = trials(380, 0.8) + trials(23, 0.8, wrong=True)
    assert certify(trials(80, 0.9), POLICY).threshold == 0.9
    assert certify(trials(80, 0.9) + rest, POLICY).threshold is None


def test_acceptance_that_has_begun_outlasts_a_refit_that_could_not_have_begun_it():
    sample = trials(80, 0.9) + trials(380, 0.8) + trials(23, 0.8, wrong=True)
    assert certify(sample, POLICY, accepting=True).threshold == 0.9
    assert certify(sample + trials(1, wrong=True), POLICY, accepting=True).threshold is None


def ladder(count, early, early_wrong, whole):
    return [Trial(((early, early_wrong), (whole, False)))] * count


def test_errors_that_a_later_rung_mends_do_not_cost_acceptance():
    certificate = certify(ladder(70, 0.9, False, 0.95) + ladder(10, 0.99, True, 0.95), POLICY)
    assert (certificate.threshold, certificate.early_threshold) == (0.95, None)
    assert (certificate.accepted, certificate.wrong) == (80, 0)


def test_stopping_early_goes_as_far_as_the_limit_allows():
    sample = ladder(150, 0.9, False, 0.99) + ladder(1, 0.8, True, 0.99)
    certificate = certify(sample + ladder(30, 0.6, True, 0.99), POLICY)
    assert (certificate.threshold, certificate.early_threshold) == (0.8, 0.8)
    assert (certificate.accepted, certificate.wrong) == (181, 1)


def test_early_threshold_stays_above_the_whole_answers_that_were_refused():
    refused = [Trial(((0.0, True), (0.7, True)))] * 30
    certificate = certify(ladder(100, 0.6, False, 0.9) + refused, POLICY)
    assert (certificate.threshold, certificate.early_threshold) == (0.9, None)


stages = st.lists(st.tuples(st.sampled_from([0, 0.2, 0.5, 0.9, 1]), st.booleans()), max_size=3)


@given(st.lists(stages, max_size=12))
def test_sweep_takes_each_trial_at_its_first_stage_to_reach_the_threshold(sample):
    for threshold, accepted, wrong in np.column_stack(sweep([Trial(tuple(s)) for s in sample])):
        firsts = [[bad for p, bad in each if p >= threshold][:1] for each in sample]
        assert (accepted, wrong) == (sum(map(len, firsts)), sum(map(sum, firsts)))


def test_reviews_needed_counts_down_from_the_fewest():
    assert certify([], POLICY).reviews_needed == fewest_reviews(POLICY)
    needed = [certify(trials(count), POLICY).reviews_needed for count in (10, 30, 60)]
    assert needed == sorted(needed, reverse=True)
    assert needed[-1] < 10


def test_reviews_needed_allows_for_documents_that_are_not_accepted():
    half = certify(trials(30) + trials(30, 0.1, wrong=True), POLICY).reviews_needed
    assert half == pytest.approx(2 * certify(trials(30), POLICY).reviews_needed, abs=2)


def test_no_number_of_reviews_is_named_when_errors_exceed_the_limit():
    assert certify(trials(170) + trials(30, wrong=True), POLICY).reviews_needed is None


@pytest.mark.parametrize("chance", [0.0, 0.9])
def test_wrong_answers_bring_the_promise_no_nearer_and_one_does_not_rule_it_out(chance):
    needed = [certify(trials(n, chance, wrong=True), POLICY).reviews_needed for n in (1, 20, 60)]
    assert needed == [fewest_reviews(POLICY), fewest_reviews(POLICY), None]


def test_sample_of_a_few_bursts_does_not_cover_new_senders():
    bursty = [trial for sender in "abc" for trial in trials(40, sender=sender)]
    rng = random.Random(0)
    varied = [Trial(((0.9, False),), str(rng.randrange(40))) for _ in bursty]
    assert certify(bursty, POLICY).threshold == 0.9
    assert not certify(bursty, POLICY).covers_new_senders
    assert certify(varied, POLICY).covers_new_senders


def test_failing_burst_counts_only_until_its_sender_would_be_held():
    certificate = certify(trials(200) + trials(50, wrong=True, sender="a"), POLICY)
    assert (certificate.threshold, certificate.wrong) == (0.9, 2)
    assert certify(trials(200) + trials(50, wrong=True), POLICY).threshold is None


@pytest.mark.parametrize(
    ("finished", "count"), [([], 0), ([True, True], 2), ([True, False, True], 1), ([False], 0)]
)
def test_sample_counts_up_to_the_first_unfinished_review(finished, count):
    assert counted(finished) == count
