"""Statistics, as pure functions.

Throughout, ``labels`` has the shape (reviews,) and ``scores`` the shape (seeds, reviews, classes).
"""

from sentlib.stats.intervals import Estimate, Measured, difference, estimate, mean, measure, prediction_margin, ratio
from sentlib.stats.metrics import METRICS, calibration, confusion
from sentlib.stats.regression import logistic_regression, stars
from sentlib.stats.significance import equivalent, expected_best, holm, mcnemar, selection_optimism, spearman

__all__ = [
    "METRICS",
    "Estimate",
    "Measured",
    "calibration",
    "confusion",
    "difference",
    "equivalent",
    "estimate",
    "expected_best",
    "holm",
    "logistic_regression",
    "mcnemar",
    "mean",
    "measure",
    "prediction_margin",
    "ratio",
    "selection_optimism",
    "spearman",
    "stars",
]
