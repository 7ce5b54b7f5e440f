"""What a run leaves behind. ``docs/records.md`` describes the format."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import softmax

from sentlib.errors import InputError
from sentlib.runs.spec import Spec
from sentlib.stats import METRICS, confusion

FORMAT = 1
STEPS_PER_UNIT = 128
Pick = Literal["last", "validation", "test", "test_f1"]


class Measure(BaseModel):
    """Mean loss, and counts of true class (rows) by predicted class (columns)."""

    loss: float
    confusion: list[list[int]]

    @classmethod
    def of(cls, labels: NDArray[Any], probabilities: NDArray[Any]) -> "Measure":
        """Measure predicted probabilities. The loss is plain cross-entropy."""
        counts = confusion(labels, probabilities.argmax(axis=1), probabilities.shape[1])
        likelihood = probabilities[np.arange(len(labels)), labels].clip(1e-7)
        return cls(loss=-np.log(likelihood).mean(), confusion=counts.tolist())


class Epoch(BaseModel):
    """``train`` is a running measure, with dropout on and ``penalty`` in its loss."""

    train: Measure
    validation: Measure | None = None
    test: Measure | None = None
    penalty: float
    learning_rate: float

    def value(self, part: str, metric: str) -> float:
        """A part's score in percent, or its loss with the penalty, as Keras reports it."""
        measured: Measure = getattr(self, part)
        if metric == "loss":
            return measured.loss + (0 if part == "train" else self.penalty)
        return 100 * float(METRICS[metric](np.array(measured.confusion)))


class Cost(BaseModel):
    """``train_seconds`` is wall time without validation. ``core_seconds`` is processor time for the whole run."""

    train_seconds: float = 0
    predict_seconds: float = 0
    core_seconds: float = 0
    peak_megabytes: float = 0
    predict_megabytes: float = 0
    parameters: int | None = None


class Facts(BaseModel):
    """The JSON part of a record. ``picks`` gives the epoch, counted from 1, that each rule chose."""

    format: int = FORMAT
    key: str
    spec: Spec
    settings: dict[str, Any]
    environment: dict[str, Any]
    train_size: int
    scores: Literal["probability", "decision"] = "probability"
    epochs: list[Epoch] = []
    picks: dict[Pick, int] = {}
    cost: Cost

    @property
    def on_gpu(self) -> bool:
        """Whether the run was made on a GPU."""
        return bool(self.environment.get("device", "CPU") != "CPU")


@dataclass(frozen=True)
class Record:
    """A run's facts, its arrays, and the arrays of its split, which many records share."""

    facts: Facts
    arrays: dict[str, NDArray[Any]]
    split: dict[str, NDArray[Any]]

    @cached_property
    def classes(self) -> list[str]:
        """The names of the classes. With two, the second is the positive one."""
        return [str(name) for name in self.split["classes"]]

    def rows(self, part: str = "test") -> NDArray[Any]:
        """The ids of the test or validation reviews."""
        return self.split[f"{part}_rows"]

    def labels(self, part: str = "test") -> NDArray[Any]:
        """Their true classes."""
        return self.split[f"{part}_labels"]

    def scores(self, pick: Pick = "last", part: str = "test") -> NDArray[np.float64]:
        """Reviews by classes: probabilities, or decision values relative to the first class."""
        name = f"{part}_{self.facts.picks.get(pick)}"
        if name not in self.arrays:
            raise InputError(f"The run {self.facts.spec} kept no {part} scores for the epoch rule {pick!r}.")
        values: NDArray[np.float64] = self.arrays[name] / STEPS_PER_UNIT
        return softmax(values, axis=1) if self.facts.scores == "probability" else values

    def extra(self, name: str) -> NDArray[Any]:
        """A named array that the model or survey recorded."""
        return self.arrays[f"extra_{name}"]


def quantize(scores: NDArray[Any], probabilities: bool = True) -> NDArray[np.int16]:
    """Store log-odds against the first class in steps of 1/128, without changing any decision.

    >>> quantize(np.array([[0.4999, 0.5001], [0.5, 0.5]])).tolist()
    [[0, 1], [0, 0]]
    """
    values = np.log(np.clip(scores, 1e-9, None)) if probabilities else scores
    steps = np.clip(np.rint((values - values[:, :1]) * STEPS_PER_UNIT), -32_000, 32_000).astype(np.int16)
    decided = scores.argmax(axis=1)
    changed = np.flatnonzero(steps.argmax(axis=1) != decided)
    steps[changed, decided[changed]] = steps[changed].max(axis=1) + 1
    return np.asfortranarray(steps)
