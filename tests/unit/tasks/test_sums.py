import pytest

from doctriage_shared.errors import UsageError
from tests.unit.tasks.support import NUMBER, TEXT, record_task, table

MEMBERS = {
    "name": TEXT,
    **dict.fromkeys(["net", "tax", "total", "opening"], NUMBER),
    "rows": table(**dict.fromkeys(["count", "price", "amount", "balance", "share"], NUMBER)),
    "others": table(amount=NUMBER, parts=table(amount=NUMBER)),
}


def checks(written, **data):
    task = record_task(MEMBERS, sums=[written])
    return task.checks(task.typed(data).data)


def holds(written, **data):
    return [check.holds for check in checks(written, **data)]


def test_broken_total_is_said_in_a_clerks_words():
    [check] = checks("sum(rows.amount) = net", net=106.5, rows=[{"amount": 90}, {"amount": 6.5}])
    assert not check.holds
    assert check.reason.text == "rows add up to 96.50, not 106.50 (net)"
    assert check.paths == (("rows", 0, "amount"), ("rows", 1, "amount"), ("net",))


def test_product_may_be_rounded_to_cents_but_an_addition_may_not_be_a_cent_out():
    rows = [{"count": 3, "price": 0.335, "amount": amount} for amount in (1.0, 1.01, 1.03)]
    assert holds("rows.count * rows.price = rows.amount", rows=rows) == [True, True, False]
    assert holds("net + tax = total", net=0.1, tax=0.2, total=0.3) == [True]
    assert holds("net + tax = total", net=0.1, tax=0.2, total=0.31) == [False]


def test_empty_value_leaves_a_sum_unchecked_unless_it_is_optional():
    assert holds("net + tax = total", net=5, total=6) == []
    assert holds("net + optional(tax) = total", net=5, total=6) == [False]
    assert holds("net / tax = total", net=5, tax=0, total=6) == []


def test_running_balance_starts_from_the_opening_one():
    rows = [{"amount": 5, "balance": 15}, {"amount": -3, "balance": 13}]
    written = "previous(rows.balance, opening) + rows.amount = rows.balance"
    assert holds(written, opening=10, rows=rows) == [True, False]


def test_total_used_by_each_of_thousands_of_rows_is_read_once():
    rows = [{"amount": 2, "share": 0.02}] * 5000
    found = checks("100 * rows.amount / sum(rows.amount) = rows.share", rows=rows)
    assert [(check.holds, len(check.paths)) for check in found] == [(True, 2)] * 5000


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("net + tax", "should look like"),
        ("net + = total", "should look like"),
        ("(" * 240 + "net" + ")" * 240 + " = total", "should look like"),
        ("net + fee = total", "names fee"),
        ("name = total", "no number field"),
        ("net ** 2 = total", "may use only"),
        ("net * 1e999 = total", "may use only"),
        ("print(net) = total", "may use only"),
        ("sum(rows.amount, **net) = total", "may use only"),
        ("sum(net) = total", "one table inside sum"),
        ("rows.amount = others.amount", "two tables"),
        ("sum(others.parts.amount) = total", "a table within a table"),
    ],
)
def test_bad_sum_is_refused_when_the_task_is_loaded(written, message):
    with pytest.raises(UsageError, match=message):
        record_task(MEMBERS, sums=[written])
