"""Scores of confusion matrices, whose last two axes are the true class and the predicted class."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def confusion(labels: Array, predicted: Array, classes: int) -> Array:
    """Count reviews by true and predicted class.

    >>> confusion(np.array([0, 0, 1]), np.array([0, 1, 1]), 2).tolist()
    [[1, 1], [0, 1]]
    """
    return np.bincount(labels.astype(int) * classes + predicted, minlength=classes**2).reshape(classes, classes)


def _share(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)


def _right(counts: Array) -> Array:
    return np.diagonal(counts, axis1=-2, axis2=-1)


def _accuracy(counts: Array) -> Array:
    return _share(_right(counts).sum(-1), counts.sum((-2, -1)))


def _mcc(counts: Array) -> Array:
    true, said, total = counts.sum(-1).astype(float), counts.sum(-2).astype(float), counts.sum((-2, -1))
    spread = (total**2 - (true**2).sum(-1)) * (total**2 - (said**2).sum(-1))
    return _share(_right(counts).sum(-1) * total - (true * said).sum(-1), np.sqrt(spread.clip(0)))


_BY_CLASS: dict[str, Callable[[Array], Array]] = {
    "precision": lambda counts: _share(_right(counts), counts.sum(-2)),
    "recall": lambda counts: _share(_right(counts), counts.sum(-1)),
    "f1": lambda counts: _share(2 * _right(counts), counts.sum(-1) + counts.sum(-2)),
}


def _averaged(name: str, macro: bool) -> Callable[[Array], Array]:
    def metric(counts: Array) -> Array:
        by_class = _BY_CLASS[name](counts)
        return np.asarray(by_class.mean(-1) if macro or counts.shape[-1] > 2 else by_class[..., 1])

    return metric


# Without "macro_", a score is the positive class's if there are two classes, and the macro average otherwise.
METRICS: dict[str, Callable[[Array], Array]] = {
    "accuracy": _accuracy,
    "mcc": _mcc,
    **{name: _averaged(name, macro=False) for name in _BY_CLASS},
    **{f"macro_{name}": _averaged(name, macro=True) for name in _BY_CLASS},
}


def calibration(labels: Array, scores: Array, bins: int = 10) -> tuple[Array, Array, float]:
    """Mean confidence and accuracy in bins of equal size, over all seeds, and the expected calibration error."""
    confidence, right = scores.max(-1).ravel(), (scores.argmax(-1) == labels).ravel()
    groups = np.array_split(np.argsort(confidence, kind="stable"), bins)
    said, found = (np.array([values[group].mean() for group in groups]) for values in (confidence, right))
    return said, found, float(np.average(abs(said - found), weights=[len(group) for group in groups]))
