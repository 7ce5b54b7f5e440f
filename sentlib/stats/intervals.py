"""95% intervals that cover both the seeds and the sampling of test reviews.

The two variances are added, and Student's t takes Welch-Satterthwaite degrees of freedom.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from sentlib.errors import InputError
from sentlib.stats.metrics import METRICS, Array, confusion

POWER = 0.8
Variance = tuple[float, int]  # with its degrees of freedom


@dataclass(frozen=True)
class Estimate:
    """A value and its interval.

    ``p`` tests the value against zero. ``detectable`` is the smallest true value that the test would find four
    times in five.
    """

    value: float
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    detectable: float = np.nan

    def times(self, factor: float) -> Self:
        """The same estimate in another unit."""
        return replace(self, **{name: getattr(self, name) * factor for name in ("value", "low", "high", "detectable")})

    def within(self, lowest: float, highest: float) -> Self:
        """The same estimate, with its interval cut to the values that are possible."""
        return replace(self, low=float(np.maximum(self.low, lowest)), high=float(np.minimum(self.high, highest)))

    def __format__(self, spec: str) -> str:
        """
        >>> f"{Estimate(0.5, -0.25, 1.25):+.2f}"
        '+0.50 (−0.25 to +1.25)'
        >>> f"{Estimate(np.nan):.2f}"
        'undefined'
        """
        if np.isnan(self.value):
            return "undefined"
        interval = f" ({self.low:{spec}} to {self.high:{spec}})" if np.isfinite(self.low) else ""
        return f"{self.value:{spec}}{interval}".replace("-", "−")


@dataclass(frozen=True)
class Measured:
    """A metric for each seed, and each review's first-order effect on it, seeds by reviews."""

    by_seed: Array
    influence: Array

    def __sub__(self, other: Self) -> Self:
        """The difference between two measures of the same runs, paired on seeds as well as on reviews."""
        return type(self)(self.by_seed - other.by_seed, self.influence - other.influence)

    def among(self, kept: Array) -> Self:
        """Place a measure of the ``kept`` reviews among all the reviews, on which the others have no effect."""
        influence = np.zeros((len(self.by_seed), len(kept)))
        influence[:, kept] = self.influence / kept.mean()
        return type(self)(self.by_seed, influence)


def measure(labels: Array, scores: Array, metric: str = "accuracy") -> Measured:
    """Apply ``loss`` or a metric in ``METRICS``, keeping what the delta method needs."""
    if metric == "loss":
        losses = -np.log(scores[:, np.arange(len(labels)), labels].clip(1e-7))
        return Measured(losses.mean(axis=1), losses - losses.mean(axis=1, keepdims=True))
    if metric not in METRICS:
        raise InputError(f"Unknown metric {metric!r}. Choose from loss, {', '.join(METRICS)}.")
    classes, function, step = scores.shape[-1], METRICS[metric], 1e-7
    one_more = np.eye(classes**2).reshape((classes,) * 4)
    values, effects = [], []
    for predicted in scores.argmax(axis=-1):
        shares = confusion(labels, predicted, classes) / len(labels)
        values.append(function(shares))
        slopes = (function(shares + step * (one_more - shares)) - values[-1]) / step
        effects.append(slopes[labels, predicted])
    return Measured(np.array(values), np.array(effects))


def estimate(measured: Measured) -> Estimate:
    """The mean over seeds. With one seed, the interval covers the reviews alone."""
    return _interval(measured.by_seed.mean(), _of_mean(measured.by_seed), _of_mean(measured.influence.mean(axis=0)))


def difference(a: Measured, b: Measured) -> Estimate:
    """``a`` minus ``b``, paired on reviews. The two sides' seeds count as independent."""
    reviews = _of_mean(a.influence.mean(axis=0) - b.influence.mean(axis=0))
    return _interval(a.by_seed.mean() - b.by_seed.mean(), _of_mean(a.by_seed), _of_mean(b.by_seed), reviews)


def prediction_margin(measured: Measured, test_size: int) -> float:
    """The 95% prediction half-width for one more run on a fresh test sample of ``test_size`` reviews."""
    seeds, freedom = _of_mean(measured.by_seed)
    ours, reviews = _of_mean(measured.influence.mean(axis=0))
    fresh = measured.influence.var(axis=1, ddof=1).mean() / test_size
    return _interval(0, (seeds * (len(measured.by_seed) + 1), freedom), (ours + fresh, reviews)).high


def mean(values: ArrayLike) -> Estimate:
    """The mean of one number for each seed."""
    values = np.asarray(values, dtype=float)
    return _interval(values.mean(), _of_mean(values))


def ratio(a: ArrayLike, b: ArrayLike) -> Estimate:
    """The ratio of two geometric means, such as of training times. ``p`` tests it against one."""
    a, b = np.log(a), np.log(b)
    logged = _interval(a.mean() - b.mean(), _of_mean(a), _of_mean(b))
    return Estimate(np.exp(logged.value), np.exp(logged.low), np.exp(logged.high), logged.p)


def _of_mean(values: Array) -> Variance:
    count = len(values)
    return (float(values.var(ddof=1)) / count if count > 1 else 0.0), count - 1


def _interval(value: float, *variances: Variance) -> Estimate:
    value, total = float(value), sum(variance for variance, _ in variances)
    if not any(freedom for _, freedom in variances):
        return Estimate(value)
    if total < 1e-20:
        return Estimate(value, value, value, float(abs(value) < 1e-12), 0.0)
    freedom = total**2 / sum(variance**2 / count for variance, count in variances if count)
    error, critical = total**0.5, float(stdtrit(freedom, 0.975))
    p = float(2 * stdtr(freedom, -abs(value) / error))
    detectable = (critical + float(stdtrit(freedom, POWER))) * error
    return Estimate(value, value - critical * error, value + critical * error, p, detectable)
