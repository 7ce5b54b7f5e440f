"""Keep a trained model in a file, and apply it to raw text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from sentlib import files
from sentlib.errors import InputError
from sentlib.runs import checkpoint, networks
from sentlib.runs.encoder import Encoder
from sentlib.runs.execute import estimate, execute, labelled
from sentlib.runs.spec import Spec


@dataclass
class Kept:
    """A fitted encoder with an estimator or a network's weights."""

    encoder: Encoder
    classes: list[str]
    fitted: Any
    _network: networks.Network | None = field(default=None, repr=False)

    def predict(self, texts: Iterable[str]) -> pd.DataFrame:
        """Each text's ``label``, and a ``score_CLASS`` for each class: a probability, or an SVM's decision value."""
        x = self.encoder([texts] if isinstance(texts, str) else list(texts))
        if not len(x):
            scores = np.zeros((0, len(self.classes)))
        elif self.encoder.spec.model.kind == "estimator":
            scores, _ = estimate(self.fitted, x)
        else:
            if self._network is None:
                self._network = networks.Network.build(self.encoder, len(self.classes))
                for variable, value in zip(self._network.learner.weights, self.fitted, strict=True):
                    variable.assign(value)
            scores = self._network.predict(x)
        table = pd.DataFrame(scores, columns=[f"score_{name}" for name in self.classes])
        table.insert(0, "label", np.array(self.classes)[scores.argmax(axis=1)])
        return table


def keep(spec: Spec, path: str | Path) -> None:
    """Write a spec's trained model to a file, at the epoch that validation chose.

    A network is trained now unless this machine's cache has its weights. An estimator is always fitted again.
    """
    if spec.model.kind == "survey":
        raise InputError(f"{spec.model.name} is a survey of the corpus, so there is no model to keep.")
    reviews = spec.corpus.reviews()
    parts, (classes, y) = spec.split.divide(reviews), labelled(reviews)
    encoder, x = Encoder.fit(spec, reviews.text, parts)
    if spec.model.kind == "estimator":
        fitted = spec.model.build(encoder.task(len(classes))).fit(x[parts.train], y[parts.train])
    else:
        if not networks.weights_path(spec.key).exists():
            execute(spec)
            checkpoint.discard(spec.key)
        with np.load(networks.weights_path(spec.key)) as weights:
            fitted = list(weights.values())
    with files.whole(Path(path)) as scratch:
        scratch.write_bytes(cloudpickle.dumps(Kept(encoder, classes, fitted)))


def load(path: str | Path) -> Kept:
    """Read what :func:`keep` wrote. The file holds code, so load only files that you trust."""
    kept: Kept = cloudpickle.loads(Path(path).read_bytes())
    return kept
