import pytest

from doctriage_shared.tasks.load import load_task, parse_task
from doctriage_workers.extractors.einvoice import from_embedded
from doctriage_workers.extractors.extractor import Reply
from doctriage_workers.readers.formats import read
from tests.unit.readers.samples import cii, email, lines, pdf, ubl, with_attachment

TASK = load_task("invoice")
INVOICE = {
    "invoice_number": "R-17",
    "issue_date": "2024-03-15",
    "due_date": "2024-04-14",
    "order_number": "PO-5",
    "seller": "Holzwerk GmbH",
    "seller_tax_id": "DE123456789",
    "iban": "DE89370400440532013000",
    "currency": "EUR",
    "net_total": 100,
    "tax_total": 19,
    "total": 119,
    "lines": [{"description": "Oak shelf", "quantity": 2, "unit_price": 50, "amount": 100}],
}
PAGE = {
    "invoice_number": "Invoice number: R-17",
    "issue_date": "Invoice date: 15.03.2024",
    "due_date": "Due date: 14.04.2024",
    "net_total": "Net total 100,00",
    "tax_total": "VAT 19% 19,00",
    "total": "Total 119,00",
    "currency": "All in EUR",
    "iban": "IBAN DE89 3704 0044 0532 0130 00",
}


def hybrid(printed, xml=None):
    return read(with_attachment(pdf(lines(*printed)), "factur-x.xml", xml or cii()), ".pdf")


def task_of(*names):
    return parse_task({"type": "object", "properties": {n: {"type": "string"} for n in names}}, "t")


@pytest.mark.parametrize(
    "xml",
    [cii(), cii(version=1), ubl(), ubl("CreditNote")],
    ids=["CII", "ZUGFeRD 1", "UBL", "UBL credit note"],
)
def test_each_syntax_fills_the_invoice_bare_or_within_a_pdf(xml):
    for content in (read(xml, ".xml"), hybrid(PAGE.values(), xml)):
        assert from_embedded(TASK, content) == Reply(INVOICE)


@pytest.mark.parametrize("unprinted", sorted(PAGE.keys() - {"total"}))
def test_a_value_that_is_merely_unprinted_is_no_problem(unprinted):
    printed = [line for name, line in PAGE.items() if name != unprinted]
    assert from_embedded(TASK, hybrid(printed)).problems == ()


def test_tax_that_is_printed_in_parts_is_no_problem():
    printed = ["VAT 19% 12,00", "VAT 7% 7,00", "Total 119,00"]
    assert from_embedded(TASK, hybrid(printed)).problems == ()


def test_a_page_that_prints_no_figures_contradicts_nothing():
    assert from_embedded(TASK, hybrid(["See the attached file."])).problems == ()


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("invoice_number", "Invoice number: R-170"),
        ("issue_date", "Invoice date: 16.03.2024"),
        ("due_date", "Due date: 14.05.2024"),
        ("net_total", "Net total 110,00"),
        ("tax_total", "VAT 7% 7,00"),
        ("total", "Total 191,00"),
        ("currency", "All in CHF"),
        ("iban", "IBAN DE02 1203 0000 0000 2020 51"),
    ],
)
def test_a_page_that_shows_another_value_is_a_problem(name, line):
    problems = from_embedded(TASK, hybrid((PAGE | {name: line}).values())).problems
    assert [(problem.code, problem.path) for problem in problems] == [("contradicted", (name,))]


def test_a_total_that_the_page_prints_as_something_else_is_a_problem():
    (problem,) = from_embedded(TASK, hybrid(PAGE.values(), cii(total="100.00"))).problems
    assert problem.text == "total is 100.00 in the XML, but the page shows 119,00"


def test_xml_sent_beside_a_pdf_is_checked_against_that_pdf():
    message = email(("a.xml", ubl()), ("a.pdf", pdf(lines("Total 191,00"))))
    problems = from_embedded(TASK, read(bytes(message), ".eml")).problems
    assert [problem.path for problem in problems] == [("total",)]


def test_two_different_invoices_in_one_email_give_no_answer():
    message = email(("a.xml", cii()), ("b.xml", cii(total="5")))
    assert read(bytes(message), ".eml").embedded is None


def test_xml_without_lines_is_no_whole_answer():
    content = read(cii().replace(b"IncludedSupplyChainTradeLineItem", b"Other"), ".xml")
    assert [problem.path for problem in from_embedded(TASK, content).problems] == [("lines",)]


def test_a_malformed_amount_is_left_for_typing_to_refuse():
    reply = from_embedded(TASK, read(cii(total="12x5"), ".xml"))
    assert [problem.path for problem in TASK.typed(reply.data).problems] == [("total",)]


def test_with_broken_xml_the_page_is_still_read():
    content = hybrid(["Total 119,00"], cii()[:400])
    assert (content.text, from_embedded(TASK, content)) == ("Total 119,00\n", None)


def test_only_a_task_that_the_xml_answers_in_full_is_answered():
    content = read(ubl(), ".xml")
    assert from_embedded(task_of("seller"), content).data == {"seller": "Holzwerk GmbH"}
    assert from_embedded(task_of("seller", "buyer"), content) is None


ROW = "Oak shelf      2      50,00      100,00"


@pytest.mark.parametrize(
    ("lines_changed", "path"),
    [
        ({"invoice_number": "Invoice number: R-17-B"}, ("invoice_number",)),
        ({"invoice_number": "Invoice number: 88\nCustomer number: R-17"}, ("invoice_number",)),
        ({"issue_date": "Invoice date: 16.03.2024\nDelivered: 15.03.2024"}, ("issue_date",)),
        ({"total": "Total -119,00"}, ("total",)),
        ({"currency": "All in $"}, ("currency",)),
        ({"seller": "Stahlbau Nord GmbH"}, ("seller",)),
        ({"net_total": "Goods 101,00", "tax_total": "Levy 18,00"}, ("tax_total",)),
        (
            {"row": "Oak shelf      2      45,00      90,00", "net_total": "", "total": ""},
            ("lines", 0, "amount"),
        ),
        ({"row": "Oak shelf      4      25,00      100,00"}, ("lines", 0, "quantity")),
        ({"row": "Steel door      2      50,00      100,00"}, ("lines", 0, "description")),
    ],
    ids=str,
)
def test_a_value_is_contradicted_even_if_it_is_printed_as_something_else(lines_changed, path):
    printed = "\n".join(({"row": ROW} | PAGE | lines_changed).values()).split("\n")
    assert path in [problem.path for problem in from_embedded(TASK, hybrid(printed)).problems]


@pytest.mark.parametrize(
    "lines_changed",
    [
        {"seller": "HOLZWERK, a Buyer GmbH partner"},
        {"invoice_number": "Invoice No.R-17"},
        {"row": "Oak shelf      2      59,50      119,00", "net_total": ""},
        {"row": "Furniture as ordered      100,00"},
        {"title": "Credit note", "total": "Total -119,00"},
    ],
    ids=["short name", "label touches", "prices with tax", "summary", "credit note"],
)
def test_an_honest_page_may_put_things_its_own_way(lines_changed):
    assert (
        from_embedded(TASK, hybrid(({"row": ROW} | PAGE | lines_changed).values())).problems == ()
    )
