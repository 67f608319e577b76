import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_router.features import DESCRIPTIONS, NAMES, label
from doctriage_shared.content import Box, Content, Page

HEADING = "Description      Quantity    Price    Amount\n"
ROWS = [
    "Copy paper              2     4.50      9.00\n",
    "Desk lamp               3    20.00     60.00\n",
    "Stapler                 4     7.25     29.00\n",
    "Archive box             5     2.00     10.00\n",
]
TOTAL = "\nTotal: 108.00\n"
HEAD = "Invoice\nNumber: A-1042\nDate: 2026-03-14\n\n"
PLAIN = HEAD + HEADING + "".join(ROWS) + TOTAL
ENGLISH = "Thank you for your order, and please pay within fourteen days of this letter.\n"
GERMAN = "Vielen Dank für Ihren Auftrag, bitte zahlen Sie innerhalb von zwei Wochen.\n"


def found(text):
    return {name for name, feature in label(Content(text)).items() if feature.present}


def shown(text, name):
    lines = text.split("\n")
    return [" ".join(lines[number].split()) for number in label(Content(text))[name].lines]


def table(*rows, heading=HEADING):
    return HEAD + heading + "".join(rows) + TOTAL


WITH_ONE_FEATURE = {
    "group titles": (
        "has_contextual_dependencies",
        table("Office\n", *ROWS[:2], "Store room\n", *ROWS[2:]),
    ),
    "a statement for all": (
        "has_contextual_dependencies",
        table(*ROWS, heading="All items go to the north branch.\n" + HEADING),
    ),
    "a currency in a heading": ("has_contextual_dependencies", PLAIN.replace(" Price", "Price €")),
    "no column headings": ("has_unlabeled_data", table(*ROWS, heading="")),
    "bare header values": (
        "has_unlabeled_data",
        PLAIN.replace("Number: ", "").replace("Date: ", ""),
    ),
    "words across two columns": (
        "has_spanning_data",
        table(*ROWS, "Delivery         flat rate agreed      15.00\n"),
    ),
    "ditto marks": ("has_spanning_data", PLAIN.replace("Desk lamp", '"        ')),
    "a first cell left out": (
        "has_spanning_data",
        "| Day | Room | Guests |\n|---|---|---|\n| Monday | Hall | 40 |\n|  | Loft | 12 |\n"
        "|  | Yard | 8 |\n| Friday | Hall | 30 |\n",
    ),
    "a name with its code": (
        "has_compound_cells",
        "| Part | Stock |  Weight |\n| Bolt (B-12) | 4 | 1.5 |\n| Nut (N-7) | 9 | 0.5 |\n",
    ),
    "swapped headings": (
        "has_header_data_mismatch",
        table(*ROWS, heading="Amount           Quantity    Price    Description\n"),
    ),
    "a column with no heading": ("has_header_data_mismatch", PLAIN.replace("Price", "     ")),
    "records in sentences": (
        "has_implicit_structure",
        "We sent 2 reams at 4.50 each for 9.00.\nWe also sent 3 lamps at 20.00 for 60.00.\n"
        "Total: 69.00\n",
    ),
    "prose": ("has_implicit_structure", "Note: " + ENGLISH.replace("\n", "  ") * 8),
    "abbreviated headings": ("has_ambiguous_fields", PLAIN.replace("Price", "  U/P")),
    "no total": ("requires_calculations", PLAIN.replace(TOTAL, "")),
    "a tax still to add": ("requires_calculations", PLAIN + "Please add 20% VAT.\n"),
    "no amounts": (
        "requires_calculations",
        table(*(row[:34] + "\n" for row in ROWS), heading=HEADING[:34] + "\n"),
    ),
    "51 records": ("dense_listing", table(*(ROWS * 13)[:51])),
    "a translated sentence": ("has_multilingual_content", PLAIN + ENGLISH + GERMAN),
    "headings in two languages": (
        "has_multilingual_content",
        "| Name | Menge / Quantity | Betrag / Amount |\n| Bolt | 2 | 9.00 |\n| Nut | 3 | 6.00 |\n"
        + TOTAL,
    ),
    "second lines": (
        "has_multiline_records",
        table(ROWS[0], "  white, recycled\n", *ROWS[1:]),
    ),
    "a second line after the last record": (
        "has_multiline_records",
        table(*ROWS, "  with a lid\n"),
    ),
    "cards": (
        "has_multiline_records",
        "".join(f"Name: Pump {n}\nBuilt: 199{n}\nSite: Hall {n}\n\n" for n in range(4)),
    ),
}

WITH_NONE = {
    "a plain invoice": PLAIN,
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "50 records": table(*(ROWS * 13)[:50]),
    "an explained abbreviation": PLAIN.replace("Price", "  U/P") + "U/P = unit price\n",
    "a tax that is included": PLAIN + "These prices include 20% VAT.\n",
    "a total under an unknown word": PLAIN.replace("Total", "Maksettava"),
    "one language": PLAIN + ENGLISH,
    "bars": "Name | Born | Height\nOak | 1990 | 12.5\nSilver birch | 2004 | 7.0\nElm | 1971 | 20.5",
    "tabs": "Name\tBorn\tHeight\nOak\t1990\t12.5\nSilver birch\t2004\t7.0\nElm\t1971\t20.5",
    "semicolons": "Name;Born;Height\nOak;1990;12,5\nSilver birch;2004;7,0\nElm;1971;20,5",
    "years as headings": "Assets     2025     2024\nCash      1,200    1,900\n"
    "Stock       870      650\nPlant     5,640    6,010\n",
    "an empty text": "",
}


@pytest.mark.parametrize(("name", "text"), WITH_ONE_FEATURE.values(), ids=WITH_ONE_FEATURE)
def test_one_change_to_a_document_gives_that_feature_alone(name, text):
    assert found(text) == {name}


@pytest.mark.parametrize("text", WITH_NONE.values(), ids=WITH_NONE)
def test_a_plain_document_has_no_feature(text):
    assert found(text) == set()


def test_every_feature_has_a_description_and_a_case():
    assert len(NAMES) == 11
    assert set(DESCRIPTIONS) == set(NAMES) == {name for name, _ in WITH_ONE_FEATURE.values()}


def test_a_feature_points_to_the_lines_that_show_it():
    name, text = WITH_ONE_FEATURE["group titles"]
    assert shown(text, name) == ["Office", "Store room"]


def test_titles_and_second_lines_in_one_table_are_told_apart():
    text = table("Office\n", ROWS[0], "  white\n", ROWS[1], "Store room\n", *ROWS[2:])
    assert shown(text, "has_contextual_dependencies") == ["Office", "Store room"]
    assert shown(text, "has_multiline_records") == ["white"]


def test_the_grade_rises_with_how_much_there_is():
    grades = [label(Content(table(*ROWS * n)))["dense_listing"].grade for n in (1, 12, 13, 100)]
    assert grades == sorted(set(grades))
    assert grades[1] < 0.5 < grades[2]


def test_a_table_goes_on_over_pages_past_its_repeated_heading_and_footer():
    page = HEADING + "".join(ROWS * 5) + "Printed for the buyer\n"
    pages = tuple(Page(index * len(page), 595, 842) for index in range(3))
    features = label(Content(page * 3 + TOTAL, pages))
    assert {name for name in NAMES if features[name].present} == {"dense_listing"}


def test_columns_follow_the_printed_boxes_and_not_the_spaces():
    lines = ["Room  Guests  Weight", "Hall  40  1.5", "Loft  12  2.5", "Yard  8  3.5"]
    text = "\n".join(lines)

    def printed(heading_lefts):
        boxes, start = [], 0
        for number, line in enumerate(lines):
            for word, left in zip(
                line.split(), (0, 200, 400) if number else heading_lefts, strict=True
            ):
                start = text.index(word, start)
                boxes.append(
                    Box(start, start + len(word), left, number * 12, left + 30, number * 12 + 10)
                )
                start += len(word)
        return label(Content(text, (Page(0, 595, 842),), tuple(boxes)))

    assert not printed((0, 200, 400))["has_header_data_mismatch"].present
    assert printed((0, 100, 200))["has_header_data_mismatch"].present


PIECES = [*ROWS, HEADING, TOTAL, "|", "||", "| a ", "\t", ";", "  ", "\n", "\n\n", ": ", "：", "**"]
PIECES += ["12", "4.50", "1,234", "2026", '"', "x", "Я", "合计", "\x00", "\r", "\ufffe", "%", "---"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=60).map("".join))
def test_any_text_gets_all_features_with_a_grade_and_a_few_real_lines(text):
    features = label(Content(text))
    assert tuple(features) == NAMES
    for feature in features.values():
        assert 0 <= feature.grade <= 1
        assert feature.present == (feature.grade >= 0.5)
        assert len(feature.lines) <= 5
        assert all(0 <= line <= text.count("\n") for line in feature.lines)
        assert feature.lines or not feature.present
