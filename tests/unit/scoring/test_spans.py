from random import Random

import numpy as np
import pytest

from doctriage_shared.scoring.matching import best_listed_pairs, best_pairs
from tests.unit.tasks.support import span_task, spans

TASK = span_task(targets=True)


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ((9, 15, "A", (24, 30)), 1),
        ((10, 15, "A", (20, 25)), 0),
        ((0, 10, "B", (20, 25)), 0),
        ((0, 10, "A", (25, 30)), 0),
        ((0, 10, "A"), 0),
    ],
)
def test_triple_is_right_when_fragments_and_targets_overlap_in_the_same_class(answer, value):
    assert TASK.score(spans(answer), spans((0, 10, "A", (20, 25)))).value == value


def test_nothing_marked_on_either_side_is_easy():
    assert TASK.score(spans(), spans()).level == "easy"
    assert TASK.score(spans(), spans((0, 1, "A"))).level == "hard"


def test_one_long_span_answers_only_one_of_the_gold_spans_under_it():
    score = TASK.score(spans((0, 9, "A")), spans((0, 2, "A"), (5, 7, "A")))
    assert sorted(verdict.outcome for verdict in score.verdicts) == ["missing", "right"]


def test_one_missed_span_spoils_easy_only_if_its_class_is_critical():
    marks = [(n, n + 1, "A") for n in range(9)]
    answer, gold = spans(*marks), spans(*marks, (20, 21, "B"))
    assert TASK.score(answer, gold).level == "easy"
    assert span_task(fields={"B": {"critical": True}}).score(answer, gold).level == "medium"


def test_each_span_is_a_cell_with_a_verdict():
    answer = spans((0, 2, "A"), (4, 6, "B"))
    verdicts = TASK.score(answer, spans((4, 5, "B"))).verdicts
    cells = [(cell.path, cell.field.name) for cell in TASK.cells(answer)]
    assert cells == [(verdict.path, verdict.field) for verdict in verdicts]


def test_chain_of_thousands_of_overlaps_is_paired_in_full():
    answer, gold = (
        spans(*((4 * n + at, 4 * n + at + 3, "A") for n in range(5000))) for at in (2, 0)
    )
    assert TASK.score(answer, gold).value == 1


def test_listed_pairs_gain_as_much_as_the_full_search():
    random = Random(0)
    for _ in range(200):
        gains = np.zeros((6, 6))
        for _ in range(random.randrange(25)):
            gains[random.randrange(6), random.randrange(6)] = random.randrange(1, 30) / 10
        pairs = best_listed_pairs(dict(np.ndenumerate(gains)))
        assert len({a for a, _ in pairs}) == len({b for _, b in pairs}) == len(pairs)
        assert sum(gains[p] for p in pairs) == pytest.approx(
            sum(gains[p] for p in best_pairs(gains))
        )
