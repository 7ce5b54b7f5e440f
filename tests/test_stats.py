import numpy as np
import pandas as pd
import pytest
import scipy.special
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

from sentlib import stats
from sentlib.stats import Estimate, Measured


def scores_of(predicted, classes=2):
    return np.eye(classes)[np.atleast_2d(predicted)]


@pytest.mark.parametrize("classes", [2, 3])
def test_metrics_equal_scikit_learns(classes):
    rng = np.random.default_rng(0)
    labels, scores = rng.integers(0, classes, 200), rng.dirichlet(np.ones(classes), (1, 200))
    guess, average = scores[0].argmax(1), "binary" if classes == 2 else "macro"
    expected = {
        "accuracy": metrics.accuracy_score(labels, guess),
        "precision": metrics.precision_score(labels, guess, average=average),
        "recall": metrics.recall_score(labels, guess, average=average),
        "f1": metrics.f1_score(labels, guess, average=average),
        "macro_f1": metrics.f1_score(labels, guess, average="macro"),
        "mcc": metrics.matthews_corrcoef(labels, guess),
        "loss": metrics.log_loss(labels, scores[0]),
    }
    assert {name: stats.measure(labels, scores, name).by_seed[0] for name in expected} == pytest.approx(expected)


def test_one_seed_gives_the_textbook_interval_of_a_proportion():
    found = stats.estimate(stats.measure(np.ones(100, int), scores_of([1] * 80 + [0] * 20)))
    assert (found.value, found.high - found.value) == pytest.approx((0.8, 1.984 * (0.16 / 99) ** 0.5), rel=1e-3)


def test_with_no_variance_over_reviews_a_difference_is_welchs_test():
    a, b = np.array([1.0, 2, 4]), np.array([5.0, 5.5, 9, 7, 6])
    found = stats.difference(Measured(a, np.zeros((3, 9))), Measured(b, np.zeros((5, 9))))
    welch = scipy.stats.ttest_ind(a, b, equal_var=False)
    assert (found.p, found.low, found.high) == pytest.approx((welch.pvalue, *welch.confidence_interval()))


def test_textbook_values():
    a, b = np.array([True] * 9 + [False] * 1 + [True] * 5), np.array([False] * 9 + [True] * 1 + [True] * 5)
    assert stats.mcnemar(a, b) == pytest.approx(2 * 11 / 1024)
    assert stats.spearman([1, 2, 3, 4, 5], [2, 1, 4, 3, 5]).value == pytest.approx(1 - 6 * 4 / 120)
    assert stats.expected_best(2.0, 5) == pytest.approx(2 * 1.163, abs=2e-3)
    assert stats.ratio([2, 8], [1, 4]).value == pytest.approx(2)
    assert stats.equivalent(Estimate(0, -0.4, 0.49), 0.5)
    assert not stats.equivalent(Estimate(0, -0.4, 0.51), 0.5)
    wide = stats.mean(np.random.default_rng(0).normal(size=5000))
    assert wide.detectable / (wide.high - wide.value) == pytest.approx(2.80 / 1.96, rel=2e-3)


def test_prediction_margin_adds_a_fresh_run_and_a_fresh_sample():
    one = stats.measure(np.ones(10_000, int), scores_of([1] * 9000 + [0] * 1000))
    assert stats.prediction_margin(one, 2500) == pytest.approx(1.96 * (0.09 / 10_000 + 0.09 / 2500) ** 0.5, rel=1e-3)
    seeds = Measured(np.array([1.0, 2, 3]), np.zeros((3, 9)))
    assert stats.prediction_margin(seeds, 100) == pytest.approx(4.303 * (1 + 1 / 3) ** 0.5, rel=1e-3)


def test_logistic_regression_of_a_two_by_two_table():
    x, y = np.repeat([0, 0, 1, 1], [30, 10, 15, 25]), np.repeat([0, 1, 0, 1], [30, 10, 15, 25])
    fit = stats.logistic_regression(pd.DataFrame({"x": x, "constant": 1}), y)
    assert list(fit.terms.index) == ["x", "intercept"]
    assert fit.terms.estimate["x"] == pytest.approx(np.log(5))
    assert fit.terms.std_error["x"] == pytest.approx((1 / 30 + 1 / 10 + 1 / 15 + 1 / 25) ** 0.5)
    g_test = scipy.stats.chi2_contingency([[30, 10], [15, 25]], correction=False, lambda_="log-likelihood")
    assert (fit.chi_square, fit.p_value) == pytest.approx((g_test.statistic, g_test.pvalue))


def test_a_separated_sample_has_no_estimate():
    fit = stats.logistic_regression(pd.DataFrame({"x": np.arange(20)}), np.arange(20) >= 10)
    assert fit.terms.isna().all(axis=None)
    assert np.isnan(fit.p_value)


def test_optimism_of_choosing_among_equal_models():
    right = np.random.default_rng(0).random((15, 2000)) < 0.9
    assert stats.selection_optimism(right[:1]).value == 0
    assert 0.5 < stats.selection_optimism(right).value / stats.expected_best((0.09 / 2000) ** 0.5, 15) < 1.1


def test_calibration_error():
    scores = np.tile([0.1, 0.9], (1, 100, 1))
    assert stats.calibration(np.tile([1, 1, 1, 0, 0], 20), scores, bins=2)[2] == pytest.approx(0.3)


REVIEWS = 10_000


def simulate(rng, hardness, labels, accuracy, seeds, seed_sd):
    """Runs that share each review's hardness, have quirks of their model and their own, and vary in skill.

    Two runs disagree on about 7% of reviews, as real ones do. ``seed_sd`` is the whole spread on one test set.
    """
    quirks = 0.2 * rng.standard_normal(REVIEWS) + 0.15 * rng.standard_normal((seeds, REVIEWS))
    own_noise = 0.0012  # what the runs' own quirks add to that spread
    skill = accuracy + rng.normal(0, (seed_sd**2 - own_noise**2) ** 0.5, (seeds, 1))
    right = (hardness + quirks) / (1 + 0.2**2 + 0.15**2) ** 0.5 < scipy.special.ndtri(skill)
    return scores_of(np.where(right, labels, 1 - labels))


def trials(count, seed):
    rng = np.random.default_rng(seed)
    return ((rng, rng.standard_normal(REVIEWS), rng.integers(0, 2, REVIEWS)) for _ in range(count))


@pytest.mark.parametrize(("seeds", "metric"), [(3, "accuracy"), (5, "accuracy"), (3, "f1")])
def test_intervals_cover_the_truth(seeds, metric):
    found = [
        stats.estimate(stats.measure(y, simulate(rng, hard, y, 0.9, seeds, 0.003), metric))
        for rng, hard, y in trials(1000, 1)
    ]
    coverage = np.mean([each.low <= 0.9 <= each.high for each in found])
    print("coverage", seeds, metric, coverage)
    assert 0.93 <= coverage <= 0.98


@pytest.mark.parametrize(("gap", "least", "most"), [(0, 0.01, 0.055), (0.01, 0.75, 1)])
def test_false_alarms_and_power(gap, least, most):
    p = [
        stats.difference(
            *(stats.measure(y, simulate(rng, hard, y, level, 3, 0.003)) for level in (0.895 + gap, 0.895))
        ).p
        for rng, hard, y in trials(1000, 2)
    ]
    print("found", gap, np.mean(np.array(p) < 0.05))
    assert least <= np.mean(np.array(p) < 0.05) <= most


@given(st.lists(st.floats(0, 1) | st.sampled_from([0.01, 1, np.nan]), min_size=1, max_size=12))
def test_holm_equals_statsmodels(p_values):
    np.testing.assert_allclose(stats.holm(p_values), multipletests(p_values, method="holm")[1])
