"""Tests, corrections, and what choosing on test data is worth.

statsmodels and ``scipy.stats`` are slow to import, so each function imports what it needs.
"""

import numpy as np
from numpy.typing import ArrayLike

from sentlib.stats.intervals import Estimate, mean
from sentlib.stats.metrics import Array, confusion


def mcnemar(right_a: Array, right_b: Array) -> float:
    """McNemar's exact p-value for two trained models, given which reviews each got right. It ignores seeds."""
    from statsmodels.stats.contingency_tables import mcnemar as test

    return float(test(confusion(right_a, right_b, 2), exact=True).pvalue)


def holm(p_values: ArrayLike) -> Array:
    """Holm's correction.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    # Every chapter calls this, and statsmodels would cost each a long import and a garbage collection for each call.
    given = np.asarray(p_values, dtype=float)
    order = given.argsort()
    corrected = np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1))
    return np.asarray(corrected.clip(max=1)[order.argsort()])


def equivalent(gap: Estimate, margin: float) -> bool:
    """Whether a difference's whole interval lies within ``margin`` of zero."""
    return -margin < gap.low and gap.high < margin


def spearman(x: ArrayLike, y: ArrayLike) -> Estimate:
    """Spearman's correlation, with Bonett and Wright's interval. It is undefined if either side is constant."""
    from scipy.stats import norm, spearmanr

    x, y = np.asarray(x), np.asarray(y)
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return Estimate(np.nan)
    rho, p = spearmanr(x, y)
    if len(x) == 3:
        return Estimate(rho, -1, 1, p)
    # A perfect ranking would have no width at all, so it is treated as half a swap short of perfect.
    edge = 1 - 6 / (len(x) ** 3 - len(x))
    centre = np.arctanh(np.clip(rho, -edge, edge))
    half = norm.ppf(0.975) * np.sqrt((1 + rho**2 / 2) / (len(x) - 3))
    return Estimate(rho, min(rho, np.tanh(centre - half)), max(rho, np.tanh(centre + half)), p)


def selection_optimism(right: Array, resamples: int = 500) -> Estimate:
    """How far the best of several trained models is expected to fall on fresh reviews, by Efron's bootstrap.

    ``right`` is models by reviews. The interval is the bootstrap's own simulation error.
    """
    rng, right = np.random.default_rng(0), right.astype(np.float32)
    reviews, overall = right.shape[1], right.mean(axis=1)
    drawn = np.array(
        [
            right @ np.bincount(rng.integers(0, reviews, reviews), minlength=reviews).astype(np.float32)
            for _ in range(resamples)
        ]
    )
    gains = drawn / reviews - overall
    # Every model shares the luck of the sample, whose mean is zero, so taking it out only removes noise.
    return mean(gains[np.arange(resamples), drawn.argmax(axis=1)] - gains.mean(axis=1))


def expected_best(spread: float, candidates: int) -> float:
    """How far above their common mean the best of some equal candidates lands, given normal noise.

    >>> round(expected_best(1.0, 2), 3)  # one over the root of pi
    0.564
    """
    from scipy.stats import norm

    return spread * float(norm.expect(lambda z: z * candidates * norm.cdf(z) ** (candidates - 1)))
