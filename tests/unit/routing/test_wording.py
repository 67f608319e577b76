import pytest

from doctriage_router.evidence.page import Page
from doctriage_shared.content import Content
from doctriage_shared.tasks.schema import show_path
from tests.unit.routing.world import alone, changed, invoice, trained


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        (("lines", 2, "unitPrice"), "row 3 of lines: unit price"),
        (("lineItems", 0), "row 1 of line items"),
        (("lines", 0, "taxes", 1, "rate"), "row 1 of lines: row 2 of taxes: rate"),
        (("seller", "vatID"), "seller vat ID"),
        (("IBANNumber",), "IBAN number"),
        (("due_date",), "due date"),
        ((), ""),
    ],
)
def test_a_path_reads_as_words(path, shown):
    assert show_path(path) == shown


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("Zwischensumme:  16.40", "Zwischensumme"),
        ("Liefer-/Leistungsdatum 16.40", "Liefer-/Leistungsdatum"),
        ("Total (incl. VAT): 16.40", "Total (incl. VAT)"),
        ("Größe\n16.40", "Größe"),
        ("Gesamtbetrag:16.40", "Gesamtbetrag"),
        ("Menge   Einzelpreis   Rest\n2       16.40", "Einzelpreis"),
        ("16.40 EUR", ""),
    ],
)
def test_a_label_is_quoted_as_it_is_printed(text, printed):
    page = Page(Content(text), None)
    assert page.as_printed(page.label(text.index("16.40"))) == printed


def test_a_reason_quotes_the_label_of_a_likelier_value_in_full():
    page, gold = invoice(501)
    page = Content(page.text.replace("Issued:", "Issued electronically:"))
    outcome = alone(page, changed(gold, issue_date=gold["due_date"]), trained())
    texts = [reason.text for reason in outcome.reasons if reason.path == ("issue_date",)]
    assert any('"Issued electronically"' in text or '"Pay by"' in text for text in texts), texts


def test_a_code_between_words_is_not_said_to_be_cut_short_but_a_name_is():
    page, gold = invoice(501, seller="Alder Tools")
    text = page.text.replace("Invoice number: INV-10501", "Our INV-10501 of today")
    text = text.replace("Alder Tools", "Great Alder Tools and Sons")
    reasons = alone(Content(text), gold).reasons
    assert [reason.path for reason in reasons if "cut short" in reason.text] == [("seller",)]
