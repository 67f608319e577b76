import msgspec

from doctriage_workers.extractors.extractor import Solved
from doctriage_workers.extractors.layout.tables import TableLessons
from tests.unit.tables.support import (
    INVOICE,
    array,
    content_of,
    lessons_from,
    problems,
    read,
    task_with,
    values,
)

TASK = task_with(rows=array("state miles# gallons#"))


def taught(task, *documents):
    """Lessons from (text, rows) pairs, after a trip through JSON."""
    keys = [field.key for field in task.fields.values()]
    solved = [
        Solved(content_of(text), {"rows": [dict(zip(keys, row, strict=True)) for row in rows]})
        for text, rows in documents
    ]
    return msgspec.json.decode(msgspec.json.encode(lessons_from(task, solved)), type=TableLessons)


def table(heading, *rows):
    return "\n".join("".join(f"{cell:<14}" for cell in row) for row in (heading.split(), *rows))


FOREIGN = "Osavaltio Polttoaine Etaisyys"
FIRST = table(FOREIGN, ("Ohio", 2.5, 10.5), ("Iowa", 4.5, 20.5))
GOLD = [("Ohio", 10.5, 2.5), ("Iowa", 20.5, 4.5)]


def test_one_correction_fixes_the_layouts_next_document():
    following = table(FOREIGN, ("Utah", 1.5, 7.5), ("Texas", 3.5, 9.5))
    assert problems(TASK, following)
    lessons = taught(TASK, (FIRST, GOLD))
    assert values(TASK, following, lessons=lessons) == [("Utah", 7.5, 1.5), ("Texas", 9.5, 3.5)]


def test_a_learned_heading_carries_over_to_other_layouts():
    lessons = taught(TASK, (FIRST, GOLD))
    other = table("Etaisyys State Polttoaine", (7.5, "Utah", 1.5))
    assert values(TASK, other, lessons=lessons) == [("Utah", 7.5, 1.5)]
    cards = "Osavaltio: Utah\nEtaisyys: 7.5\n\nOsavaltio: Iowa\nEtaisyys: 9.5"
    assert values(TASK, cards, lessons=lessons) == [("Utah", 7.5, None), ("Iowa", 9.5, None)]


def test_a_senders_odd_heading_is_obeyed_for_that_layout_alone():
    odd = table("State Miles Gallons", ("Ohio", 2.5, 10.5), ("Iowa", 4.5, 20.5))
    lessons = taught(TASK, (odd, GOLD))
    assert values(TASK, odd, lessons=lessons) == GOLD
    plain = table("Miles State Gallons", (7.5, "Utah", 1.5))
    assert values(TASK, plain, lessons=lessons) == [("Utah", 7.5, 1.5)]


def test_the_newest_gold_wins():
    swapped = [(state, gallons, miles) for state, miles, gallons in GOLD]
    assert values(TASK, FIRST, lessons=taught(TASK, (FIRST, swapped), (FIRST, GOLD))) == GOLD


def test_one_slip_in_gold_does_not_undo_what_others_taught():
    swapped = [(state, gallons, miles) for state, miles, gallons in GOLD]
    lessons = taught(TASK, (FIRST, GOLD), (FIRST, GOLD), (FIRST, swapped))
    assert values(TASK, FIRST, lessons=lessons) == GOLD


def test_gold_says_that_a_value_above_the_table_is_not_the_rows():
    task = task_with(rows=array("state miles# driver"))
    text = "Driver: Ana Bauer\n\n" + table("State Miles", ("Ohio", 10.5), ("Iowa", 20.5))
    gold = [("Ohio", 10.5, None), ("Iowa", 20.5, None)]
    assert values(task, text)[0][2] == "Ana Bauer"
    assert values(task, text, lessons=taught(task, (text, gold))) == gold


def test_columns_without_headings_are_learned():
    bare = "\n".join(FIRST.split("\n")[1:])
    assert values(TASK, bare, lessons=taught(TASK, (bare, GOLD))) == GOLD


def test_labels_on_cards_are_learned():
    text = "State: {}\nPolttoaine: {}\nEtaisyys: {}\n\n"
    first = "".join(text.format(state, gallons, miles) for state, miles, gallons in GOLD)
    assert values(TASK, first, lessons=taught(TASK, (first, GOLD))) == GOLD


def test_gold_says_how_many_lines_a_description_takes():
    text = table("Description Qty Price Amount", ("Oak shelf", 2, 1.5, 3.0), ("in brown",))
    assert values(INVOICE, text)[0][0] == "Oak shelf in brown"
    lessons = taught(INVOICE, (text, [("Oak shelf", 2, 1.5, 3.0)]))
    assert values(INVOICE, text, lessons=lessons)[0][0] == "Oak shelf"


def test_a_table_that_gold_leaves_out_is_ignored():
    wanted = table("State Miles Gallons", *GOLD)
    other = table("Province Distance Litres", ("Yukon", 1.5, 7.5), ("Quebec", 3.5, 9.5))
    text = f"{wanted}\n\n{other}"
    assert len(values(TASK, text)) == 4
    assert values(TASK, text, lessons=taught(TASK, (text, GOLD))) == GOLD


def test_lessons_hold_no_values():
    assert b"Ohio".lower() not in msgspec.json.encode(taught(TASK, (FIRST, GOLD))).lower()


def test_gold_tells_whether_a_document_without_rows_is_in_doubt():
    always = taught(TASK, (FIRST, GOLD))
    assert "no rows were found" in read(TASK, "Nothing to report", lessons=always).problems[0].text
    sometimes = taught(TASK, (FIRST, GOLD), ("No journeys", []))
    assert values(TASK, "Call 1\n" * 9, lessons=sometimes) == []


def test_a_price_that_gold_leaves_empty_is_no_longer_worked_out():
    text = table("Description Qty Amount", ("Shelf", 2, "21.00"), ("Hinge", 3, "12.00"))
    assert values(INVOICE, text)[0] == ("Shelf", 2, 10.5, 21.0)
    rows = [("Shelf", 2, None, 21.0), ("Hinge", 3, None, 12.0)]
    assert values(INVOICE, text, lessons=taught(INVOICE, (text, rows))) == rows


def test_one_correction_settles_which_element_of_an_outline_is_a_field():
    def outline(*rows):
        trips = (
            f" trip:\n  state: {state}\n  miles: 0.5\n  gallons: {fuel}\n  gps:\n   sum: {miles}"
            for state, miles, fuel in rows
        )
        return "log:\n" + "\n".join(trips)

    rows = [("Utah", 7.5, 1.5), ("Maine", 9.5, 3.5)]
    assert values(TASK, outline(*rows), lessons=taught(TASK, (outline(*GOLD), GOLD))) == rows
