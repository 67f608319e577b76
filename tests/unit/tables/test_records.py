from tests.unit.tables.support import INVOICE, array, read, task_with, values


def test_wrapped_text_is_joined_and_labelled_lines_are_left_out():
    text = """
        Description             Qty    Price    Amount
        Oak shelf with three      2    10.50     21.00
        brass brackets
        Colour: brown
        Door hinge                3     4.00     12.00
        """
    assert [row[0] for row in values(INVOICE, text)] == [
        "Oak shelf with three brass brackets",
        "Door hinge",
    ]


def test_page_furniture_and_carried_lines_are_no_rows():
    text = """
        Northfield Ltd                    Invoice 2025/118

        Description           Qty    Price    Amount
        Oak shelf               2    10.50     21.00
        Work lamp on a long     1     5.00      5.00
        Carried forward                        26.00

        Northfield Ltd                    Page 1 of 2

        Northfield Ltd                    Invoice 2025/118

        Description           Qty    Price    Amount
        Brought forward                        26.00
        Total care plan         3     4.00     12.00
        Subtotal                               38.00
        Shipping                                4.00
        VAT                    10%   42.00      4.20
        Total                                  46.20

        Northfield Ltd                    Page 2 of 2
        """
    found = read(INVOICE, text)
    assert [row["amount"] for row in found.rows] == [21, 5, 12]
    assert found.problems == ()
    assert found.lines == {3, 4, 13}


def test_a_flat_fee_is_a_row_when_the_total_needs_it():
    text = """
        No.    Description    Qty    Price    Amount
        A-1    Oak shelf        2    10.50     21.00
        A-2    Door hinge       3     4.00     12.00
               Call-out                        30.00
        Total                                  63.00
        """
    assert values(INVOICE, text)[-1] == ("Call-out", None, None, 30)


def test_a_groups_value_goes_to_the_rows_below_it():
    text = """
        State      Miles    Gallons
        Unit 118
        Ohio       10.5        2.0
        Iowa       20.0        4.0
        Truck 7 - Volvo (continued)
        Maine       5.0        1.0
        """
    assert values("vehicle state miles#", text) == [
        ("118", "Ohio", 10.5),
        ("118", "Iowa", 20),
        ("7", "Maine", 5),
    ]


def test_titles_without_a_label_name_categories():
    text = """
        Product          Price
        FIXINGS
        Wall anchor       0.20
        Hose clamp        1.10
        LIGHTING
        Work lamp        19.00
        """
    assert values("category product price#", text) == [
        ("FIXINGS", "Wall anchor", 0.2),
        ("FIXINGS", "Hose clamp", 1.1),
        ("LIGHTING", "Work lamp", 19),
    ]


def test_labelled_details_belong_to_the_row_above():
    text = """
        Claim no.    Claimant      Adjuster      Paid
        C-100        Ana Bauer     Gus Ito       10.00
           Description: hail damage; roof replaced   Driver: Jun Haas
        C-101        Boris Diaz    see below     pending
           Ledger: handler Pia Klein; payments $25.00
        """
    assert values("claim_number adjuster paid# description driver", text) == [
        ("C-100", "Gus Ito", 10, "hail damage; roof replaced", "Jun Haas"),
        ("C-101", "Pia Klein", 25, None, None),
    ]


def test_each_line_of_a_record_is_read_under_its_tier_of_the_heading():
    text = """
        Claim no.    Claimant      Loss date       Paid
        Status       Adjuster      Closed       Reserve
        C-100        Ana Bauer     2025-01-14     10.00
        Open         Gus Ito                       5.00
        C-101        Boris Diaz    2025-01-15     20.00
        Settled      Pia Klein     2025-03-20      0.00
        """
    assert values("claim_number status adjuster date_closed@ paid# reserve#", text) == [
        ("C-100", "Open", "Gus Ito", None, 10, 5),
        ("C-101", "Settled", "Pia Klein", "2025-03-20", 20, 0),
    ]


def test_cards_side_by_side_are_read_across_and_down():
    text = """
        Plate: AB123       Plate: CD456
        Make: Volvo        Make: Mack
        Year: 2019         Year:

        Plate: EF789
        Make: Ford Year: 2021
        """
    assert values("plate make year#", text) == [
        ("AB123", "Volvo", 2019),
        ("CD456", "Mack", None),
        ("EF789", "Ford", 2021),
    ]


def test_a_table_and_cards_in_one_document_make_one_list():
    text = """
        Plate    Make     Year
        AB123    Volvo    2019
        CD456    Mack     2020

        Plate: EF789
        Make: Ford
        Year: 2021
        """
    assert [row[0] for row in values("plate make year#", text)] == ["AB123", "CD456", "EF789"]


def test_a_table_set_in_two_halves_is_read_down_each():
    text = """
        Code    Price      Code    Price
        A-1      1.00      A-3      3.00
        A-2      2.00      A-4      4.00
        """
    assert values("code price#", text) == [("A-1", 1), ("A-2", 2), ("A-3", 3), ("A-4", 4)]


def test_other_tables_and_summaries_are_left_out():
    text = """
        Unit    State    Miles
        118     Ohio      10.5
        118     Iowa      20.0
        119     Ohio       1.5

        Summary by state
        State    Miles
        Ohio      12.0
        Iowa      20.0

        Date          Unit    Event       Outcome
        2025-01-14    118     Gap         Checked
        2025-01-15    119     Restart     Open
        """
    assert values("vehicle state miles#", text) == [
        ("118", "Ohio", 10.5),
        ("118", "Iowa", 20),
        ("119", "Ohio", 1.5),
    ]


def test_titles_say_which_array_a_table_fills():
    task = task_with(materials=array("description amount#"), labour=array("description amount#"))
    text = """
        Labour
        Description      Amount
        Fitting           80.00
        Total             80.00

        Materials
        Description      Amount
        Oak shelf         21.00
        Door hinge        12.00
        """
    assert values(task, text, "labour") == [("Fitting", 80)]
    assert values(task, text, "materials") == [("Oak shelf", 21), ("Door hinge", 12)]


def test_arrays_of_plain_values_come_from_lists():
    texts = {"type": "array", "items": {"type": "string"}}
    task = task_with(allergies=texts, diagnoses=texts)
    text = """
        Allergies: penicillin (rash, mild), latex

        DIAGNOSIS:
        1. Sprain of the
           left ankle
        2. Hay fever

        The patient went home.
        """
    assert values(task, text, "allergies") == ["penicillin (rash, mild)", "latex"]
    assert values(task, text, "diagnoses") == ["Sprain of the left ankle", "Hay fever"]


def test_rows_nest_under_their_group():
    task = task_with(rows=array("order_number", items=array("description quantity#")))
    text = """
        Order no.    Description    Qty
        P-1          Oak shelf        2
                     Door hinge       3
        P-2          Work lamp        1
        """
    shelf, hinge, lamp = (
        {"description": name, "quantity": count}
        for name, count in (("Oak shelf", 2), ("Door hinge", 3), ("Work lamp", 1))
    )
    assert values(task, text) == [("P-1", [shelf, hinge]), ("P-2", [lamp])]


def test_a_document_without_a_table_has_no_rows_and_no_problem():
    assert values(INVOICE, "Dear Ana,\n\nthank you for your letter of 3 May.") == []
    assert values(INVOICE, "") == []


def test_a_table_with_a_record_in_each_column_is_turned():
    text = """
                     Vehicle 1     Vehicle 2
        Plate        AB123         CD456
        Make         Volvo
        Model        VNL           Anthem
        Year         2019          2020
        """
    assert values("plate make model year#", text) == [
        ("AB123", "Volvo", "VNL", 2019),
        ("CD456", None, "Anthem", 2020),
    ]


def test_unlabelled_lines_under_each_row_are_its_description():
    text = """
        Claim #     Status                Medical    Other     Total
        WC-1001     Open      Paid         100.00    50.00    150.00
                              Reserve       10.00     5.00     15.00
          Slipped on a wet floor in the loading area
        WC-1002     Closed    Paid         200.00     0.00    200.00
                              Reserve        0.00     0.00      0.00
          Cut hand on banding
        """
    assert values("claim_number status paid# reserve# description", text) == [
        ("WC-1001", "Open", 150, 15, "Slipped on a wet floor in the loading area"),
        ("WC-1002", "Closed", 200, 0, "Cut hand on banding"),
    ]


def test_the_documents_own_date_is_not_each_rows():
    task = task_with(
        issue_date={"type": "string", "format": "date"}, rows=array("date@ item price#")
    )
    text = "Date: 2025-01-14\n\nItem         Price\nOak shelf    10.50\nWork lamp    19.00"
    assert [row[0] for row in values(task, text)] == [None, None]


def test_text_may_wrap_onto_another_line_of_a_grid():
    text = """
        | Description | Qty | Price | Amount |
        | Oak shelf with | 2 | 10.50 | 21.00 |
        | brass brackets | | | |
        | Door hinge | 3 | 4.00 | 12.00 |
        """
    assert [row[0] for row in values(INVOICE, text)] == [
        "Oak shelf with brass brackets",
        "Door hinge",
    ]


def test_two_columns_go_on_after_a_pages_total_without_a_heading():
    rows = "Oak shelf       10.00\nWork lamp       20.00\nDoor hinge       5.00\n"
    text = f"Item           Amount\n{rows}Page total      35.00\n\n{rows}Total           70.00"
    assert len(values("description amount#", text + "\nDeposit         30.00")) == 6
