import pytest

from doctriage_router.drift import audit_share, must_stop, watch
from doctriage_shared.records import Policy

POLICY = Policy()


def after(audits, policy=POLICY):
    level = 0.0
    for wrong in audits:
        level = watch(level, wrong, policy)
    return level


def test_wrong_audit_raises_the_level_and_right_ones_bring_it_back_to_zero():
    assert after([True]) == pytest.approx(0.693, abs=0.001)
    assert after([True, False]) == pytest.approx(0.693 - 0.054, abs=0.001)
    assert after([True] + [False] * 13) == 0


def test_audits_grow_with_suspicion():
    assert [audit_share(after([True] * count), POLICY) for count in range(3)] == [0.05, 0.5, 1]


def test_suspicion_never_lowers_the_audit_share():
    assert audit_share(after([True]), Policy(audit=0.8)) == 0.8


@pytest.mark.parametrize("limit", [0.001, 0.05, 0.3, 0.5, 0.9])
def test_a_run_of_wrong_audits_stops_acceptance_at_any_limit(limit):
    policy = Policy(max_error=limit)
    assert not must_stop(after([True], policy), policy)
    assert must_stop(after([True] * 50, policy), policy)


def test_paper_policy_is_never_stopped():
    assert not must_stop(10, Policy("paper"))
