import pytest
from msgspec.structs import replace

from doctriage_router.steps import Accept, Review
from doctriage_shared.content import Content, Page
from doctriage_shared.records import Policy
from doctriage_trainer.fit import fit
from tests.unit.routing.world import (
    LADDER,
    POLICY,
    TASK,
    alone,
    changed,
    examples,
    invoice,
    said,
    trained,
)

PAGE, GOLD = invoice(501)
TOTAL = f"{GOLD['total']:.2f}"


def with_total(printed, page=PAGE, gold=GOLD):
    total = f"{gold['total']:.2f}"
    return Content(page.text.replace(f"Total: {total}", "Total: " + printed.format(total)))


@pytest.mark.parametrize(
    ("printed", "code"),
    [
        *((each, "credit_plus") for each in ("{} CR", "{}Cr", "CR {}", "{} EUR | CR |")),
        ("{} DR", "debit_plus"),
        *((each, "other_sign") for each in ("{}-", "({})", "({} €)", "- {}", "{} €-", "<{}>")),
    ],
)
def test_a_mark_that_may_be_a_minus_sends_a_positive_answer_to_review(printed, code):
    outcome = alone(with_total(printed), GOLD, trained())
    assert isinstance(outcome, Review)
    assert said(outcome)[code].startswith(f"total {TOTAL} is printed")


@pytest.mark.parametrize("printed", ["{} Dr Smith", "{} CRC", "{} - thank you", "{0}\nPaid -{0}"])
def test_words_and_payments_beside_an_amount_raise_no_doubt(printed):
    assert isinstance(alone(with_total(printed), GOLD, trained()), Accept)


def test_the_place_with_the_label_settles_the_sign():
    outcome = alone(with_total("-{0}\nRefund {0}"), GOLD, trained())
    assert "other_sign" in said(outcome)


def test_a_credit_in_a_table_is_doubted():
    amount = f"  {GOLD['lines'][0]['amount']:.2f}\n"
    outcome = alone(Content(PAGE.text.replace(amount, f"{amount[:-1]} CR\n")), GOLD, trained())
    assert isinstance(outcome, Review)
    assert said(outcome)["credit_plus"].startswith("row 1 of lines: amount")


def test_a_negative_answer_for_a_credit_is_on_the_page_but_in_doubt():
    reasons = said(alone(with_total("{} CR"), changed(GOLD, total=-GOLD["total"])))
    assert "not_on_page" not in reasons
    assert "other_sign" not in reasons


def test_positive_amounts_on_a_credit_note_go_to_review():
    outcome = alone(Content(f"CREDIT NOTE\n{PAGE.text}"), GOLD, trained())
    assert isinstance(outcome, Review)
    assert "is on a credit note" in said(outcome)["credit_note"]
    mention = Content(f"{PAGE.text}\nAsk for a credit note if goods are missing.")
    assert isinstance(alone(mention, GOLD, trained()), Accept)


def test_gold_teaches_that_a_task_s_debits_are_positive():
    taught = [replace(e, content=with_total("{} DR", e.content, e.gold)) for e in examples()]
    model = replace(
        fit(TASK, LADDER, POLICY, taught), accepts=True, certificate=trained().certificate
    )
    assert isinstance(alone(with_total("{} DR"), GOLD, model), Accept)
    assert isinstance(alone(with_total("{} CR"), GOLD, model), Review)


@pytest.mark.parametrize("policy", [POLICY, Policy(name="paper")], ids=["evidence", "paper"])
def test_a_page_that_ocr_could_not_read_goes_to_review_and_says_why(policy):
    page = Content(PAGE.text, (Page(0, 600, 800, poor=True, unread=True),))
    outcome = alone(page, GOLD, trained(), policy=policy)
    assert isinstance(outcome, Review)
    assert "OCR could not read much of page 1" in said(outcome)["unread"]
