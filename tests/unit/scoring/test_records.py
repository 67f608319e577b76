from itertools import permutations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctriage_shared.scoring import rows
from tests.unit.tasks.support import NUMBER, TEXT, bill_task, line, record_task, table

LINES = [line(f"Part {chr(97 + n) * 6} of oak", n + 1, 10.5 * n + 3) for n in range(10)]
GOLD = {"number": "A-17", "seller": "Oak and Elm Trading", "total": 9.5, "lines": LINES}


def score(answer, gold=GOLD, task=None):
    task = task or bill_task()
    return task.score(task.typed(answer).data, task.typed(gold).data)


@pytest.mark.parametrize(
    ("value", "gold", "rule", "right"),
    [
        ("ＯＡＫ & elm, trading", "Oak Elm Trading", "auto", True),
        ("Oak and Elm Tradeng", "Oak and Elm Trading", "auto", True),
        ("Oak and Elm Tradeng", "Oak and Elm Trading", "equal", False),
        ("12 Long Harbour Street", "13 Long Harbour Street", "auto", False),
        ("Northumberlend", "Northumberland", "auto", False),
        ("Northumberlend", "Northumberland", "similar", True),
        ("AB 1234 5678 9012", "AD 1234 5678 9012", "auto", False),
        ("a-17", "A 17", "auto", True),
        ("a-17", "A-17", "exact", False),
        ("-", "?", "auto", False),
    ],
)
def test_text_is_compared_by_its_fields_rule_in_a_header_and_in_a_row(value, gold, rule, right):
    fields = {"a": {"match": rule}, "rows.a": {"match": rule}}
    task = record_task({"a": TEXT, "rows": table(a=TEXT)}, fields=fields)
    answer, wanted = ({"a": text, "rows": [{"a": text}]} for text in (value, gold))
    assert score(answer, wanted, task).value == right


def test_numbers_must_be_equal_unless_the_field_has_a_tolerance():
    answer, gold = ({"lines": [{"amount": a}, {"quantity": 1}]} for a in (1.01, 1))
    assert score(answer, gold).value == 0.5
    assert score(answer, gold, bill_task(fields={"lines.amount": {"tolerance": 0.01}})).value == 1


def test_cells_empty_on_both_sides_do_not_raise_the_score():
    assert score({"number": "1", "seller": ""}, {"number": "2"}).value == 0


@pytest.mark.parametrize(
    ("change", "level"),
    [
        ({"lines": LINES[::-1]}, "easy"),
        ({"lines": [LINES[0] | {"item": "Pine"}, *LINES[1:]]}, "easy"),
        ({"lines": [LINES[0] | {"amount": 4}, *LINES[1:]]}, "medium"),
        ({"lines": LINES[1:]}, "medium"),
        ({"lines": [*LINES, {"item": "Carried forward"}]}, "medium"),
        ({"number": "A-18"}, "medium"),
        ({"lines": LINES[:3]}, "hard"),
    ],
)
def test_only_text_inside_a_table_may_be_wrong_in_an_easy_answer(change, level):
    assert score(GOLD | change).level == level


def test_task_can_relax_a_critical_field_and_weigh_another():
    relaxed = bill_task(fields={"number": {"critical": False}})
    assert score(GOLD | {"number": None}, task=relaxed).level == "easy"
    weighted = bill_task(fields={"total": {"weight": 3}})
    assert score({"number": "1", "total": 2}, {"number": "9", "total": 2}, weighted).value == 0.75


def test_records_are_right_only_as_a_whole():
    counts = score(GOLD | {"lines": [LINES[0] | {"amount": 4}, *LINES[1:9]]}).records
    assert (counts.right, counts.given, counts.wanted) == (9, 10, 11)


@pytest.mark.parametrize("limit", [1000, 1])
def test_rows_are_paired_through_their_inner_tables(monkeypatch, limit):
    monkeypatch.setattr(rows, "MAX_SEARCH", limit)
    task = record_task({"rows": table(name=TEXT, parts=table(n=NUMBER))})
    given, wanted = (
        [{"name": name, "parts": [{"n": n} for n in parts]} for name, parts in side]
        for side in ([("x", range(5)), ("y", [7, 8]), ("z", [])], [("p", [8, 7]), ("q", range(5))])
    )
    gains = rows.agreeing_cells(task.tables["rows"].row, given, wanted)
    assert gains.tolist() == [[0, 5], [2, 0], [0, 0]]
    assert score({"rows": given}, {"rows": wanted}, task).cells.right == 7


TABLES = st.lists(st.tuples(*[st.integers(1, 3)] * 3), min_size=1, max_size=4)


@settings(derandomize=True, deadline=None)
@given(TABLES, TABLES)
def test_no_pairing_of_rows_agrees_in_more_cells(left, right):
    short, long = sorted((left, right), key=len)
    most = max(
        sum(a == b for x, y in zip(short, order, strict=False) for a, b in zip(x, y, strict=True))
        for order in permutations(long)
    )
    answer, gold = ({"lines": [line(*row) for row in side]} for side in (left, right))
    assert score(answer, gold).cells.right == most


@pytest.mark.parametrize("distinct", [5000, 1])
def test_thousands_of_rows_that_are_each_slightly_wrong_are_all_paired(distinct):
    gold = [line(f"Part {n % distinct}", 1, n % distinct) for n in range(5000)]
    answer = [row | {"quantity": 2} for row in gold]
    Random(0).shuffle(answer)
    assert score({"lines": answer}, {"lines": gold}).cells.right == 10_000
