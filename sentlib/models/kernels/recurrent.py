"""A recurrent layer over packed reviews.

Reviews are taken longest first, so those still running at a step are the first ``active[step]``. What the
backward pass needs is stored step after step with no gaps.

Where rows of the table repeat, each is multiplied by the input kernel once, before the loop. Where none repeats,
as above the first layer, that product is made *stepwise*, which skips the padding and stays in the processor's cache.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sentlib.models.kernels import cells, products
from sentlib.models.kernels.cells import GRU, LSTM, ZERO, flush, kernel, rowwise
from sentlib.models.kernels.products import add_transposed, factor, multiply, own, times, transposed_times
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
    order, stepwise, table = np.argsort(-lengths, kind="stable"), len(table) == index.size, own(table)
    running = lengths[order] > np.arange(lengths.max(initial=0))[:, None]
    active, (steps, ranks) = running.sum(axis=1), np.nonzero(running)
    reviews = order[ranks]
    moments = [steps, lengths[reviews] - 1 - steps]
    # For each direction and packed position: its row of the table, and its row of the output.
    words = [index[reviews, time].astype(np.intp) for time in moments]
    places = [reviews * index.shape[1] + time if mode == SEQUENCE else reviews for time in moments]
    out = np.zeros((index.size if mode == SEQUENCE else len(index), ways, units), np.float32)
    gemm = products.routine()

    def forward(way: int) -> Any:
        inner, outer, bias = map(own, weights[3 * way : 3 * way + 3])
        biases = bias.reshape(-1, outer.shape[1])
        x = np.empty((len(index), outer.shape[1]), np.float32) if stepwise else times(gemm, table, inner)
        if not stepwise:
            x += biases[0]
        path = gemm, kind, mode, way, stepwise, active, words[way], places[way]
        return path, _forward(*path, training, table, x, inner, outer, biases, out)

    saved = side_by_side(forward, range(ways))

    def backward(dout: Any) -> list[Any]:
        dout = own(dout.reshape(out.shape))

        def one(way: int) -> list[Any]:
            (inner, outer, bias), (path, kept) = weights[3 * way : 3 * way + 3], saved[way]
            gates, before = kept[0], kept[2]
            dx = np.zeros((len(index if stepwise else table), gates.shape[1]), np.float32)
            inner_t = (inner.T if stepwise else inner[:0]).copy()
            dtable, dinner, dbias = _backward(*path, *kept, table, dx, inner_t, outer.T.copy(), dout)
            if not stepwise:
                dtable = times(gemm, dx, inner.T) if table_gradient else ZERO
                dinner, dbias = transposed_times(gemm, table, dx), _column_sums(dx)
            return [
                dtable,
                dinner,
                transposed_times(gemm, before, gates),
                dbias if bias.ndim == 1 else np.stack([dbias, _column_sums(gates)]),
            ]

        parts = side_by_side(one, range(ways))
        for part in parts[1:]:
            parts[0][0] += part[0]
        return [parts[0][0], *(gradient for part in parts for gradient in part[1:])]

    return out.reshape((*index.shape, -1) if mode == SEQUENCE else (len(index), -1)), backward


def _column_sums(matrix: Any) -> Any:
    return np.ones(len(matrix), np.float32) @ matrix


@rowwise
def _gather(taken: Any, table: Any, words: Any) -> None:
    for i in range(len(words)):
        cells.put(taken[i], table[words[i]])


@rowwise
def _scatter_add(table: Any, words: Any, rows: Any) -> None:
    for i in range(len(words)):
        cells.add(table[words[i]], rows[i])


@kernel
def _forward(
    gemm: Any, kind: int, mode: int, way: int, stepwise: bool, active: Any, words: Any, places: Any, training: bool,
    table: Any, x: Any, inner: Any, outer: Any, biases: Any, out: Any,
) -> Any:  # fmt: skip
    reviews, units = active[0] if len(active) else 0, len(outer)
    rows, each = len(words) if training else reviews, np.arange(reviews)
    gates, taken = np.empty((rows, x.shape[1]), np.float32), np.empty((reviews, table.shape[1]), np.float32)
    memory, before = np.empty((rows, units), np.float32), np.empty((rows, units), np.float32)
    h, c = np.zeros((reviews, units), np.float32), np.zeros((reviews, units), np.float32)
    peak, when = np.full((reviews, units), -2, np.float32), np.zeros((reviews, units), np.int32)
    into, onward, start = factor(gemm, inner if stepwise else inner[:0]), factor(gemm, outer), 0
    for step, n in enumerate(active):
        at, now = start if training else 0, words[start : start + n]
        if stepwise:
            _gather(taken, table, now)
            multiply(gemm, taken[:n], into, x[:n])
            now = each[:n]
        multiply(gemm, h[:n], onward, gates[at : at + n])
        _step(kind, mode, way, stepwise, step, now, places[start:], x, biases, out, h, c, peak, when,
              gates[at:], memory[at:], before[at:])  # fmt: skip
        start += n
    if mode != SEQUENCE:
        for i in range(reviews):
            cells.put(out[places[i], way], peak[i] if mode == MAX else h[i])
    return gates, memory, before, when


@rowwise
def _step(
    kind: int, mode: int, way: int, stepwise: bool, step: int, words: Any, places: Any, x: Any, biases: Any, out: Any,
    h: Any, c: Any, peak: Any, when: Any, gates: Any, memory: Any, before: Any,
) -> None:  # fmt: skip
    for i in range(len(words)):
        given = x[words[i]]
        if stepwise:
            cells.add(given, biases[0])
        cells.put(before[i], h[i])
        if kind == GRU:
            cells.gru(gates[i], memory[i], given, h[i], biases[1])
        elif kind == LSTM:
            cells.lstm(gates[i], memory[i], given, h[i], c[i])
        else:
            cells.simple(gates[i], given, h[i])
        if mode == SEQUENCE:
            cells.put(out[places[i], way], h[i])
        elif mode == MAX:
            cells.note_peak(peak[i], when[i], h[i], np.int32(step))


@kernel
def _backward(
    gemm: Any, kind: int, mode: int, way: int, stepwise: bool, active: Any, words: Any, places: Any,
    gates: Any, memory: Any, before: Any, when: Any, table: Any, dx: Any, inner_t: Any, outer_t: Any, dout: Any,
) -> Any:  # fmt: skip
    """Fill ``dx`` or, stepwise, return the gradients of the table, the input kernel and the input bias."""
    dh, carry, dc = np.zeros(when.shape, np.float32), np.zeros(when.shape, np.float32), np.zeros(when.shape, np.float32)
    channels, each, first = table.shape[1] * stepwise, np.arange(len(when)), np.zeros(len(when), np.intp)
    dtable, taken = np.zeros((len(table), channels), np.float32), np.empty((len(when), channels), np.float32)
    dinner, out_of, back = np.zeros((channels, dx.shape[1]), np.float32), factor(gemm, inner_t), factor(gemm, outer_t)
    dbias, scratch, start = np.zeros((1, dx.shape[1]), np.float32), np.empty(when.shape[1], np.float32), len(words)
    for step in range(len(active) - 1, -1, -1):
        n, going_on = active[step], active[step + 1] if step + 1 < len(active) else 0
        start -= n
        now = words[start : start + n]
        _step_back(kind, mode, way, step, going_on, each[:n] if stepwise else now, places[start:], dx, dout,
                   dh, dc, carry, when, scratch, gates[start:], memory[start:], before[start:])  # fmt: skip
        multiply(gemm, gates[start : start + n], back, dh[:n])
        if stepwise:
            _gather(taken, table, now)
            add_transposed(gemm, taken[:n], dx[:n], dinner)
            multiply(gemm, dx[:n], out_of, taken[:n])
            _scatter_add(dtable, now, taken)
            _scatter_add(dbias, first[:n], dx)
            dx[:n] = 0
    return dtable, dinner, dbias[0]


@rowwise
def _step_back(
    kind: int, mode: int, way: int, step: int, going_on: int, words: Any, places: Any, dx: Any, dout: Any,
    dh: Any, dc: Any, carry: Any, when: Any, scratch: Any, gates: Any, memory: Any, before: Any,
) -> None:  # fmt: skip
    for i in range(len(words)):
        total, bypass = dh[i], carry[i]
        if mode == MAX:
            cells.add_at_peak(total, dout[places[i], way], when[i], np.int32(step))
        elif mode == SEQUENCE or i >= going_on:
            cells.add(total, dout[places[i], way])
        for j in range(len(total)):
            total[j] = flush(total[j] + bypass[j])
        if kind == GRU:
            cells.gru_back(gates[i], memory[i], before[i], dx[words[i]], total, bypass)
        elif kind == LSTM:
            cells.lstm_back(gates[i], memory[i], dx[words[i]], total, dc[i], scratch)
        else:
            cells.simple_back(gates[i], dx[words[i]], total)
