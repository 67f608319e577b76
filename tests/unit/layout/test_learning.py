import json

from doctriage_workers.extractors.layout.learning import REMEMBERED_OF_SENDER
from tests.unit.layout.samples import INVOICE, RECEIPT, extract, learn, task_of

ACME = "Acme Tools Ltd\n4 Mill Road\nLeeds LS9 0SG\nTel 0113 496 0000\nwww.acmetools.example\n"
OTHER = "Birch Paper Ltd\n9 Quay Street\nHull HU1 2AB\nTel 01482 960 111\nwww.birch.example\n"
IBAN, NEW_IBAN = "DE89370400440532013000", "DE02120300000000202051"


def invoice(head, n, more=""):
    return (
        f"{head}\nInvoice no: 70{n}\nOur file: K-{n}55\nDate: 2025-03-2{n}\nTotal {n}0.00\n{more}"
    )


def corrected(text, **right):
    return text, extract(INVOICE, text).data | right


def test_one_correction_fixes_that_senders_next_document():
    lessons = learn(INVOICE, corrected(invoice(ACME, 1), invoice_number="K-155"))
    assert extract(INVOICE, invoice(ACME, 2)).data["invoice_number"] == "702"
    assert extract(INVOICE, invoice(ACME, 2), lessons).data["invoice_number"] == "K-255"


def test_one_correction_holds_against_what_many_other_senders_teach():
    others = [corrected(invoice(f"Firm {name} Ltd\n", 3)) for name in "ABCDEFGHIJKLMNOPQRST"]
    lessons = learn(INVOICE, *others, corrected(invoice(ACME, 1), invoice_number="K-155"))
    assert extract(INVOICE, invoice(ACME, 2), lessons).data["invoice_number"] == "K-255"
    assert extract(INVOICE, invoice(OTHER, 2), lessons).data["invoice_number"] == "702"


def test_the_newest_correction_wins():
    older = [corrected(invoice(ACME, n)) for n in (3, 4, 5)]
    lessons = learn(INVOICE, *older, corrected(invoice(ACME, 1), invoice_number="K-155"))
    assert extract(INVOICE, invoice(ACME, 2), lessons).data["invoice_number"] == "K-255"


def test_a_field_that_was_cleared_stays_empty_for_that_sender():
    lessons = learn(INVOICE, corrected(invoice(ACME, 1, "Order no: 4411"), order_number=None))
    assert (
        extract(INVOICE, invoice(ACME, 2, "Order no: 4519"), lessons).data["order_number"] is None
    )


def test_a_senders_order_of_day_and_month_is_remembered():
    lessons = learn(INVOICE, corrected(ACME + "Date: 04/03/2025", issue_date="2025-04-03"))
    answer = extract(INVOICE, ACME + "Date: 06/05/2025", lessons)
    assert (answer.data["issue_date"], answer.problems) == ("2025-06-05", ())


def test_a_name_that_is_only_in_the_logo_is_remembered():
    head = ACME.partition("\n")[2]
    lessons = learn(INVOICE, corrected(invoice(head, 1), seller="Northern Hardware plc"))
    assert extract(INVOICE, invoice(head, 2), lessons).data["seller"] == "Northern Hardware plc"
    assert extract(INVOICE, invoice(OTHER, 2), lessons).data["seller"] == "Birch Paper Ltd"


def test_a_changed_iban_is_read_from_the_page():
    lessons = learn(INVOICE, corrected(invoice(ACME, 1, f"IBAN {IBAN}")))
    assert extract(INVOICE, invoice(ACME, 2, f"IBAN {NEW_IBAN}"), lessons).data["iban"] == NEW_IBAN
    assert extract(INVOICE, invoice(ACME, 2), lessons).data["iban"] is None


def test_a_misread_address_is_respelt_but_another_house_number_is_not():
    gold = {"company": "Acme Tools Ltd", "address": "4 Mill Road, Leeds LS9 0SG"}
    lessons = learn(RECEIPT, (ACME, gold))
    assert (
        extract(RECEIPT, ACME.replace("Mill", "Mili"), lessons).data["address"] == gold["address"]
    )
    moved = extract(RECEIPT, ACME.replace("4 Mill", "7 Mill"), lessons).data
    assert moved["address"].startswith("7 Mill Road")


def test_a_sender_with_a_like_name_keeps_its_own():
    lessons = learn(INVOICE, corrected(invoice(ACME, 1)))
    alike = OTHER.replace("Birch Paper", "Acne Tools")
    assert extract(INVOICE, invoice(alike, 2), lessons).data["seller"] == "Acne Tools Ltd"


def test_a_label_that_many_senders_use_is_learnt_for_a_users_own_field():
    task = task_of(excess="number")

    def policy(name, n):
        return f"{name} Mutual\nPremium {n}10.00\nYour share {n}5.00\nCover {n},000.00"

    names = ["Alder", "Birch", "Cedar", "Damson"]
    lessons = learn(task, *((policy(x, n), {"excess": 10 * n + 5}) for n, x in enumerate(names, 1)))
    unseen = "Elm Assurance\nSchedule\n\nYour share    70.00\nYearly cost    300.00"
    assert extract(task, unseen).data["excess"] is None
    assert extract(task, unseen, lessons).data["excess"] == 70


def test_words_that_lead_up_to_a_value_in_a_sentence_are_learnt():
    task = task_of(funder="string")
    funders = ["Oak Trust", "The Elm Fund", "Maple Council"]
    taught = [
        (f"Join us on day {n}. Made possible by {x}. See you.", {"funder": x})
        for n, x in enumerate(funders)
    ]
    text = "A concert for all, made possible by Rowan Arts Board. Bring a chair."
    assert extract(task, text, learn(task, *taught)).data["funder"] == "Rowan Arts Board"


def test_lessons_are_repeatable_json_that_keeps_few_documents_of_a_sender():
    taught = [corrected(invoice(ACME, n)) for n in range(1, 9)]
    lessons = learn(INVOICE, *taught)
    assert lessons == learn(INVOICE, *taught)
    assert len(json.loads(lessons)["memories"]) == REMEMBERED_OF_SENDER


def test_no_gold_gives_no_lessons():
    assert learn(INVOICE) is None


STORED = (
    b'{"fields":{"invoice_number":{}},"memories":[{"sender":3758094445,"words":[96778814,'
    b'3942309495,3204510437,574753205,2512438449,2359244304],"name":null,"spots":{"invoice_number"'
    b':{"signs":[1570740358,572222484,3143336340,4202699686,2680004008,3566141098,1693710260,'
    b"2035581752,3293483576,992335042,2026429636,325272005,517545930,3938958928,3440393938,"
    b'3136160212,359238634,3345421297,623588474],"push":12.0,"value":"K-155"}}}],"tables":{}}'
)


def test_lessons_that_the_first_release_stored_still_apply():
    text = "Acme Tools Ltd\n4 Mill Road\nInvoice no: 702\nOur file: K-255"
    assert extract(task_of(invoice_number="string"), text, STORED).data["invoice_number"] == "K-255"
