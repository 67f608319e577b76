import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_shared.errors import UsageError
from doctriage_shared.tasks.load import parse_task
from doctriage_workers.extractors.layout.extractor import LayoutExtractor
from doctriage_workers.extractors.layout.glossary import terms_of
from doctriage_workers.extractors.layout.vocabulary import wanted_for
from tests.unit.layout.samples import INVOICE, RECEIPT, extract, learn, task_of

LETTER = """\
Nordlicht Medien GmbH
Hafenweg 12
24103 Kiel
Tel. 0431 556677

Rechnungsempfänger:
Bäckerei Sommer KG
Lindenallee 4
22765 Hamburg
USt-IdNr.: DE999888777

Lieferdatum: 10.03.2025
Leistungszeitraum: 01.02.2025 - 28.02.2025
"""


@pytest.mark.parametrize(
    "label",
    [
        "Rechnungsdatum",
        "Date de facture",
        "Factuurdatum",
        "Дата счёта",
        "InvoiceDate",
        "lnvoice date",
    ],
)
def test_a_label_means_the_same_in_any_language(label):
    assert terms_of(label) == {"invoice", "date"}


@pytest.mark.parametrize(
    ("name", "kind", "concept"),
    [
        ("grandTotal", "number", "total"),
        ("subtotal", "number", "net_total"),
        ("Rechnungsnummer", "string", "invoice_number"),
        ("vendor_name", "string", "name"),
        ("tax_rate", "number", "tax_rate"),
        ("total_assets", "number", None),
        ("f7", {"type": "string", "description": "The invoice's number."}, "invoice_number"),
    ],
)
def test_a_fields_name_or_description_gives_its_concept(name, kind, concept):
    assert wanted_for(task_of(**{name: kind}).fields[name]).concept == concept


def test_nested_objects_get_each_partys_own_details():
    keys = ("name", "address", "city", "vat_number")
    party = {"type": "object", "properties": {key: {"type": "string"} for key in keys}}
    data = extract(task_of(vendor=party, customer=party), LETTER).data
    assert [list(each.values()) for each in data.values()] == [
        ["Nordlicht Medien GmbH", "Hafenweg 12, 24103 Kiel", "Kiel", None],
        ["Bäckerei Sommer KG", "Lindenallee 4, 22765 Hamburg", "Hamburg", "DE999888777"],
    ]


def test_a_users_english_field_finds_a_german_label():
    task = task_of(delivery_date="date", period_start="date", period_end="date")
    assert list(extract(task, LETTER).data.values()) == ["2025-03-10", "2025-02-01", "2025-02-28"]


def test_fields_of_every_type_are_read_from_a_form():
    sex = {"type": "string", "enum": ["male", "female"]}
    task = task_of(
        patient_name="string", age="integer", sex=sex, smoker="boolean", insured="boolean"
    )
    text = "Patient name: Ada Byrne    Age: 41    Sex: F\nSmoker: no\n☒ Insured"
    assert list(extract(task, text).data.values()) == ["Ada Byrne", 41, "female", False, True]


def test_a_value_is_read_inside_a_sentence():
    task = task_of(blood_pressure="string", pulse="integer")
    data = extract(task, "On arrival: pulse 88, blood pressure 120/80, no fever.").data
    assert data == {"blood_pressure": "120/80", "pulse": 88}


def test_a_label_quoted_in_the_description_is_looked_for():
    task = task_of(site={"type": "string", "description": 'Printed as "Baustelle".'})
    assert extract(task, "Baustelle: Schulzentrum Nord").data["site"] == "Schulzentrum Nord"


def test_the_next_label_is_not_a_blank_fields_value():
    data = extract(task_of(carrier="string", vessel="string"), "Carrier:\nVessel\nAurora").data
    assert data == {"carrier": None, "vessel": "Aurora"}


def test_a_receipts_total_is_the_rounded_sum_and_not_the_cash():
    text = (
        "Kiosk am See GmbH\nSeestrasse 3\n8002 Zürich\nTel 044 555 11 22\n14.06.2025 09:12\n"
        "Total\n12.43\nRundung\n0.02\nTotal\n12.45\nBar\n20.00\nRückgeld\n7.55"
    )
    assert extract(RECEIPT, text).data == {
        "company": "Kiosk am See GmbH",
        "date": "2025-06-14",
        "address": "Seestrasse 3, 8002 Zürich",
        "total": 12.45,
    }


def test_a_span_task_is_refused_with_what_to_use():
    task = parse_task({"spans": {"classes": ["name"]}}, "names")
    with pytest.raises(UsageError, match="tagger"):
        LayoutExtractor().check(task)


PIECES = [
    *[
        "Total",
        "VAT",
        "To:",
        "GmbH",
        "Street",
        "12",
        "1,50",
        "12345",
        "DE12",
        "€",
        "%",
        "-",
        ":",
        "*",
        "(",
        "|",
        "#",
        ".",
        "²",
        "٣",
        "İ",
        "ß",
        "☒",
        "_",
    ]
]
MANY = task_of(
    **dict.fromkeys(
        ("vendor", "address", "city", "phone", "note", "item_code", "_", "名"), "string"
    ),
    count="integer",
    paid="boolean",
)


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES, "1/2/2025", " ", " ", "  ", "\n", "\n"]), max_size=40))
def test_any_text_gives_an_answer_of_the_schemas_shape_and_can_be_learnt_from(pieces):
    text = "".join(pieces)
    for task in (INVOICE, MANY):
        data = extract(task, text).data
        assert extract(task, text, learn(task, (text, data))).data.keys() == task.empty().keys()
