"""The epoch loop for Keras models."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from sentlib import files
from sentlib.errors import RunError
from sentlib.runs import machine
from sentlib.runs.batches import Batcher
from sentlib.runs.checkpoint import Checkpoint
from sentlib.runs.encoder import Encoder
from sentlib.runs.record import Epoch, Measure, Pick, quantize
from sentlib.runs.spec import Training
from sentlib.runs.splits import Parts

if TYPE_CHECKING:
    from sentlib.models.learner import Learner

BEST_BY: dict[Pick, tuple[str, str]] = {
    "validation": ("validation", "accuracy"),
    "test": ("test", "accuracy"),
    "test_f1": ("test", "f1"),
}


@dataclass
class Network:
    """A built model, with the batching that suits its spec and backend."""

    learner: "Learner"
    batcher: Batcher
    setup: dict[str, str]

    @classmethod
    def build(cls, encoder: Encoder, classes: int) -> Self:
        """Build and compile the spec's model from its seed."""
        from sentlib.models import backend
        from sentlib.models.kernels import threads
        from sentlib.models.learner import Learner

        spec, training = encoder.spec, encoder.spec.training
        setup = backend.start(training.layers, spec.seed)
        if spec.timed and setup["backend"] == "tensorflow":
            setup["cores"] = "two cores" if threads.count() > 1 else "one core"
        built = spec.model.build(encoder.task(classes, fast=setup["layers"] == "kernels"))
        learner = built if isinstance(built, Learner) else Learner(built)
        learner.compile(classes, backend.adam(training.learning_rate, setup["layers"] == "kernels"))
        if backend.rounds_products(learner.model):
            setup["precision"] = "bfloat16 products"
        # A user's model may not mask, and then only fixed padding keeps a prediction independent of its batch.
        by_length = training.batching == "length" and spec.model.reads == "tokens" and learner.ignores_padding()
        setup["batching"] = "length" if by_length else "fixed"
        multiple = 1 if setup["backend"] == "tensorflow" else 32
        return cls(learner, Batcher(training.batch_size, by_length, multiple), setup)

    def predict(self, x: NDArray[Any]) -> NDArray[Any]:
        """Probabilities, reviews by classes."""
        return self.batcher.apply(self.learner.predict, x)

    def train_epoch(self, x: NDArray[Any], y: NDArray[Any], rows: NDArray[Any], rng: np.random.Generator) -> Measure:
        """One pass over some rows."""
        loss, counts = self.learner.train_epoch(self.batcher.pairs(x, y, self.batcher.shuffled(x, rows, rng)), rng)
        if not (np.isfinite(loss) and all(np.isfinite(v.numpy()).all() for v in self.learner.weights)):
            raise RunError("the loss or the weights are no longer finite, so the run diverged")
        return Measure(loss=loss, confusion=counts.tolist())


def train(
    encoder: Encoder, x: NDArray[Any], y: NDArray[Any], parts: Parts, name: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Train, resuming from the checkpoint ``name``. Return the record's facts and arrays."""
    spec, training = encoder.spec, encoder.spec.training
    network = Network.build(encoder, int(y.max()) + 1)
    learner, progress = (
        network.learner,
        Checkpoint.open(name, network.setup | machine.environment(network.setup["backend"])),
    )
    epochs, cost = progress.epochs, progress.cost
    if epochs:
        progress.restore("state", learner.state)
    while not finished(epochs, training):
        rate = learning_rate(epochs, training)
        learner.set_learning_rate(rate)
        wall, core = time.perf_counter(), time.process_time()
        measured = network.train_epoch(x, y, parts.train, np.random.default_rng([spec.seed, len(epochs)]))
        cost.train_seconds += time.perf_counter() - wall
        epochs.append(Epoch(train=measured, penalty=learner.penalty(), learning_rate=rate))
        for part in ("validation",) * bool(len(parts.validation)) + ("test",) * training.track_test:
            rows = getattr(parts, part)
            scores = network.predict(x[rows])
            setattr(epochs[-1], part, Measure.of(y[rows], scores))
            if part == "test" or spec.validation_scores:
                progress.arrays[f"{part}_{len(epochs)}"] = quantize(scores)
        if choose(epochs).get("validation") == len(epochs):
            progress.hold("best", learner.weights)
        progress.hold("state", learner.state)
        cost.core_seconds += time.process_time() - core
        progress.save()

    picks, core = choose(epochs), time.process_time()
    with machine.peak_memory() as memory:
        wall = time.perf_counter()
        progress.arrays[f"test_{len(epochs)}"] = quantize(network.predict(x[parts.test]))
        cost.predict_seconds = time.perf_counter() - wall
    if picks.get("validation", len(epochs)) != len(epochs):
        progress.restore("best", learner.weights)
        if not training.track_test:
            progress.arrays[f"test_{picks['validation']}"] = quantize(network.predict(x[parts.test]))
    extras = learner.extras(encoder(spec.examples), x[parts.test], network.batcher.apply)
    arrays = {f"extra_{name}": array for name, array in extras.items()}
    with files.whole(weights_path(name)) as scratch, scratch.open("wb") as file:
        np.savez(file, *(variable.numpy() for variable in learner.weights))
    kept = {f"{part}_{epoch}" for part in ("test", "validation") for epoch in picks.values()}
    arrays |= {name: progress.arrays[name] for name in sorted(kept & progress.arrays.keys())}
    cost.core_seconds += time.process_time() - core
    cost.predict_megabytes = max(memory)
    cost.parameters = sum(int(np.prod(variable.shape)) for variable in learner.model.trainable_weights)
    return {"epochs": epochs, "picks": picks, "cost": cost, "environment": progress.setup}, arrays


def weights_path(name: str) -> Path:
    """Where a run leaves the weights of the epoch that validation chose."""
    return files.cache_folder("weights") / f"{name}.npz"


def choose(epochs: list[Epoch]) -> dict[Pick, int]:
    """The epoch that each rule picks. Among equals, the first wins."""
    picks: dict[Pick, int] = {"last": len(epochs)}
    for pick, (part, metric) in BEST_BY.items():
        if getattr(epochs[0], part):
            picks[pick] = 1 + int(np.argmax([epoch.value(part, metric) for epoch in epochs]))
    return picks


def finished(epochs: list[Epoch], training: Training) -> bool:
    """Whether the epochs are used up, or early stopping applies."""
    if epochs and training.stop_after and len(epochs) - choose(epochs)["validation"] >= training.stop_after:
        return True
    return len(epochs) >= training.epochs


def learning_rate(epochs: list[Epoch], training: Training) -> float:
    """The next epoch's rate, by the rule of Keras's ``ReduceLROnPlateau`` with its default margin."""
    rate, best, waited = training.learning_rate, np.inf, 0
    for epoch in epochs:
        if training.cut_after and epoch.validation:
            loss = epoch.value("validation", "loss")
            best, waited = (loss, 0) if loss < best - 1e-4 else (best, waited + 1)
            if waited >= training.cut_after:
                rate, waited = rate / 10, 0
    return rate
