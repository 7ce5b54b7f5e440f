"""Search for a two-class confusion matrix whose scores lie in given ranges.

Every score rises with the right answers and falls with the wrong ones, so its range over a box of matrices is set
by two corners. Boxes that cannot fit are dropped and the others halved, for many problems at once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sentlib.audit.printed import Printed
from sentlib.stats.metrics import METRICS, Array

MOST_BOXES = 20_000
SCORES = ("accuracy", "precision", "recall", "f1", "specificity", "mcc")
READINGS = ("the positive class", "macro averages", "weighted averages", "macro averages with F1 taken from them")
FOUND, NONE, UNDECIDED = "found", "none", "undecided"


@dataclass(frozen=True)
class Row:
    """Printed scores on ``size`` test items, of which ``positives`` are positive if that is known."""

    scores: Mapping[str, Printed]
    size: int
    positives: int | None = None


def search(rows: Sequence[Row], reading: str = READINGS[0]) -> list[tuple[str, Array]]:
    """For each row, ``found`` with a matrix, ``none``, or ``undecided`` if the search grew too wide."""
    names = [name for name in SCORES if any(name in row.scores for row in rows)]
    low = np.array([[row.scores[n].low - 1e-9 if n in row.scores else -np.inf for n in names] for row in rows])
    high = np.array([[row.scores[n].high + 1e-9 if n in row.scores else np.inf for n in names] for row in rows])
    sizes, owner = np.array([row.size for row in rows]), np.arange(len(rows))
    # A box holds the least and the most positives, false negatives and false positives.
    boxes = np.array(
        [[[row.positives or 1, 0, 0], [row.positives or row.size - 1, row.size, row.size]] for row in rows]
    )
    states, matrices = np.full(len(rows), NONE, dtype=object), np.zeros((len(rows), 2, 2), dtype=int)

    def fits(least: Array, most: Array, owner: Array) -> Array:
        best, worst = _corner(sizes[owner], most, least), _corner(sizes[owner], least, most)
        possible = (best >= 0).all(axis=(1, 2))
        shares = least[:, 0] / sizes[owner], most[:, 0] / sizes[owner]
        # The tiny additions make a ratio of nothing to nothing span every value that a library might give it.
        best, worst = best.clip(0) + 1e-12 * np.eye(2), worst.clip(0) + 1e-12 * (1 - np.eye(2))
        for column, name in enumerate(names):
            possible &= _score(name, reading, best, shares, np.maximum) >= low[owner, column]
            possible &= _score(name, reading, worst, shares, np.minimum) <= high[owner, column]
        return np.asarray(possible)

    while len(boxes):
        keep = fits(boxes[:, 0], boxes[:, 1], owner)
        boxes, owner = boxes[keep], owner[keep]
        centres = boxes.sum(axis=1) // 2
        hit = fits(centres, centres, owner)
        states[np.bincount(owner, minlength=len(rows)) > MOST_BOXES] = UNDECIDED
        states[owner[hit]], matrices[owner[hit]] = FOUND, _corner(sizes[owner[hit]], centres[hit], centres[hit])
        still = (states == NONE)[owner]
        boxes, owner, centres = boxes[still], owner[still], centres[still]
        # Scores move less with the balance than with the errors, so the balance is cut more coarsely.
        side, each = ((boxes[:, 1] - boxes[:, 0]) * [1, 4, 4]).argmax(axis=1), np.arange(len(boxes))
        lower, upper = boxes.copy(), boxes.copy()
        lower[each, 1, side], upper[each, 0, side] = centres[each, side], centres[each, side] + 1
        boxes, owner = np.concatenate([lower, upper]), np.tile(owner, 2)
    return list(zip(states, matrices, strict=True))


def _corner(size: Array, many: Array, few: Array) -> Array:
    """True positives take their count of positives from ``many``. Everything else comes from ``few``."""
    positives, missed, alarms = few.T
    return np.stack([size - positives - alarms, alarms, missed, many[:, 0] - missed], axis=1).reshape(-1, 2, 2)


def _score(name: str, reading: str, counts: Array, shares: tuple[Array, Array], pick: Callable[..., Array]) -> Array:
    if name in ("accuracy", "mcc"):
        return METRICS[name](counts)
    if name == "f1" and reading == READINGS[3]:
        precision, recall = METRICS["macro_precision"](counts), METRICS["macro_recall"](counts)
        return np.asarray(2 * precision * recall / (precision + recall).clip(1e-30))
    sides = (counts[:, ::-1, ::-1], counts) if name == "specificity" else (counts, counts[:, ::-1, ::-1])
    metric = METRICS["recall" if name == "specificity" else name]
    if reading == READINGS[0]:
        return metric(sides[0])
    positive, negative = map(metric, sides)
    weights = shares if reading == READINGS[2] else (0.5, 0.5)
    return pick(*(weight * positive + (1 - weight) * negative for weight in weights))
