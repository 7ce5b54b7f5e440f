"""The verdict rules. Scores and gaps are in percentage points."""

from sentlib.stats import Estimate, equivalent

REPRODUCED, NOT_REPRODUCED, EXCEEDED = "reproduced", "not reproduced", "exceeded"
REVERSED, NO_DIFFERENCE, INCONCLUSIVE = "reversed", "no difference", "inconclusive"
NOT_RUN, NOT_JUDGED = "not run", "not judged"

LEAST_SEEDS = 3
LEAST_TOLERANCE, WIDEST_TOLERANCE = 1.0, 2.0
EQUIVALENCE_MARGIN = 0.5
ALPHA = 0.05


def tolerance(prediction_margin: float) -> float:
    """How far our mean may lie from a reported level."""
    return max(LEAST_TOLERANCE, prediction_margin)


def level(ours: float, reported: float, allowed: float) -> str:
    """Judge "reaches X".

    >>> level(89.6, 89.96, 1.0), level(88.0, 89.96, 1.0), level(56.0, 58.0, 4.0)
    ('reproduced', 'not reproduced', 'inconclusive')
    """
    if abs(ours - reported) <= allowed:
        return INCONCLUSIVE if allowed > WIDEST_TOLERANCE else REPRODUCED
    return EXCEEDED if ours > reported else NOT_REPRODUCED


def comparison(gap: Estimate, corrected_p: float) -> str:
    """Judge "A beats B", given A minus B."""
    if corrected_p < ALPHA:
        return REPRODUCED if gap.value > 0 else REVERSED
    return NO_DIFFERENCE if equivalent(gap, EQUIVALENCE_MARGIN) else INCONCLUSIVE


def statistic(share_agreeing: float) -> str:
    """Judge a test's outcome by how often it repeats on fresh samples."""
    return REPRODUCED if share_agreeing > 0.5 else NOT_REPRODUCED


def side(found: Estimate, neutral: float, above: bool) -> str:
    """Judge a cost or a trend, which is claimed to lie above or below ``neutral``."""
    if found.low > neutral or found.high < neutral:
        return REPRODUCED if (found.value > neutral) == above else REVERSED
    return INCONCLUSIVE
