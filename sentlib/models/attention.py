"""The layers that only the attention paper's models use."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops
from numpy.typing import NDArray

from sentlib.models.layers import Sequence, last_step, masked
from sentlib.models.learner import Learner, compiled


class Attention(keras.layers.Layer):
    """Bahdanau attention over a two-way layer's steps, queried by that layer's final states.

    It returns the weighted sum and the weights, which are zero at padding.
    """

    def __init__(self, width: int, regularizer: Any = None) -> None:
        super().__init__()
        self.key, self.query, self.score = (
            keras.layers.Dense(units, use_bias=False, kernel_regularizer=regularizer) for units in (width, width, 1)
        )

    def build(self, sequence_shape: Any) -> None:
        self.key.build(sequence_shape["values"])
        self.query.build(sequence_shape["values"])
        self.score.build((None, None, self.key.units))

    def call(self, sequence: Sequence) -> tuple[Any, Any]:
        values, keep = sequence["values"], sequence["keep"]
        half, real = values.shape[-1] // 2, ops.cast(keep, values.dtype)
        # The forward direction ends at the last real step, and the backward one at the first.
        final = ops.concatenate([last_step(sequence)[:, None, :half], values[:, :1, half:]], axis=-1)
        scores = self.score(ops.tanh(self.key(values) + self.query(final)))
        weights = ops.softmax(masked(scores, keep, -1e4)[..., 0]) * real
        return ops.matmul(weights[:, None], values)[:, 0], weights


class Attentive(Learner):
    """Records the attention weights for the spec's examples."""

    def __init__(self, model: Any, attention: Any) -> None:
        super().__init__(model)
        self.attention = attention

    def extras(self, examples: NDArray[Any], test: NDArray[Any], apply: Callable[..., Any]) -> dict[str, NDArray[Any]]:
        if not len(examples):
            return {}
        return {"attention": compiled(self.attention, "predict")(examples), "example_scores": self.predict(examples)}


class Flattened(keras.layers.Layer):
    """A ReLU layer over a review's flattened vectors. Padding is zero, so its share of the kernel is skipped."""

    def __init__(self, steps: int, units: int, regularizer: Any = None) -> None:
        super().__init__()
        self.steps = steps
        self.stock = keras.layers.Dense(units, kernel_regularizer=regularizer)

    def build(self, sequence_shape: Any) -> None:
        self.stock.build((None, self.steps * sequence_shape["values"][-1]))

    def compute_output_spec(self, sequence: Sequence) -> Any:
        return keras.KerasTensor((None, self.stock.units), self.compute_dtype)

    def call(self, sequence: Sequence) -> Any:
        values = sequence["values"]
        flat = ops.reshape(values, (ops.shape(values)[0], -1))
        kernel = ops.slice(ops.cast(self.stock.kernel, flat.dtype), (0, 0), (ops.shape(flat)[1], self.stock.units))
        return ops.relu(ops.matmul(flat, kernel) + ops.cast(self.stock.bias, flat.dtype))
