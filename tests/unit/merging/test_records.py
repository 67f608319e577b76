from random import Random

import pytest

from doctriage_shared.content import Content
from doctriage_shared.merging.opinions import Opinion
from tests.unit.tasks.support import bill_task, line

PAGE = Content("Oak and Elm Trading\nTotal 118.00")
OAK, ELM, ASH, FIR = (
    line(name, n + 1, 10.5 + n) for n, name in enumerate(["Oak", "Elm", "Ash", "Fir"])
)


def merge(*answers, policy="default", skills=None):
    task = bill_task(review={"merge": policy})
    reviews = [Opinion(f"r{n}", task.typed(answer).data) for n, answer in enumerate(answers)]
    merged = task.merge(reviews, PAGE, skills)
    assert merged == task.merge(reviews[::-1], PAGE, skills)
    return merged


def test_majority_settles_each_cell_without_a_conflict():
    merged = merge(
        {"number": "1", "total": 5}, {"number": "1", "total": 6}, {"total": 6, "seller": "X"}
    )
    assert merged == ({"number": "1", "seller": None, "total": 6, "lines": []}, ())


def test_even_split_is_a_conflict_and_proposes_the_value_on_the_page():
    data, [conflict] = merge({"total": 113.5}, {"total": 118})
    assert data["total"] == 118
    assert (conflict.path, conflict.text) == (("total",), "total: 1 reviewer has 113.50, 1 has 118")


def test_spelling_is_no_conflict_and_the_pages_own_wins():
    merged = merge({"seller": "OAK AND ELM TRADING"}, {"seller": "Oak and Elm Trading"})
    assert (merged.data["seller"], merged.conflicts) == ("Oak and Elm Trading", ())
    assert not merge({"seller": "Oak and Elm Tradin"}, {"seller": "Oak and Elm Trading"}).conflicts


def test_rows_are_lined_up_whatever_each_reviewer_missed_or_mistyped():
    tables = [OAK, ASH, FIR], [OAK, ELM, ASH | {"amount": 1}], [ELM, ASH, FIR, line("Sum", 9, 99)]
    merged = merge(*({"lines": rows} for rows in tables))
    assert (merged.data["lines"], merged.conflicts) == ([OAK, ELM, ASH, FIR], ())


def test_row_that_one_of_two_lacks_is_a_conflict_even_if_it_repeats_another():
    data, [conflict] = merge({"lines": [OAK, OAK]}, {"lines": [OAK]})
    assert data["lines"] == [OAK, OAK]
    assert (
        conflict.text
        == 'row 2 of lines: 1 reviewer has the row "Oak | 1 | 10.5", 1 has no such row'
    )


def test_different_rows_that_share_one_cell_are_not_blended():
    other = line("Elm", 1, 99)
    assert sorted(merge({"lines": [OAK]}, {"lines": [other]}).data["lines"], key=str) == [
        other,
        OAK,
    ]


@pytest.mark.parametrize(
    ("policy", "seller", "rows"),
    [
        ("vote", "Oak and Elm Trading", [OAK, ELM]),
        ("thesis", "Oak and Elm Tradings", [OAK, ELM, ASH]),
        ({"unmatched": "drop", "fragment": "shorter"}, "Oak and Elm Tradin", [OAK]),
    ],
)
def test_policy_chooses_among_spellings_and_unmatched_rows(policy, seller, rows):
    data, _ = merge(
        {"seller": "Oak and Elm Tradin", "lines": [OAK]},
        {"seller": "Oak and Elm Trading", "lines": [OAK, ELM]},
        {"seller": "Oak and Elm Tradings", "lines": [OAK, ELM, ASH]},
        policy=policy,
    )
    assert (data["seller"], data["lines"]) == (seller, rows)


def test_only_a_reviewers_last_review_counts():
    task = bill_task()
    old, new = (task.typed({"total": total}).data for total in (1, 2))
    assert task.merge([Opinion("a", old), Opinion("b", new), Opinion("a", new)], PAGE) == (new, ())


def test_careful_reviewer_is_learned_and_wins_a_tie_that_stays_a_conflict():
    task, random = bill_task(), Random(0)

    def review(name, errs):
        total = random.randrange(2, 999) if random.random() < errs else 1
        return Opinion(name, task.typed({"total": total}).data)

    history = [
        (PAGE, [review("r0", 0.4), review("r1", 0.02), review("r2", 0.2)]) for _ in range(99)
    ]
    merged = merge({"total": 5}, {"total": 6}, skills=task.learn_reviewers(history))
    assert (merged.data["total"], len(merged.conflicts)) == (6, 1)
    assert task.learn_reviewers([(PAGE, [review("r0", 0)])]) is None
