"""One step of each recurrent cell for one review, forward and backward, with Keras's gate order.

Forward, ``gates`` arrives as the state's product with the recurrent kernel and leaves as the activated gates.
Backward, it leaves as that product's gradient. ``x`` is the word's product with the input kernel, bias included.
Every argument is one flat row, and each loop has no branch, so that it compiles to vector instructions.
"""

from typing import Any

import numba
import numpy as np

GRU, LSTM, SIMPLE = 0, 1, 2
CELLS = {"GRU": GRU, "LSTM": LSTM, "SimpleRNN": SIMPLE}

_OPTIONS = {"fastmath": {"contract", "nsz"}, "error_model": "numpy"}
kernel = numba.njit(cache=True, nogil=True, **_OPTIONS)
# Counting references to each row would cost as much as the arithmetic. These functions allocate nothing.
rowwise = numba.njit(_nrt=False, **_OPTIONS)

ZERO, HALF, ONE, EDGE, TINY = (np.float32(value) for value in (0, 0.5, 1, 8, 1e-20))
# A minimax rational fit to tanh on [-8, 8]. With rounding, it is within 5e-7 of tanh everywhere.
P1, P2, P3, P4 = (np.float32(c) for c in (0.134467948, 0.00357431273, 2.19391145e-05, 1.5292447e-08))
Q1, Q2, Q3, Q4 = (np.float32(c) for c in (0.467801241, 0.0261748016, 0.000341571764, 8.54768877e-07))


@rowwise
def tanh(x: Any) -> Any:
    x = EDGE if x > EDGE else x
    x = -EDGE if x < -EDGE else x
    u = x * x
    return x * (ONE + u * (P1 + u * (P2 + u * (P3 + u * P4)))) / (ONE + u * (Q1 + u * (Q2 + u * (Q3 + u * Q4))))


@rowwise
def flush(x: Any) -> Any:
    """Vanishing gradients would become subnormal numbers, on which many processors crawl."""
    return ZERO if abs(x) < TINY else x


@rowwise
def add(total: Any, part: Any) -> None:
    for j in range(len(total)):
        total[j] += part[j]


@rowwise
def put(target: Any, source: Any) -> None:
    for j in range(len(target)):
        target[j] = source[j]


@rowwise
def _sigmoid_of_sum(row: Any, x: Any) -> None:
    for j in range(len(row)):
        row[j] = HALF + HALF * tanh(HALF * (row[j] + x[j]))


@rowwise
def _tanh_of_sum(row: Any, x: Any) -> None:
    for j in range(len(row)):
        row[j] = tanh(row[j] + x[j])


@rowwise
def gru(gates: Any, memory: Any, x: Any, h: Any, bias: Any) -> None:
    """``memory`` keeps the candidate's recurrent term, before the reset gate scales it."""
    n = len(h)
    add(gates, bias)
    _sigmoid_of_sum(gates[: 2 * n], x)
    z, r, candidate, given = gates[:n], gates[n:], gates[2 * n :], x[2 * n :]
    put(memory, candidate)
    for j in range(n):
        candidate[j] = tanh(given[j] + r[j] * candidate[j])
    for j in range(n):
        h[j] = candidate[j] + z[j] * (h[j] - candidate[j])


@rowwise
def gru_back(gates: Any, memory: Any, before: Any, dx: Any, dh: Any, carry: Any) -> None:
    """``carry`` receives the gradient that bypasses the recurrent kernel."""
    n = len(dh)
    z, r, candidate = gates[:n], gates[n:], gates[2 * n :]
    for j in range(n):
        carry[j] = dh[j] * z[j]
    for j in range(n):
        through, value = dh[j] * (ONE - z[j]), candidate[j]
        z[j] = through * z[j] * (before[j] - value)
        candidate[j] = through * (ONE - value * value)
    add(dx[2 * n :], candidate)
    for j in range(n):
        scaled = candidate[j] * r[j]
        r[j] = scaled * memory[j] * (ONE - r[j])
        candidate[j] = scaled
    add(dx[: 2 * n], gates)


@rowwise
def lstm(gates: Any, memory: Any, x: Any, h: Any, c: Any) -> None:
    """``memory`` keeps the cell state from before the step."""
    n = len(h)
    admit, forget, candidate, emit = gates[:n], gates[n:], gates[2 * n : 3 * n], gates[3 * n :]
    _sigmoid_of_sum(gates[: 2 * n], x)
    _tanh_of_sum(candidate, x[2 * n :])
    _sigmoid_of_sum(emit, x[3 * n :])
    put(memory, c)
    for j in range(n):
        c[j] = forget[j] * c[j] + admit[j] * candidate[j]
    for j in range(n):
        h[j] = emit[j] * tanh(c[j])


@rowwise
def lstm_back(gates: Any, memory: Any, dx: Any, dh: Any, dc: Any, squashed: Any) -> None:
    """``dc`` carries the cell state's gradient. ``squashed`` is scratch space."""
    n = len(dh)
    admit, forget, candidate, emit = gates[:n], gates[n:], gates[2 * n :], gates[3 * n :]
    for j in range(n):
        squashed[j] = tanh(forget[j] * memory[j] + admit[j] * candidate[j])
    for j in range(n):
        dc[j] += dh[j] * emit[j] * (ONE - squashed[j] * squashed[j])
    for j in range(n):
        emit[j] = dh[j] * squashed[j] * emit[j] * (ONE - emit[j])
    for j in range(n):
        share, value = dc[j] * admit[j], candidate[j]
        admit[j] = share * value * (ONE - admit[j])
        candidate[j] = share * (ONE - value * value)
    for j in range(n):
        kept = flush(dc[j] * forget[j])
        forget[j] = kept * memory[j] * (ONE - forget[j])
        dc[j] = kept
    add(dx, gates)


@rowwise
def simple(gates: Any, x: Any, h: Any) -> None:
    _tanh_of_sum(gates, x)
    put(h, gates)


@rowwise
def simple_back(gates: Any, dx: Any, dh: Any) -> None:
    for j in range(len(dh)):
        gates[j] = dh[j] * (ONE - gates[j] * gates[j])
    add(dx, gates)


@rowwise
def note_peak(peak: Any, when: Any, value: Any, now: Any) -> None:
    """Keep each channel's maximum so far, and the step at which it came."""
    for j in range(len(peak)):
        when[j] = max(when[j], now * np.int32(value[j] > peak[j]))
    for j in range(len(peak)):
        peak[j] = value[j] if value[j] > peak[j] else peak[j]


@rowwise
def add_at_peak(total: Any, part: Any, when: Any, now: Any) -> None:
    """Add the channels whose maximum came at this step."""
    for j in range(len(total)):
        total[j] += np.float32(when[j] == now) * part[j]
