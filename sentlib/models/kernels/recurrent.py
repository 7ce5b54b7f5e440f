"""A recurrent layer over packed reviews.

Reviews are taken longest first, so those still running at a step are the first ``active[step]``. What the
backward pass needs is stored step after step with no gaps.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sentlib.models.kernels import cells
from sentlib.models.kernels.cells import GRU, LSTM, ZERO, flush, kernel, rowwise
from sentlib.models.kernels.threads import side_by_side

SEQUENCE, MAX, LAST = 0, 1, 2
OUTPUTS = {"sequence": SEQUENCE, "max": MAX, "last": LAST}


def run(
    table: Any,
    index: Any,
    lengths: Any,
    weights: list[Any],
    cell: str,
    output: str,
    training: bool,
    table_gradient: bool,
) -> tuple[Any, Callable[[Any], list[Any]]]:
    """Return the output, and a function from its gradient to those of the table and the weights.

    ``weights`` is a kernel, a recurrent kernel and a bias for each direction. The function works once.
    """
    ways, units, kind, mode = len(weights) // 3, len(weights[1]), cells.CELLS[cell], OUTPUTS[output]
    order = np.argsort(-lengths, kind="stable")
    active = np.count_nonzero(lengths > np.arange(lengths.max(initial=0))[:, None], axis=1)
    out = np.zeros((len(index), index.shape[1] if mode == SEQUENCE else 1, ways, units), np.float32)

    def forward(way: int) -> Any:
        inner, outer, bias = weights[3 * way : 3 * way + 3]
        biases = bias.reshape(-1, outer.shape[1]).copy()
        x = table @ inner
        x += biases[0]
        return _forward(kind, mode, way, training, index, lengths, order, active, x, outer.copy(), biases[-1], out)

    saved = side_by_side(forward, range(ways))

    def backward(dout: Any) -> list[Any]:
        dout = np.require(dout.reshape(out.shape), requirements="CW")

        def one(way: int) -> list[Any]:
            inner, outer, bias = weights[3 * way : 3 * way + 3]
            gates, before = saved[way][0], saved[way][2]
            dx = np.zeros((len(table), gates.shape[1]), np.float32)
            _backward(kind, mode, way, index, lengths, order, active, *saved[way], outer.T.copy(), dout, dx)
            dbias = _column_sums(dx) if bias.ndim == 1 else np.stack([_column_sums(dx), _column_sums(gates)])
            return [dx @ inner.T if table_gradient else ZERO, table.T @ dx, before.T @ gates, dbias]

        parts = side_by_side(one, range(ways))
        return [sum((part[0] for part in parts[1:]), parts[0][0]), *(d for part in parts for d in part[1:])]

    return out.reshape((*index.shape, -1) if mode == SEQUENCE else (len(index), -1)), backward


def _column_sums(matrix: Any) -> Any:
    return np.ones(len(matrix), np.float32) @ matrix


@kernel
def _forward(
    kind: int, mode: int, way: int, training: bool, index: Any, lengths: Any, order: Any, active: Any,
    x: Any, outer: Any, bias: Any, out: Any,
) -> Any:  # fmt: skip
    reviews, units = len(order), len(outer)
    rows = active.sum() if training else reviews
    gates = np.empty((rows, x.shape[1]), np.float32)
    memory, before = np.empty((rows, units), np.float32), np.empty((rows, units), np.float32)
    h, c = np.zeros((reviews, units), np.float32), np.zeros((reviews, units), np.float32)
    peak, when = np.full((reviews, units), -2, np.float32), np.zeros((reviews, units), np.int32)
    start = 0
    for step, n in enumerate(active):
        np.dot(h[:n], outer, gates[start : start + n])
        _step(kind, mode, way, step, index, lengths, order[:n], x, bias, out, h, c, peak, when,
              gates[start:], memory[start:], before[start:])  # fmt: skip
        if training:
            start += n
    if mode != SEQUENCE and len(active):
        for i in range(active[0]):
            cells.put(out[order[i], 0, way], peak[i] if mode == MAX else h[i])
    return gates, memory, before, when


@rowwise
def _step(
    kind: int, mode: int, way: int, step: int, index: Any, lengths: Any, order: Any, x: Any, bias: Any, out: Any,
    h: Any, c: Any, peak: Any, when: Any, gates: Any, memory: Any, before: Any,
) -> None:  # fmt: skip
    for i in range(len(order)):
        b = order[i]
        t = lengths[b] - 1 - step if way else step
        cells.put(before[i], h[i])
        if kind == GRU:
            cells.gru(gates[i], memory[i], x[index[b, t]], h[i], bias)
        elif kind == LSTM:
            cells.lstm(gates[i], memory[i], x[index[b, t]], h[i], c[i])
        else:
            cells.simple(gates[i], x[index[b, t]], h[i])
        if mode == SEQUENCE:
            cells.put(out[b, t, way], h[i])
        elif mode == MAX:
            cells.note_peak(peak[i], when[i], h[i], np.int32(step))


@kernel
def _backward(
    kind: int, mode: int, way: int, index: Any, lengths: Any, order: Any, active: Any,
    gates: Any, memory: Any, before: Any, when: Any, outer_t: Any, dout: Any, dx: Any,
) -> None:  # fmt: skip
    shape = (len(order), outer_t.shape[1])
    dh, carry, dc = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    scratch, start = np.empty(shape[1], np.float32), len(gates)
    for step in range(len(active) - 1, -1, -1):
        n = active[step]
        start -= n
        _step_back(kind, mode, way, step, index, lengths, order[:n], dx, dout, dh, dc, carry, when, scratch,
                   gates[start:], memory[start:], before[start:])  # fmt: skip
        np.dot(gates[start : start + n], outer_t, dh[:n])


@rowwise
def _step_back(
    kind: int, mode: int, way: int, step: int, index: Any, lengths: Any, order: Any, dx: Any, dout: Any,
    dh: Any, dc: Any, carry: Any, when: Any, scratch: Any, gates: Any, memory: Any, before: Any,
) -> None:  # fmt: skip
    for i in range(len(order)):
        b = order[i]
        t = lengths[b] - 1 - step if way else step
        total, bypass = dh[i], carry[i]
        if mode == SEQUENCE:
            cells.add(total, dout[b, t, way])
        elif mode == MAX:
            cells.add_at_peak(total, dout[b, 0, way], when[i], np.int32(step))
        elif step == lengths[b] - 1:
            cells.add(total, dout[b, 0, way])
        for j in range(len(total)):
            total[j] = flush(total[j] + bypass[j])
        if kind == GRU:
            cells.gru_back(gates[i], memory[i], before[i], dx[index[b, t]], total, bypass)
        elif kind == LSTM:
            cells.lstm_back(gates[i], memory[i], dx[index[b, t]], total, dc[i], scratch)
        else:
            cells.simple_back(gates[i], dx[index[b, t]], total)
