from tests.unit.tables.support import INVOICE, array, problems, read, task_with

MILES = "state miles# gallons#"
HEADING = "State      Miles    Gallons\n"
OHIO, IOWA, MAINE = (
    f"{name:<8}{miles:>8}{gallons:>11}\n"
    for name, miles, gallons in (("Ohio", 10.5, 2.5), ("Iowa", 20.5, 4.5), ("Maine", 5.5, 1.5))
)


def test_rows_that_miss_their_total_are_reported():
    total = "Total       36.5        8.5"
    assert problems(MILES, HEADING + OHIO + IOWA + MAINE + total) == ""
    assert "add up to 31.00, not 36.50" in problems(MILES, HEADING + OHIO + IOWA + total)


def test_a_total_after_tax_still_bears_the_rows_out():
    text = """
        Description    Qty    Price    Amount
        Oak shelf        2    10.50     21.00
        Door hinge       3     4.00     12.00
        Tax 10%                          3.30
        Total                           36.30
        """
    assert problems(INVOICE, text) == ""
    assert "add up to 33.00" in problems(INVOICE, text.replace("36.30", "46.30"))


def test_a_gap_in_the_rows_numbers_is_reported():
    rows = "".join(f"{number:<4}{OHIO}" for number in (1, 2, 3, 4, 6, 7))
    assert "skip from 4 to 6" in problems(MILES, f"#   {HEADING}{rows}")


def test_a_missing_page_is_reported():
    pages = [f"{HEADING}{OHIO}{IOWA}\nPage {number} of 3\n\n" for number in (1, 2, 3)]
    assert problems(MILES, "".join(pages)) == ""
    assert "page 2 of 3 is missing" in problems(MILES, pages[0] + pages[2])
    assert "page 3 of 3 is missing" in problems(MILES, pages[0] + pages[1])


def test_a_stated_count_must_match():
    text = f"{HEADING}{OHIO}{IOWA}\nTotal records: "
    assert problems(MILES, f"{text}2") == ""
    assert "counts 3 records, but 2 were read" in problems(MILES, f"{text}3")


def test_rows_under_a_heading_that_is_not_understood_are_reported():
    other = """
Etaisyys    Osavaltio    Polttoaine
     7.5    Texas               1.5
     8.5    Utah                2.5"""
    assert "look like rows but were not read" in problems(MILES, HEADING + OHIO + IOWA + other)


def test_a_table_that_cannot_be_read_at_all_is_reported():
    text = "\n".join(f"R{number}    {number}.5    {number}" for number in range(5))
    assert problems("colour shape size owner city", text)


def test_columns_found_only_by_elimination_are_reported():
    text = "Osavaltio    Etaisyys    Polttoaine\n" + OHIO + IOWA
    assert "no heading says where to find" in problems(MILES, text)


def test_words_in_place_of_a_figure_are_kept_and_reported():
    text = "Description    Qty    Price    Amount\n" + "".join(
        f"Oak shelf        2    10.50     {amount}\n" for amount in ("21.00", "21.00", "to come")
    )
    found = read(INVOICE, text)
    assert found.rows[-1]["amount"] == "to come"
    assert [problem.path for problem in found.problems] == [("rows", 2, "amount")]


def test_a_table_that_two_arrays_could_claim_is_reported():
    task = task_with(rows=array(MILES), others=array(MILES))
    assert "no title says" in problems(task, HEADING + OHIO + IOWA)


def test_items_told_in_sentences_are_reported():
    assert "look like rows" in problems(INVOICE, "We bill 3 hinges at 4.00 each, in all 12.00.")


def test_headings_that_stand_over_the_wrong_columns_are_set_aside_and_reported():
    text = (
        "| Qty | Price | Amount | |\n| Oak shelf | 2 | 10.50 | 21.00 |\n| Lamp | 3 | 4.00 | 12.00 |"
    )
    assert [row["quantity"] for row in read(INVOICE, text).rows] == [2, 3]
    assert "no heading says" in problems(INVOICE, text)


def test_cards_whose_labels_are_not_understood_are_reported():
    text = "".join(f"Osavaltio: S{number}\nEtaisyys: {number}.5\n\n" for number in range(4))
    assert "as if on 4 cards, but 0 were read" in problems(MILES, text)


def test_a_table_with_few_of_the_fields_is_reported():
    fields = "state miles# driver plate make model"
    assert "only 2 of its 6 fields" in problems(
        fields, "State    Miles\nOhio      10.5\nIowa      20.5"
    )


BILLED = """\
Description    Qty    Price    Amount
Oak shelf       12    10.50    126.00
Door hinge       8     4.00     32.00
"""


def test_quantities_that_add_up_to_the_tax_rate_do_not_vouch_for_the_amounts():
    totals = "Subtotal                       170.00\nVAT 20%                         34.00"
    assert "add up to 158.00, not 170.00" in problems(INVOICE, BILLED + totals)


def test_an_item_in_a_sentence_does_not_pass_for_a_discount():
    rest = "We charge for 3 lamps at 4.00 each, so 12.00.\nSubtotal                       170.00"
    assert "not 170.00" in problems(INVOICE, BILLED + rest)


def test_two_taxes_before_one_total_bear_the_rows_out():
    taxes = "GST 5%                           7.90\nPST 7%                          11.06\n"
    assert problems(INVOICE, BILLED + taxes + "Total                          176.96") == ""


def test_no_rows_from_a_page_full_of_figures_is_reported():
    segments = "\n".join(f"PO1*{n}*12*EA*9.25" for n in range(8))
    assert "no rows were found" in problems(INVOICE, segments)


def test_a_lone_card_beside_a_long_unread_table_is_reported():
    parts = "".join(f"{n}    4    MS-20{n}    Nut\n" for n in range(10, 18))
    card = "\nPart no: A-1\nDescription: Drawing\nMaterial: Paper\n"
    found = read("part_no description material", parts + card)
    assert len(found.rows) > 1 or found.problems


def test_a_line_with_only_words_and_an_amount_is_a_row_or_is_reported():
    text = BILLED + "Delivery                        9.00\nWall hook        1     2.00      2.00"
    found = read(INVOICE, text)
    assert len(found.rows) == 4 or found.problems
