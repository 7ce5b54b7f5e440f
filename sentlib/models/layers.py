"""Masked sequence layers, written once for all the papers.

Each layer owns a stock Keras layer and has no other weights. With ``task.fast`` it feeds those weights to the
CPU kernels instead of calling the stock layer, so the two paths interchange weights and start from the same ones.

A *sequence* is a dictionary. ``keep`` marks the real tokens, which come first in each review. The content is
either ``values`` (reviews, steps, channels), zero at padding, or a batch's distinct word vectors, ``rows`` or
``frozen_rows``, with an ``index`` (reviews, steps) into them.
"""

import warnings
from typing import Any, Literal

import keras
from keras import ops

from sentlib.models.model import Task

Sequence = dict[str, Any]
# Far below any activation, yet finite in float16.
_LOWEST = -1e4
# Under PyTorch, a mask sends Keras from cuDNN to a Python loop over the steps.
AVOID_MASKS = keras.backend.backend() == "torch"


def token_input() -> Any:
    """The input of a model that reads token numbers, where 0 is padding."""
    return keras.Input((None,), dtype="int32")


def probabilities(task: Task, regularizer: Any = None) -> Any:
    """An output layer: one sigmoid for two classes, or else a softmax."""
    units, activation = (1, "sigmoid") if task.classes == 2 else (task.classes, "softmax")
    return keras.layers.Dense(units, activation, kernel_regularizer=regularizer, dtype="float32")


def join(parts: list[Any]) -> Any:
    """Set vectors, or sequences of one length, side by side."""
    if not isinstance(parts[0], dict):
        return ops.concatenate(parts, axis=-1)
    return {"values": join([part["values"] for part in parts]), "keep": parts[0]["keep"]}


def masked(values: Any, keep: Any, fill: float = 0.0) -> Any:
    """Overwrite the padded steps."""
    return ops.where(ops.expand_dims(keep, -1), values, ops.cast(fill, values.dtype))


def last_step(sequence: Sequence) -> Any:
    """A sequence's values at its last real step."""
    real = ops.cast(sequence["keep"], sequence["values"].dtype)
    is_last = real - ops.pad(real[:, 1:], [[0, 0], [0, 1]])
    return ops.matmul(ops.expand_dims(is_last, 1), sequence["values"])[:, 0]


def _global_max(values: Any, keep: Any) -> Any:
    """Each channel's maximum over the real steps."""
    return masked(ops.max(masked(values, keep, _LOWEST), axis=1), keep[:, 0])


def _channels(shapes: dict[str, tuple[int, ...]]) -> int:
    return next(shapes[name][-1] for name in ("values", "rows", "frozen_rows") if name in shapes)


class Words(keras.layers.Layer):
    """Look up word vectors. With ``dense``, the sequence always holds ``values``."""

    def __init__(self, task: Task, trainable: bool = False, dense: bool = False) -> None:
        super().__init__(trainable=trainable)
        self.distinct, self.masks = task.fast and not dense, task.mask
        self.stock = keras.layers.Embedding(
            *task.embedding.shape, "zeros", trainable=trainable, weights=[task.embedding]
        )
        self.rows = "rows" if trainable else "frozen_rows"
        self.built = True

    def compute_output_spec(self, tokens: Any) -> Sequence:
        sequence = _output_spec(self, self.stock.output_dim, True)
        if self.distinct:
            rows = keras.KerasTensor(sequence.pop("values").shape[1:])
            sequence |= {self.rows: rows, "index": keras.KerasTensor((None, None), "int32")}
        return dict(sequence)

    def call(self, tokens: Any) -> Sequence:
        keep = ops.greater_equal(tokens, int(self.masks))
        if self.distinct:
            from sentlib.models.kernels import bridge

            words, index = bridge.distinct(tokens)
            rows = ops.take(self.stock.embeddings, words, axis=0)
            return {self.rows: rows, "index": index, "keep": keep}
        values = self.stock(tokens)
        return {"values": masked(values, keep) if self.trainable else values, "keep": keep}


class Recurrent(keras.layers.Layer):
    """A GRU, LSTM or SimpleRNN. It gives a sequence, each channel's maximum, or the final state.

    An empty review gives zeros.
    """

    def __init__(
        self,
        task: Task,
        cell: str,
        units: int,
        two_way: bool = False,
        output: Literal["sequence", "max", "last"] = "sequence",
    ) -> None:
        super().__init__()
        self.fast, self.cell, self.gives = task.fast, cell, output
        self.avoids_mask = AVOID_MASKS
        every_step = output != "last" or self.avoids_mask
        layer = getattr(keras.layers, cell)(units, return_sequences=every_step, zero_output_for_mask=every_step)
        self.stock = keras.layers.Bidirectional(layer) if two_way else layer
        self.channels = units * (2 if two_way else 1)

    def build(self, sequence_shape: Any) -> None:
        self.stock.build((None, None, _channels(sequence_shape)))

    def compute_output_spec(self, sequence: Sequence, training: bool = False) -> Any:
        return _output_spec(self, self.channels, self.gives == "sequence")

    def call(self, sequence: Sequence, training: bool = False) -> Any:
        keep = sequence["keep"]
        if self.fast:
            from sentlib.models.kernels import bridge

            values = bridge.recurrent(sequence, self.stock.weights, self.cell, self.gives, training)
        else:
            values = (self._without_mask if self.avoids_mask else self._with_mask)(sequence["values"], keep)
            values = _global_max(values, keep) if self.gives == "max" else values
        return {"values": values, "keep": keep} if self.gives == "sequence" else values

    def _with_mask(self, values: Any, keep: Any) -> Any:
        with warnings.catch_warnings():
            # Keras's recurrent layers obey a mask but do not hand it on. Here ``keep`` is handed on instead.
            warnings.filterwarnings("ignore", ".*will therefore destroy the mask")
            return self.stock(values, mask=keep)

    def _without_mask(self, values: Any, keep: Any) -> Any:
        """The same values. Each direction reads its real steps first, so padding cannot reach them."""
        if isinstance(self.stock, keras.layers.Bidirectional):
            steps = ops.cumsum(ops.ones_like(keep, "int32"), axis=1)
            order = ops.where(keep, ops.sum(keep, axis=1, keepdims=True) - steps, steps - 1)[..., None]
            # The backward layer reads its input from the end, and gives its steps in the order of reading.
            backward = self.stock.backward_layer(ops.flip(ops.take_along_axis(values, order, axis=1), axis=1))
            backward = backward if self.gives == "last" else ops.take_along_axis(backward, order, axis=1)
            values = join([self.stock.forward_layer(values), backward])
        else:
            values = self.stock(values)
        return last_step({"values": values, "keep": keep}) if self.gives == "last" else masked(values, keep)


class Convolution(keras.layers.Layer):
    """A convolution with same padding, then max pooling over ``pool`` steps, or over all with ``"max"``.

    The activation must not decrease anywhere, since the fast path applies it after pooling.
    """

    def __init__(
        self, task: Task, filters: int, width: int, activation: Literal["relu", "tanh"], pool: int | Literal["max"] = 1
    ) -> None:
        super().__init__()
        self.fast, self.pool = task.fast, pool
        self.stock = keras.layers.Conv1D(filters, width, padding="same", activation=activation)

    def build(self, sequence_shape: Any) -> None:
        self.stock.build((None, None, _channels(sequence_shape)))

    def compute_output_spec(self, sequence: Sequence, training: bool = False) -> Any:
        return _output_spec(self, self.stock.filters, self.pool != "max")

    def call(self, sequence: Sequence, training: bool = False) -> Any:
        keep = sequence["keep"]
        if self.fast:
            from sentlib.models.kernels import bridge

            stride = 0 if self.pool == "max" else self.pool
            values = self.stock.activation(bridge.convolution(sequence, self.stock.weights, stride, training))
        elif self.pool == "max":
            values = _global_max(self.stock(sequence["values"]), keep)
        else:
            values = self.stock(sequence["values"])
            if self.pool > 1:
                values = ops.pad(
                    masked(values, keep, _LOWEST), [[0, 0], [0, self.pool - 1], [0, 0]], constant_values=_LOWEST
                )
                values = ops.max_pool(values, self.pool, self.pool)
            values = masked(values, keep[:, :: self.pool])
        return values if self.pool == "max" else {"values": values, "keep": keep[:, :: self.pool]}


def _output_spec(layer: Any, channels: int, is_sequence: bool) -> Any:
    if not is_sequence:
        return keras.KerasTensor((None, channels), layer.compute_dtype)
    return {
        "values": keras.KerasTensor((None, None, channels), layer.compute_dtype),
        "keep": keras.KerasTensor((None, None), "bool"),
    }
