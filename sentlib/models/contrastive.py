"""NT-Xent, the masked-word task and the linear probe."""

import warnings
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from sentlib.errors import RunError
from sentlib.models.learner import Batch, Learner, compiled
from sentlib.text.tokens import FIRST_WORD, UNKNOWN

MAPPED_REVIEWS = 1500


def nt_xent(vectors: Any, groups: Any, temperature: float) -> Any:
    """NT-Xent, in which two rows of one group are a positive pair.

    Each row's loss is averaged over its partners. A row with no partner serves as a negative only.
    """
    unit = vectors * ops.rsqrt(ops.sum(vectors * vectors, axis=1, keepdims=True) + 1e-12)
    itself = ops.eye(ops.shape(vectors)[0])
    log_odds = ops.log_softmax(ops.matmul(unit, ops.transpose(unit)) / temperature - 1e9 * itself)
    partners = ops.cast(ops.equal(groups[:, None], groups[None]), "float32") - itself
    counts = ops.sum(partners, axis=1)
    losses = -ops.sum(log_odds * partners, axis=1) / ops.maximum(counts, 1.0)
    return ops.sum(losses) / ops.maximum(ops.sum(ops.minimum(counts, 1.0)), 1.0)


class Objective(keras.layers.Layer):
    """NT-Xent, plus ``word_weight`` times the loss of guessing each masked word among ``choices``."""

    def __init__(self, temperature: float, word_weight: float, choices: int) -> None:
        super().__init__(dtype="float32")
        self.temperature, self.word_weight, self.choices = temperature, word_weight, choices
        self.guess = keras.layers.Dense(choices, dtype="float32") if choices else None

    def build(self, steps_shape: Any) -> None:
        if self.guess:
            self.guess.build((None, steps_shape[-1]))

    def compute_output_spec(self, *inputs: Any) -> Any:
        return keras.KerasTensor((None,))

    def call(self, steps: Any, representation: Any, groups: Any, hidden: Any) -> Any:
        """A row of ``hidden`` is a masked place in the flattened batch and its word. Filler rows have word 0."""
        loss = nt_xent(representation, groups, self.temperature)
        if self.guess:
            states = ops.take(ops.reshape(steps, (-1, steps.shape[-1])), hidden[:, 0], axis=0)
            misses = ops.sparse_categorical_crossentropy(hidden[:, 1], self.guess(states), from_logits=True)
            real = ops.cast(hidden[:, 1] > 0, "float32")
            loss += self.word_weight * ops.sum(misses * real) / ops.maximum(ops.sum(real), 1.0)
        return loss + ops.zeros_like(groups, "float32")


class Encoding(Learner):
    """A classifier whose last layer reads a representation, which it can map in two dimensions."""

    def __init__(self, model: Any, representation: Any, project: bool) -> None:
        super().__init__(model)
        self.encoder, self.project = keras.Model(model.input, representation), project

    @cached_property
    def encode(self) -> Callable[..., Any]:
        """A function from a batch to its representations."""
        return compiled(self.encoder, "predict")

    def extras(self, examples: NDArray[Any], test: NDArray[Any], apply: Callable[..., Any]) -> dict[str, NDArray[Any]]:
        if not self.project:
            return {}
        from sklearn.manifold import TSNE

        places = np.sort(np.random.default_rng(0).permutation(len(test))[:MAPPED_REVIEWS])
        points = TSNE(perplexity=min(30, len(places) / 4), random_state=0).fit_transform(
            apply(self.encode, test[places])
        )
        return {"map": points.astype(np.float16), "map_places": places.astype(np.int32)}


class Renormalized(Encoding):
    """Learn by cross-entropy, and after each epoch measure the batch normalization's statistics with dropout off.

    Those gathered in training do not fit what the layer reads in testing, least of all where a maximum follows dropout.
    """

    def __init__(self, model: Any, representation: Any, project: bool, normalization: Any) -> None:
        super().__init__(model, representation, project)
        self.normalization = normalization
        self.pool = compiled(keras.Model(model.input, normalization.input), "predict")

    def train_epoch(self, batches: Iterable[Batch], rng: np.random.Generator) -> tuple[float, NDArray[Any]]:
        batches = list(batches)
        measured = super().train_epoch(batches, rng)
        pooled = np.concatenate([self.pool(x) for x, _ in batches], dtype="float32")
        self.normalization.moving_mean.assign(pooled.mean(axis=0))
        self.normalization.moving_variance.assign(pooled.var(axis=0))
        return measured


class Contrastive(Encoding):
    """Train the encoder without its last layer, and after each epoch fit that layer as a linear probe."""

    def __init__(
        self,
        model: Any,
        representation: Any,
        project: bool,
        steps: Any,
        loss: Objective,
        objective: str,
        masking: float,
    ) -> None:
        super().__init__(model, representation, project)
        self.objective, self.masking, self.choices = objective, masking, loss.choices
        groups, hidden = keras.Input((), dtype="int32"), keras.Input((2,), dtype="int32")
        self.trained = keras.Model([model.input, groups, hidden], loss(steps, representation, groups, hidden))

    def compile(self, classes: int, optimizer: Any) -> None:
        self.classes = classes
        self.attach(optimizer, loss=lambda _, loss: ops.mean(loss))

    def train_epoch(self, batches: Iterable[Batch], rng: np.random.Generator) -> tuple[float, NDArray[Any]]:
        """The loss is the objective's, or zero if there is none. The counts are the probe's on its training rows."""
        batches, loss = list(batches), 0.0
        appeal = label_ties(batches, self.choices, self.classes) if self.choices else None
        for x, y in batches if self.objective != "untrained" else ():
            groups, hidden = y, np.zeros((1, 2), np.int32)
            if self.objective == "views":
                x, groups = np.tile(x, (2, 1)), np.tile(np.arange(len(x), dtype=np.int32), 2)
                x[(x > 0) & (rng.random(x.shape) < self.masking)] = UNKNOWN
            elif appeal is not None:
                x, hidden = hide_words(x, appeal, self.masking, rng)
            loss += float(self.step([x, groups, hidden], groups)) * len(y)
        labels = np.concatenate([y for _, y in batches])
        return loss / len(labels), self._probe(np.concatenate([self.encode(x) for x, _ in batches]), labels)

    def _probe(self, vectors: NDArray[Any], labels: NDArray[Any]) -> NDArray[Any]:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import confusion_matrix

        if not np.isfinite(vectors).all():
            raise RunError("the representations are no longer finite, so the run diverged")
        mean, spread = vectors.mean(axis=0, dtype="float32"), vectors.std(axis=0, dtype="float32") + 1e-6
        scaled = (vectors - mean) / spread
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            probe = LogisticRegression(max_iter=300).fit(scaled, labels)
        kernel, bias = probe.coef_.T / spread[:, None], probe.intercept_
        if self.classes == 2:
            kernel, bias = np.pad(kernel, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
        self.model.layers[-1].set_weights([kernel, bias - mean @ kernel])
        counts: NDArray[Any] = confusion_matrix(labels, probe.predict(scaled))
        return counts


def label_ties(batches: list[Batch], choices: int, classes: int) -> NDArray[Any]:
    """How strongly each word is tied to the label: 1 plus its largest smoothed log-ratio between two classes.

    The last entry, zero, stands for every word past ``choices``.
    """
    counts = np.full((classes, choices + 1), 5.0)
    for x, y in batches:
        np.add.at(counts, (y[:, None], x.clip(max=choices)), x > 0)
    appeal: NDArray[Any] = 1 + np.ptp(np.log(counts / counts.sum(axis=1, keepdims=True)), axis=0)
    appeal[:FIRST_WORD] = appeal[choices] = 0
    return appeal


def hide_words(
    x: NDArray[Any], appeal: NDArray[Any], share: float, rng: np.random.Generator
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Mask about ``share`` of the tokens, each in proportion to its appeal. Return the batch and what was hidden."""
    weights = appeal[x.clip(max=len(appeal) - 1)]
    chosen = rng.random(x.shape) * weights.sum() < weights * share * np.count_nonzero(x)
    hidden = np.column_stack([np.flatnonzero(chosen), x[chosen]]).astype(np.int32)
    # Few distinct shapes keep a compiling backend from compiling anew at every step.
    return np.where(chosen, UNKNOWN, x), np.pad(hidden, ((0, 32 - len(hidden) % 32), (0, 0)))
