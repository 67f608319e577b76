from collections import Counter

import pytest
from pytest import approx

from doctriage_shared.agreement.alpha import Coincidences
from doctriage_shared.agreement.report import Reviewed, measure_agreement
from doctriage_shared.content import Content
from doctriage_shared.merging.opinions import Opinion
from tests.unit.tasks.support import bill_task, line, span_task, spans

TEXT = Content("aa bb cc dd")


def figures(task, *documents):
    """Each document is its reviewers' answers, and then an extractor's or None."""
    reviewed = []
    for *answers, answer in documents:
        opinions = [Opinion(f"r{n}", task.typed(data).data) for n, data in enumerate(answers)]
        reviewed.append(Reviewed(TEXT, opinions, task.merge(opinions, TEXT), answer))
    return measure_agreement(task, reviewed)


def test_worked_example_of_the_matching_loss():
    t1, t2 = (60, 62), (70, 72)
    x = spans((0, 10, "A", t1), (20, 30, "B", t2))
    y = spans((0, 8, "A", t1), (25, 40, "C", t2), (50, 55, "A", t1))
    for a, b in ((x, y), (y, x)):
        matching = span_task(targets=True).match(a, b)
        assert (matching.loss, matching.agreement) == approx((-0.35, 0.45))
        assert (matching.jaccard, matching.class_accuracy) == approx((1.05 / 3, 0.5))


def test_disjoint_triples_are_never_a_pair():
    matching = span_task(targets=True).match(spans((0, 5, "A")), spans((5, 9, "A")))
    assert (matching.loss, matching.agreement, matching.class_accuracy) == (2, 0, None)


@pytest.mark.parametrize(
    ("classes", "targets", "loss"), [("A", False, -1), ("AB", False, -1.1), ("AB", True, -1.2)]
)
def test_constants_are_zero_for_what_a_task_lacks(classes, targets, loss):
    matching = span_task(classes, targets).match(spans((0, 5, "A")), spans((0, 5, "A")))
    assert (matching.loss, matching.agreement) == approx((loss, 1))


def test_header_cells_and_rows_are_the_items_of_a_record():
    task = bill_task()
    x = {"number": "1", "total": 5, "lines": [line("Oak", 1, 2), line("Elm", 3, 4)]}
    y = {"number": "1", "total": 6, "lines": [line("Oak", 1, 9)]}
    matching = task.match(task.typed(x).data, task.typed(y).data)
    assert (matching.loss, matching.agreement) == approx((3 - 5 / 3, 2 * 5 / 3 / 7))


def test_alpha_follows_its_definition_with_unequal_numbers_of_reviewers():
    # Of 7 values, 4 are a and 3 are b: chance gives 2 * 4 * 3 / 6 = 4, and 2 are observed.
    coincidences = Coincidences()
    coincidences.add(Counter(("f", tuple(unit)) for unit in ["aa", "bb", "aab", "b"]))
    assert coincidences.alpha() == approx(0.5)


def test_alpha_of_spans_is_nominal_over_tokens():
    # The tokens are A A, A B, - -, - -: chance gives (64 - 9 - 1 - 16) / 7, and 2 are observed.
    found = figures(span_task(), [spans((0, 5, "A")), spans((0, 2, "A"), (3, 5, "B")), None])
    assert found.alpha == approx(1 - 2 * 7 / 38)
    assert {name: field.f1 for name, field in found.by_field.items()} == {"A": 2 / 3, "B": 0}
    assert (found.MAA, found.against_single) == (None, None)


def test_relative_accuracy_leaves_out_texts_where_the_reviewers_share_nothing():
    half, whole, apart = spans((0, 2, "A")), spans((0, 4, "A")), spans((9, 11, "A"))
    found = figures(span_task("A"), [whole, whole, half, whole], [whole, apart, spans()])
    assert (found.MHA, found.MAA, found.RA, found.RJac) == approx((2 / 3, 1, 1.5, 1.5))
    assert found.RelF1 == approx(1 / ((1 + 2 / 3 + 2 / 3) / 3))
    assert approx((2.5 / 3) / (2 / 3)) == found.against_single.RA
    assert (found.between_reviewers.agreement, found.conflicts) == approx((1 / 3, 1))


def test_figures_of_records_point_to_the_reviewer_and_the_field_that_differ():
    documents = [
        [{"seller": s, "total": n} for s, n in [("Oak Ltd", n), ("OAK LTD.", n), ("Oak Ltd", 9)]]
        for n in range(3)
    ]
    found = figures(bill_task(), *([*answers, None] for answers in documents))
    assert [each.with_merged.f1 for each in found.by_reviewer.values()] == [1, 1, 0.5]
    assert (found.by_field["seller"].f1, found.by_field["total"].f1) == approx((1, 1 / 3))
    assert found.by_field["seller"].alpha is None
