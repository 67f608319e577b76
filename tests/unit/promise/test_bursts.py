from doctriage_router.bursts import hold
from doctriage_router.certificate import Certificate
from doctriage_shared.records import Policy, Standing

POLICY = Policy()


def test_first_document_of_a_new_sender_is_not_held():
    assert hold(Standing(), 0.8, POLICY) is None


def test_new_sender_is_checked_after_one_document_or_three_sure_ones():
    assert hold(Standing(accepted=1), 0.9, POLICY).code == "sender_check"
    assert hold(Standing(accepted=2), 1.0, POLICY) is None
    assert hold(Standing(accepted=3), 1.0, POLICY).code == "sender_check"


def test_sound_sender_of_ten_thousand_costs_a_handful_of_reviews():
    accepted = right = 0
    for _ in range(10_000):
        held = hold(Standing(accepted, right), 0.95, POLICY) is not None
        accepted, right = accepted + (not held), right + held
    assert right == 6


def test_failing_sender_is_held_even_with_nothing_accepted():
    reason = hold(Standing(right=1, wrong=3), 0.999, POLICY)
    assert reason.text == "3 of 4 reviewed documents from this sender needed correcting"


def test_long_record_does_not_overflow():
    assert hold(Standing(accepted=10**9, right=10**6), 0.9, POLICY) is None


def test_bursty_sample_has_a_new_sender_confirmed_first():
    certificate = Certificate(0.9, 100, 100, 0, 0, covers_new_senders=False)
    assert hold(Standing(), 0.99, POLICY, certificate).code == "sender_unfamiliar"
    assert hold(Standing(right=1), 0.99, POLICY, certificate) is None
