import numpy as np
import pytest
from scipy.stats import binomtest, pearsonr, pointbiserialr
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from doctriage_trainer.study.confusion import confusion
from doctriage_trainer.study.difficulty import study_difficulty
from doctriage_trainer.study.economics import cost_of, expected_cost
from doctriage_trainer.study.feature_sets import FeatureTable, check_corpus
from doctriage_trainer.study.intervals import correlation, proportion
from doctriage_trainer.study.options import LEVELS, simple_losses

GPT_4O_MINI = np.array([[44, 14, 4], [6, 30, 7], [1, 3, 6]], dtype=float)


def difficulty(levels):
    rng = np.random.default_rng(0)
    rank = np.array([LEVELS.index(level) for level in levels])
    values = (rng.random((len(levels), 4)) < 0.2 + 0.25 * rank[:, None]).astype(float)
    quality = 0.9 - 0.15 * rank + rng.normal(0, 0.02, len(levels))
    table = FeatureTable(list("abcd"), values)
    return study_difficulty(table, quality, levels, simple_losses(), seed=3), values, quality


def test_published_confusion_matrix_gives_the_published_figures():
    got = confusion(GPT_4O_MINI)
    figures = [got.accuracy, got.macro_f1, got.balanced_accuracy, *got.f1.values()]
    assert [round(each.value, 3) for each in figures] == [0.696, 0.630, 0.669, 0.779, 0.667, 0.444]
    assert (round(got.p_critical.value, 3), round(got.p_redundant.value, 3)) == (0.132, 0.290)
    assert all(each.low < each.value < each.high for each in figures)


def test_baseline_always_answers_the_commonest_class():
    baseline = confusion(GPT_4O_MINI).baseline
    true, guess = ["easy"] * 62 + ["medium"] * 43 + ["hard"] * 10, ["easy"] * 115
    assert baseline.level == "easy"
    assert baseline.accuracy == pytest.approx(62 / 115)
    assert baseline.macro_f1 == pytest.approx(metrics.f1_score(true, guess, average="macro"))
    assert baseline.balanced_accuracy == pytest.approx(1 / 3)


@pytest.mark.parametrize(("sizes", "k"), [((62, 43, 10), 5), ((88, 25, 2), 2), ((30, 0, 9), 5)])
def test_classifier_equals_the_plain_pipeline(sizes, k):
    levels = [level for level, size in zip(LEVELS, sizes, strict=True) for _ in range(size)]
    got, values, _ = difficulty(levels)
    regression = LogisticRegression(class_weight="balanced", max_iter=2000)
    plain = make_pipeline(StandardScaler(with_mean=False), OneVsRestClassifier(regression))
    folds = StratifiedKFold(k, shuffle=True, random_state=3)
    predicted = cross_val_predict(plain, values, levels, cv=folds)
    found = got.classifier.confusion
    assert got.classifier.k == k
    assert found.matrix == metrics.confusion_matrix(levels, predicted, labels=LEVELS).tolist()
    assert found.macro_f1.value == pytest.approx(
        metrics.f1_score(levels, predicted, average="macro")
    )
    fitted = plain.fit(values, levels)[-1]
    last = got.classifier.coefficients[fitted.classes_[-1]]
    assert list(last.values()) == pytest.approx(fitted.estimators_[-1].coef_[0])
    assert all(weight < 0 for weight in got.classifier.coefficients["easy"].values())


def test_class_of_one_is_left_out_and_said_so():
    got, _, _ = difficulty(["easy"] * 20 + ["medium"] * 10 + ["hard"])
    assert got.classifier.confusion.matrix[2] == [0, 0, 0]
    assert "Only one document is Hard" in got.notes[0]


def test_single_class_gets_a_statement_and_no_classifier():
    got, _, _ = difficulty(["easy"] * 20)
    assert got.classifier is None
    assert "No document is Medium" in got.notes[0]


def test_effects_are_point_biserial_correlations():
    got, values, quality = difficulty(["easy"] * 30 + ["hard"] * 30)
    for effect, column in zip(got.effects, values.T, strict=True):
        interval = pearsonr(column, quality).confidence_interval()
        assert effect.r.value == pytest.approx(pointbiserialr(column, quality)[0])
        assert (effect.r.low, effect.r.high) == pytest.approx(tuple(interval), abs=1e-5)
        assert effect.easy_with == column[:30].sum() / column.sum()


def test_constant_has_no_correlation_and_nothing_has_no_proportion():
    assert correlation(np.ones(9), np.arange(9.0)) is None
    assert proportion(0, 0) is None


@pytest.mark.parametrize("count", [0, 3, 20])
def test_shares_have_wilson_intervals(count):
    got, wanted = proportion(count, 20), binomtest(count, 20).proportion_ci(method="wilson")
    assert (got.low, got.high) == pytest.approx(tuple(wanted), abs=1e-6)


def test_costs_follow_the_loss_matrix():
    losses = (0, 1, 2), (10, 1, 2), (50, 3, 2)
    by_class = 22 / 62 + (60 + 30 + 14) / 43 + (50 + 9 + 12) / 10
    assert expected_cost(GPT_4O_MINI, losses) == pytest.approx(by_class)
    cost = cost_of(GPT_4O_MINI, losses, extraction=0.25)
    assert (cost.review, cost.errors) == pytest.approx((87 / 115, 110 / 115))
    assert cost.total == pytest.approx(0.25 + 197 / 115)


def test_audits_turn_a_share_of_the_accepted_into_reviews():
    cost = cost_of(GPT_4O_MINI, simple_losses(1, 10), 0, audit=0.1)
    assert (cost.review, cost.errors) == pytest.approx(((64 + 5.1) / 115, 63 / 115))


def test_corpus_check_finds_gaps_imbalance_and_twins():
    rows = [[1, 1, 0, 0.3], [0, 0, 0, 0.5], [1, 1, 0, 0.5], [0, 0, 0, 0.3]]
    table = FeatureTable(["a", "twin", "never", "graded"], np.array(rows))
    check = check_corpus(table, FeatureTable(["a"], np.array([[1], [0], [1], [1]])))
    assert (check.combinations, check.possible_combinations, check.pair_coverage) == (2, 8, 0.5)
    assert [(each.balanced, each.agreement) for each in check.balance] == [
        (True, 0.75),
        (True, None),
        (False, None),
    ]
    assert [pair.features for pair in check.correlated] == [("a", "twin")]
