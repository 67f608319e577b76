import pytest

from tests.unit.tables.support import INVOICE, array, read, task_with, values

TWO = [("Oak shelf", 2, 10.5, 21), ("Door hinge", 3, 4, 12)]


@pytest.mark.parametrize(
    "text",
    [
        """
        | Description | Qty | Unit price | Amount |
        |---|---|---|---|
        | Oak shelf | 2 | $10.50 | $21.00 |
        | **Door hinge** | 3 | $4.00 | $12.00 |
        | **Total** | | | **$33.00** |
        """,
        "Item\tNote\tQty\tPrice\tTotal\nOak shelf\t\t2\t10.50\t21.00\nDoor hinge\tsale\t3\t4\t12",
        """
        +------------+-----+-------+--------+
        | Item       | Qty | Price | Amount |
        +------------+-----+-------+--------+
        | Oak shelf  |   2 | 10.50 |  21.00 |
        +------------+-----+-------+--------+
        | Door hinge |   3 |  4.00 |  12.00 |
        +------------+-----+-------+--------+
        """,
        """
        Pos  Bezeichnung     Menge   Einzelpreis   MwSt.   Gesamtpreis
        1    Oak shelf       2 Stk       10,50 €    19 %       21,00 €
        2    Door hinge      3 Stk        4,00 €    19 %       12,00 €
                                    Zwischensumme              33,00 €
                                    zzgl. MwSt.     19 %        6,27 €
        """,
        """
        Наименование    Кол-во    Цена     Сумма
        Oak shelf            2   10,50     21,00
        Door hinge           3    4,00     12,00
        """,
        """
        Description       Qty     Rate           Amount
        Oak shelf           2     $   10.50      $   21.00
        Door hinge          3     $    4.00      $   12.00
        """,
        """
        ITEM DESCRIPTION QTY PRICE AMOUNT
        Oak shelf          2 10.50  21.00
        Door hinge         3  4.00  12.00
        """,
        """
        Oak shelf      2    10.50    21.00
        Door hinge     3     4.00    12.00
        """,
        "- Oak shelf: 2 × 10,50 € = 21,00 €\n- Door hinge: 3 × 4,00 € = 12,00 €\nTotal: 33,00 €",
        "Tel 555 0100\n2x Oak shelf 21.00 A\n3x Door hinge 12.00 A\nTOTAL 33.00\nCASH 40.00",
        "Oak shelf\n  2 @ 10.50    21.00\nDoor hinge\n  3 @ 4.00    12.00\nSubtotal    33.00",
    ],
)
def test_the_same_items_are_read_however_they_are_set_out(text):
    assert values(INVOICE, text) == TWO


def test_arithmetic_tells_columns_apart_under_unknown_headings():
    text = """
        Nimike        Yksikkö    Tilattu    Rivisumma
        Oak shelf       10.50          2        21.00
        Door hinge       4.25          3        12.75
        """
    assert values(INVOICE, text) == [TWO[0], ("Door hinge", 3, 4.25, 12.75)]


def test_arithmetic_overrules_a_heading_with_two_senses():
    text = """
        Amount   Product       Price    Total
        2        Oak shelf     10.50    21.00
        3        Door hinge     4.00    12.00
        """
    assert values(INVOICE, text) == TWO


def test_a_declared_sum_finds_its_columns():
    task = task_with(
        ["rows.opening - rows.taken = rows.left"], rows=array("bin opening# taken# left#")
    )
    text = """
        Bin    Rest  Taken    Opening
        A-1       7      3         10
        A-2      15      5         20
        """
    assert [tuple(row.values()) for row in read(task, text).rows] == [
        ("A-1", 10, 3, 7),
        ("A-2", 20, 5, 15),
    ]


def test_figures_set_far_to_the_right_stay_under_their_own_heading():
    text = """
        Date          Details       Debit               Credit              Balance
        2025-01-14    Rent                      500.00                               100.00
        2025-01-15    Wages                                         900.00         1,000.00
        """
    assert values("date@ description debit# credit# balance#", text) == [
        ("2025-01-14", "Rent", 500, None, 100),
        ("2025-01-15", "Wages", None, 900, 1000),
    ]


def test_a_lone_amount_is_signed_by_its_column_and_days_get_their_year():
    text = """
        Statement to 5 January 2025

        Date      Details               Paid out    Paid in    Balance
        28 Dec    Opening balance                               600.00
        30 Dec    Rent                    500.00                100.00
                  Total Fitness            20.00                 80.00
        2 Jan     Wages                              900.00     980.00
        """
    assert values("date@ description amount#", text) == [
        ("2024-12-30", "Rent", -500),
        ("2024-12-30", "Total Fitness", -20),
        ("2025-01-02", "Wages", 900),
    ]


def test_a_record_may_have_its_figures_on_its_last_line():
    text = """
        Date          Details                    Amount    Balance
        2025-01-14    Card payment
                      Corner Bakery                5.00      95.00
        2025-01-15    Transfer                    10.00      85.00
        2025-01-16    Direct debit
                      City Water                  15.00      70.00
        """
    assert values("date@ description amount#", text) == [
        ("2025-01-14", "Card payment Corner Bakery", 5),
        ("2025-01-15", "Transfer", 10),
        ("2025-01-16", "Direct debit City Water", 15),
    ]


def test_headings_may_be_wrapped_abbreviated_and_spanning():
    text = """
        Veh.    Date of            Miles travelled
        no.     Inspection       Loaded      Empty
        118     2025-01-14          120         30
        119     2025-01-15          200
        """
    assert values("vehicle_number inspection_date@ empty_miles# loaded_miles#", text) == [
        ("118", "2025-01-14", 30, 120),
        ("119", "2025-01-15", None, 200),
    ]


def test_a_heading_is_matched_by_the_fields_description():
    gps = {"type": "number", "description": "Distance logged by the tracker."}
    task = task_with(rows=array("state total_miles#", gps=gps))
    text = "State    Total    Odometer    Tracker\nOhio        10          11         12"
    assert values(task, text) == [("Ohio", 10, 12)]


def test_a_compound_cell_fills_several_fields():
    text = """
        Unit    Year / Make / Model         Plate/State
        101     2019 Volvo VNL 760          AB123/OH
        102     2021 / Great Lakes / Van    CD456/TX
        """
    assert values("unit year# make model plate state", text) == [
        ("101", 2019, "Volvo", "VNL 760", "AB123", "OH"),
        ("102", 2021, "Great Lakes", "Van", "CD456", "TX"),
    ]


def test_choices_and_marks_are_understood():
    task = task_with(rows=array("name insured?", status={"enum": ["open", "closed"]}))
    text = "Name     Insured    Stage\nAna         X       Open\nBoris       N       Closed"
    assert values(task, text) == [("Ana", True, "open"), ("Boris", False, "closed")]


def test_a_table_of_words_alone_is_read():
    text = """
        Name          Department    City
        Ana Bauer     Sales         Graz
        Boris Diaz                  Porto
        Chen Ito      Finance       Lyon

        Questions go to the front desk, which is open on every working day.
        """
    assert values("name department city", text) == [
        ("Ana Bauer", "Sales", "Graz"),
        ("Boris Diaz", None, "Porto"),
        ("Chen Ito", "Finance", "Lyon"),
    ]


def test_dot_leaders_divide_columns():
    text = "Item             Price\nOak shelf.......10.50\nDoor hinge.......4.00"
    assert values("name price#", text) == [("Oak shelf", 10.5), ("Door hinge", 4)]


def test_a_vehicles_description_gives_its_year_make_and_model():
    text = "Unit    Description\n101     2019 Volvo VNL 760\n102     2021 Ford Transit"
    assert values("unit year# make model", text) == [
        ("101", 2019, "Volvo", "VNL 760"),
        ("102", 2021, "Ford", "Transit"),
    ]


def test_cents_mark_the_price_where_nothing_else_does():
    text = "Oak shelf      10.00    2    20.00\nDoor hinge      4.00    3    12.00"
    assert values(INVOICE, text) == [("Oak shelf", 2, 10, 20), ("Door hinge", 3, 4, 12)]


def test_a_product_in_one_cell_and_a_ditto_mark_are_read():
    text = """
        Item          Qty @ Price    Amount
        Oak shelf       2 @ 10.50     21.00
        "               3 @ 4.00      12.00
        """
    assert values(INVOICE, text) == [TWO[0], ("Oak shelf", 3, 4, 12)]


def test_cells_with_even_gaps_follow_their_headings_in_order():
    text = "Description  Quantity  Price  Amount\nPen  2  5.00  10.00\nLamp  1  6.00  6.00"
    assert values(INVOICE, text) == [("Pen", 2, 5.0, 10.0), ("Lamp", 1, 6.0, 6.0)]


def test_an_amount_that_is_not_printed_is_quantity_times_price():
    text = "Description    Qty    Price\nOak shelf        2    10.50\nDoor hinge       3     4.00"
    assert values(INVOICE, text) == [("Oak shelf", 2, 10.5, 21.0), ("Door hinge", 3, 4.0, 12.0)]


def test_an_item_without_columns_may_begin_with_its_date():
    text = "2025-04-16 2 Dinner 5.50 11.00\n2025-04-17 3 Parking 4.00 12.00"
    rows = values("date@ description quantity# unit_price# amount#", text)
    assert rows == [("2025-04-16", "Dinner", 2, 5.5, 11.0), ("2025-04-17", "Parking", 3, 4.0, 12.0)]
