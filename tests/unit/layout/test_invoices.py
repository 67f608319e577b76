import pytest

from doctriage_shared.content import Content
from tests.unit.layout.samples import HEADER, INVOICE, extract, read_samples, task_of

SELLER = "Acme Tools Ltd\n4 Mill Road\nLeeds LS9 0SG\n\n"


@pytest.mark.parametrize("sample", read_samples(), ids=lambda sample: sample.name)
def test_every_header_field_is_read_without_gold(sample):
    data = extract(INVOICE, sample.text).data
    verdicts = INVOICE.score({name: data[name] for name in HEADER}, sample.gold).verdicts
    assert {each.field: data[each.field] for each in verdicts if each.outcome != "right"} == {}


def test_a_page_that_is_no_invoice_leaves_the_fields_empty():
    data = extract(INVOICE, "it rained all week, so we stayed in and read 3 books.").data
    assert data == INVOICE.empty()


def test_an_empty_document_gives_an_empty_answer():
    assert extract(INVOICE, "").data == INVOICE.empty()


def test_a_sum_picks_the_total_among_equal_labels():
    data = extract(INVOICE, "Net 100.00\nVAT 20.00\nTotal 120.00\n\nLast year\nTotal 560.00").data
    assert (data["net_total"], data["tax_total"], data["total"]) == (100, 20, 120)


def test_a_sum_that_does_not_hold_is_reported_as_printed():
    data = extract(INVOICE, "Net total 100.00\nVAT total 20.00\nGrand total 125.00").data
    assert (data["net_total"], data["tax_total"], data["total"]) == (100, 20, 125)


def test_a_declared_sum_chooses_between_a_users_own_fields():
    text = "Opening 50.00\nDeposits 30.00\nClosing 95.00\nClosing 80.00\nClosing 61.00"
    fields = dict.fromkeys(("opening", "deposits", "closing"), "number")
    task = task_of({"sums": ["opening + deposits = closing"]}, **fields)
    assert extract(task, text).data["closing"] == 80


def test_tax_that_is_only_announced_is_worked_out():
    data = extract(INVOICE, "Zwischensumme: 200,00 EUR\nAlle Preise zuzüglich 19% MwSt.").data
    assert (data["tax_total"], data["total"]) == (38, 238)


def test_tax_is_not_taken_for_nothing_where_a_rate_is_named():
    assert extract(INVOICE, "Subtotal 200.00\nVAT is 20%\nTotal 200.00").data["tax_total"] is None


def test_a_date_that_reads_two_ways_gets_the_countrys_reading_and_a_reason():
    answer = extract(INVOICE, SELLER + "Invoice date: 04/03/2025")
    assert answer.data["issue_date"] == "2025-03-04"
    assert [(each.code, each.path) for each in answer.problems] == [("ambiguous", ("issue_date",))]


def test_a_date_that_reads_two_ways_stays_as_written_without_a_country():
    answer = extract(INVOICE, "Invoice date: 04/03/2025")
    assert answer.data["issue_date"] == "04/03/2025"
    assert [each.code for each in answer.problems] == ["ambiguous"]


def test_an_amount_that_reads_two_ways_gets_a_reason():
    assert [each.code for each in extract(INVOICE, "Total: 1,250").problems] == ["ambiguous"]


def test_an_iban_ends_where_its_check_digits_say():
    data = extract(INVOICE, "BE68 5390 0754 7034 GKCC BEBB").data
    assert data["iban"] == "BE68539007547034"


def test_an_e_invoices_own_data_is_the_answer():
    stated = INVOICE.empty() | {"invoice_number": "X-9", "lines": [{"description": "Nails"}]}
    assert extract(INVOICE, Content("", embedded=stated)).data["invoice_number"] == "X-9"


def test_totals_are_found_at_the_end_of_a_long_document():
    text = SELLER + "Invoice no: 77120\n" + "terms and more terms of sale\n" * 5_000 + "Total 9.50"
    data = extract(INVOICE, text).data
    assert (data["invoice_number"], data["total"]) == ("77120", 9.5)


def test_a_subtotal_is_not_the_total_where_tax_comes_on_top():
    data = extract(INVOICE, "Zwischensumme: 15,00 EUR\nAlle Preise zuzüglich 19% MwSt.").data
    assert (data["net_total"], data["tax_total"], data["total"]) == (15, 2.85, 17.85)


SHEET = """\
# Sheet1
| Description | Quantity | Unit price | Amount |
| Oak door | 2 | {} | 2080.5 |
| Brass hinge | 13 | 1.5 | 19.5 |
"""


def test_a_spreadsheets_own_words_are_no_values():
    data = extract(INVOICE, SHEET.format("n/a")).data
    assert (data["seller"], data["invoice_number"]) == (None, None)


def test_the_sum_of_the_prices_is_not_the_total():
    text = SHEET.format("1040.25") + "| Total | 15 | 1041.75 | 2100 |"
    assert extract(INVOICE, text).data["total"] == 2100
