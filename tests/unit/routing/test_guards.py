import pytest

from doctriage_router.guards import guard, identify
from doctriage_router.steps import Accept, Review
from doctriage_shared.content import Content
from doctriage_shared.records import Policy, Standing
from doctriage_shared.tasks.load import parse_task
from tests.unit.routing.world import IBAN, POLICY, TASK, changed, invoice, said, trained

PAGE, GOLD = invoice(501)
PASSED = Accept(data=GOLD, p_easy=0.99, sender="someone")


def guarded(standing, outcome=PASSED, policy=POLICY):
    return guard(outcome, standing, TASK, trained(), policy)


def test_a_repeated_key_is_reviewed_and_is_no_audit():
    outcome = guarded(Standing(right=5, repeats=("a.pdf",)), Review(data=GOLD, audit=True))
    assert said(outcome)["repeat"].startswith("the same seller and invoice number as a.pdf")
    assert not outcome.audit


@pytest.mark.parametrize("policy", [POLICY, Policy("paper")])
def test_a_changed_guarded_value_is_reviewed(policy):
    standing = Standing(right=5, confirmed=(changed(GOLD, iban="DE02120300000000202051"),))
    assert "differs from DE02" in said(guarded(standing, policy=policy))["changed"]


def test_a_guarded_value_confirmed_in_another_spelling_passes():
    confirmed = (changed(GOLD, iban=None), changed(GOLD, iban=IBAN.replace(" ", "").lower()))
    assert guarded(Standing(right=5, confirmed=confirmed)) is PASSED


def test_a_failing_sender_is_held_only_under_the_evidence_policy():
    assert isinstance(guarded(Standing(wrong=9)), Review)
    assert guarded(Standing(wrong=9), policy=Policy("paper")) is PASSED


def test_sender_and_key_ignore_spelling_and_need_all_their_parts():
    loud = changed(GOLD, seller=GOLD["seller"].upper() + ".")
    assert identify(TASK, PAGE, loud) == identify(TASK, PAGE, GOLD)
    assert identify(TASK, PAGE, changed(GOLD, invoice_number=None))[1] is None


@pytest.mark.parametrize(
    ("fields", "sender"),
    [
        (("order_id", "buyer", "vendorName"), "vendorname"),
        (("claim_number", "clinic", "remarks"), "clinic"),
        (("order_id", "status"), "jo@example.org"),
    ],
)
def test_a_sender_is_inferred_where_none_is_declared(fields, sender):
    task = parse_task({"properties": {name: {"type": "string"} for name in fields}}, "task")
    page = Content("From: Jo <Jo@example.org>\nSubject: order")
    assert identify(task, page, {name: name for name in fields})[0] == sender
