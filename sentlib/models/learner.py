"""Train and apply a Keras model one batch at a time, on any backend."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from sentlib.errors import InputError
from sentlib.models.layers import Words

Batch = tuple[NDArray[Any], NDArray[np.int32]]


class Confusion(keras.metrics.Metric):
    """The latest batch's counts of true class (rows) by predicted class (columns)."""

    def __init__(self, classes: int) -> None:
        super().__init__(name="confusion")
        self.classes = classes
        self.counts = self.add_variable((classes, classes), "zeros", "float32")

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        guess = y_pred[:, 0] > 0.5 if y_pred.shape[-1] == 1 else ops.argmax(y_pred, axis=-1)
        true, guess = (ops.one_hot(ops.cast(ops.reshape(y, (-1,)), "int32"), self.classes) for y in (y_true, guess))
        self.counts.assign(ops.matmul(ops.transpose(true), guess))

    def result(self) -> Any:
        return ops.sum(self.counts)


def compiled(model: Any, method: str) -> Callable[..., Any]:
    """A model's ``train`` or ``predict`` step for one batch.

    Keras's own TensorFlow wrapper traces the model anew for each of the first few shapes. This traces it once.
    """
    if keras.backend.backend() != "tensorflow":
        step: Callable[..., Any] = getattr(model, f"{method}_on_batch")
        if method == "train":
            return lambda x, y: step(x, y, return_dict=True)["loss"]
        if keras.backend.backend() == "torch":
            import torch

            step = torch.no_grad()(step)
        return step
    import tensorflow as tf

    def train(x: Any, y: Any) -> Any:
        model.reset_metrics()
        return model.train_step((x, y))["loss"]

    function = train if method == "train" else lambda x: model(x, training=False)
    traced: list[Any] = []

    def free(array: NDArray[Any]) -> Any:
        is_tokens = array.dtype == np.int32
        return tf.TensorSpec([None] * array.ndim if is_tokens else [None, *array.shape[1:]], array.dtype)

    def call(*arrays: Any) -> Any:
        if not traced:
            traced.append(tf.function(function, input_signature=tf.nest.map_structure(free, arrays), autograph=False))
        return tf.nest.map_structure(lambda tensor: tensor.numpy(), traced[0](*arrays))

    return call


class Learner:
    """A classifier that learns by cross-entropy. A builder returns a subclass to learn in another way."""

    def __init__(self, model: Any) -> None:
        self.model = self.trained = model

    def compile(self, classes: int, optimizer: Any) -> None:
        """Attach the optimizer and the loss."""
        outputs = self.model.output_shape[-1]
        if outputs != classes and (outputs, classes) != (1, 2):
            raise InputError(f"The model has {outputs} outputs, but the corpus has {classes} classes.")
        self.confusion = Confusion(classes)
        loss = "binary_crossentropy" if outputs == 1 else "sparse_categorical_crossentropy"
        self.attach(optimizer, loss=loss, metrics=[self.confusion])

    def attach(self, optimizer: Any, **objective: Any) -> None:
        """Compile ``trained``, the model whose loss is minimized."""
        jit = keras.backend.backend() == "jax"
        self.trained.compile(optimizer, jit_compile=jit, **objective)
        self.trained.optimizer.build(self.trained.trainable_variables)
        self.step = compiled(self.trained, "train")

    def set_learning_rate(self, rate: float) -> None:
        """Change Adam's step size."""
        optimizer = self.trained.optimizer
        getattr(optimizer, "inner_optimizer", optimizer).learning_rate = rate

    def train_epoch(self, batches: Iterable[Batch], rng: np.random.Generator) -> tuple[float, NDArray[Any]]:
        """Take one step for each batch. Return the mean loss, penalties included, and the confusion counts."""
        loss, counts = 0.0, np.zeros(self.confusion.counts.shape)
        for x, y in batches:
            loss += float(self.step(x, y)) * len(y)
            counts += self.confusion.counts.numpy()
        return loss / counts.sum(), counts.astype(int)

    @cached_property
    def _predict(self) -> Callable[..., Any]:
        return compiled(self.model, "predict")

    def predict(self, x: NDArray[Any]) -> NDArray[np.float64]:
        """Probabilities, reviews by classes."""
        scores = np.asarray(self._predict(x), dtype=np.float64)
        scores = np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores
        if (scores < 0).any() or (abs(scores.sum(axis=1) - 1) > 0.01).any():
            raise InputError("The model must return probabilities. End it with a sigmoid or a softmax.")
        return scores

    def ignores_padding(self) -> bool:
        """Whether the model takes any length, and reads its tokens through the masked ``Words`` layer."""
        masks = any(isinstance(layer, Words) and layer.masks for layer in self.model.layers)
        return masks and self.model.input_shape[1] is None

    def extras(self, examples: NDArray[Any], test: NDArray[Any], apply: Callable[..., Any]) -> dict[str, NDArray[Any]]:
        """Arrays that a chapter draws, from the epoch that validation chose.

        ``examples`` and ``test`` are encoded texts, and ``apply(function, x)`` works through ``x`` in batches.
        """
        return {}

    def penalty(self) -> float:
        """The regularizers' part of the loss."""
        return sum(float(v.regularizer(v)) for v in self.model.trainable_weights if v.regularizer)

    @property
    def weights(self) -> list[Any]:
        """The weights that training can change. Frozen word vectors are left out, as the inputs hold them."""
        return [v for v in self.model.weights if v.trainable or v.name != "embeddings"]

    @property
    def state(self) -> list[Any]:
        """Everything that an exact resumption needs: weights, random states and Adam's moments."""
        frozen = {id(v) for v in self.model.weights} - {id(v) for v in self.weights}
        variables = {id(v): v for v in self.model.variables + self.trained.variables if id(v) not in frozen}
        return [*variables.values(), *self.trained.optimizer.variables]
