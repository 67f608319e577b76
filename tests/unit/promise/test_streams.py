"""A small, seeded version of benchmarks/promise.py."""

from dataclasses import replace

import pytest

from benchmarks.promise import SCENARIOS, measure
from doctriage_shared.records import Policy


def figures(name, streams, documents):
    return measure(replace(SCENARIOS[name], documents=documents), Policy(), streams)


@pytest.mark.parametrize("name", ["just above, some visibly bad", "above", "put off", "skipped"])
def test_stream_over_the_limit_is_seldom_certified(name):
    assert figures(name, 40, 400).broken <= 0.1


def test_counting_reviews_out_of_turn_would_break_the_promise():
    assert figures("put off, counted out of turn", 10, 400).broken >= 0.5


def test_good_stream_is_mostly_accepted():
    got = figures("good", 10, 1000)
    assert (got.broken, got.stopped) == (0, 0)
    assert got.share > 0.5


def test_second_rung_makes_a_stream_at_twice_the_limit_acceptable():
    got = figures("twice the limit, with a second rung", 10, 800)
    assert got.broken == 0
    assert got.share > 0.3


def test_cure_for_bursts_holds_and_accepts_more_than_reviewing_first_documents():
    cured = figures("bursts", 20, 1000)
    assert cured.broken <= 0.1 < figures("bursts, no cure", 20, 1000).broken
    assert cured.share > figures("bursts, first document reviewed", 20, 1000).share


def test_bursty_sample_does_not_vouch_for_worse_strangers():
    assert figures("bursty sample", 20, 800).broken <= 0.1


def test_tripled_errors_are_stopped_after_at_most_forty():
    got = figures("tripled from the limit", 40, 3000)
    assert got.stopped == 1
    assert got.wrong_through <= 40
