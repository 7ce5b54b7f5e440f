"""A convolution with same padding and max pooling, as a sum of each tap's product with the input rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sentlib.models.kernels import cells, products
from sentlib.models.kernels.cells import ZERO, kernel, rowwise
from sentlib.models.kernels.products import factor, multiply, own, times, transposed_times
from sentlib.models.kernels.threads import side_by_side


def run(
    table: Any, index: Any, lengths: Any, weights: list[Any], pool: int, training: bool, table_gradient: bool
) -> tuple[Any, Callable[[Any], list[Any]]]:
    """Return the output before its activation, and a function from its gradient to those of the table and weights.

    A ``pool`` of 0 pools over the whole review.
    """
    taps, bias = weights
    width, channels, filters = taps.shape
    gemm, table, wide = products.routine(), own(table), own(taps.transpose(1, 0, 2).reshape(channels, width * filters))
    halves = [slice(0, len(table) // 2), slice(len(table) // 2, None)]
    reviews = [slice(0, len(index) // 2), slice(len(index) // 2, None)]
    x, right = np.empty((len(table), width * filters), np.float32), factor(gemm, wide)
    side_by_side(lambda rows: multiply(gemm, table[rows], right, x[rows]), halves)
    window = pool or index.shape[1]
    out = np.zeros((len(index), -(-index.shape[1] // window), filters), np.float32)
    winner = np.zeros(out.shape, np.int32)
    x, bias = x.reshape(len(table), width, filters), bias.copy()
    side_by_side(lambda some: _forward(index[some], lengths[some], x, bias, window, out[some], winner[some]), reviews)

    def backward(dout: Any) -> list[Any]:
        dout, dx = own(dout.reshape(winner.shape)), np.zeros(x.shape, np.float32)
        dbias = _backward(index, lengths, window, winner, dout, dx)
        flat = dx.reshape(len(table), -1)
        both = [
            lambda: times(gemm, flat, wide.T) if table_gradient else ZERO,
            lambda: transposed_times(gemm, table, flat),
        ]
        dtable, dwide = side_by_side(lambda product: product(), both)
        return [dtable, dwide.reshape(channels, width, filters).transpose(1, 0, 2), dbias]

    return out if pool else out[:, 0], backward


@kernel
def _forward(index: Any, lengths: Any, x: Any, bias: Any, window: int, out: Any, winner: Any) -> None:
    total = np.empty_like(bias)
    for b in range(len(index)):
        _convolve(index[b, : lengths[b]], x, bias, window, out[b], winner[b], total)


@rowwise
def _convolve(words: Any, x: Any, bias: Any, window: int, out: Any, winner: Any, total: Any) -> None:
    left = (x.shape[1] - 1) // 2
    for t in range(len(words)):
        cells.put(total, bias)
        for tap in range(max(0, left - t), min(x.shape[1], len(words) + left - t)):
            cells.add(total, x[words[t + tap - left], tap])
        if t % window:
            cells.note_peak(out[t // window], winner[t // window], total, np.int32(t % window))
        else:
            cells.put(out[t // window], total)


@kernel
def _backward(index: Any, lengths: Any, window: int, winner: Any, dout: Any, dx: Any) -> Any:
    share, dbias = np.empty(dx.shape[2], np.float32), np.zeros(dx.shape[2], np.float32)
    for b in range(len(index)):
        _spread(index[b, : lengths[b]], dx, dbias, window, dout[b], winner[b], share)
    return dbias


@rowwise
def _spread(words: Any, dx: Any, dbias: Any, window: int, dout: Any, winner: Any, share: Any) -> None:
    left = (dx.shape[1] - 1) // 2
    for t in range(len(words)):
        share[:] = 0
        cells.add_at_peak(share, dout[t // window], winner[t // window], np.int32(t % window))
        cells.add(dbias, share)
        for tap in range(max(0, left - t), min(dx.shape[1], len(words) + left - t)):
            cells.add(dx[words[t + tap - left], tap], share)
