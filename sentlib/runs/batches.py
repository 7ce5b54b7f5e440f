"""Group reviews into batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentlib.runs.splits import Rows

POOL = 25
PREDICTION_BATCH = 512


@dataclass(frozen=True)
class Batcher:
    """Batches of like length, or of one fixed length.

    Attributes
    ----------
    multiple
        Round a batch's length up to a multiple of this, for backends that compile or plan once for each shape.
    """

    size: int
    by_length: bool
    multiple: int = 1

    def shuffled(self, x: NDArray[Any], rows: Rows, rng: np.random.Generator) -> list[Rows]:
        """One epoch. By length, each pool of 25 random batches is sorted, and then all batches are shuffled."""
        rows = rng.permutation(rows)
        if not self.by_length:
            return _chunks(rows, self.size)
        batches = [batch for pool in _chunks(rows, POOL * self.size) for batch in _chunks(_sorted(x, pool), self.size)]
        return [batches[place] for place in rng.permutation(len(batches))]

    def cut(self, x: NDArray[Any]) -> NDArray[Any]:
        """Drop the padding that no review in the batch needs."""
        if not self.by_length:
            return x
        longest = np.count_nonzero(x.any(axis=0))
        return np.ascontiguousarray(x[:, : -(-longest // self.multiple) * self.multiple])

    def pairs(
        self, x: NDArray[Any], y: NDArray[Any], batches: list[Rows]
    ) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """Each batch's inputs and labels."""
        return ((self.cut(x[rows]), y[rows]) for rows in batches)

    def apply(self, function: Callable[[NDArray[Any]], NDArray[Any]], x: NDArray[Any]) -> NDArray[Any]:
        """Apply a function batch by batch, and return its results in the order of ``x``."""
        rows = np.arange(len(x))
        rows = _sorted(x, rows) if self.by_length else rows
        size = PREDICTION_BATCH if self.by_length else self.size
        return np.concatenate([function(self.cut(x[batch])) for batch in _chunks(rows, size)])[np.argsort(rows)]


def _chunks(rows: Rows, size: int) -> list[Rows]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _sorted(x: NDArray[Any], rows: Rows) -> Rows:
    return rows[np.argsort(np.count_nonzero(x[rows], axis=1), kind="stable")]
