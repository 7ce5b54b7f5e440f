"""Train every network for a moment on made-up numbers.

Run as a script, it prints the results as JSON. With the argument ``gpu`` it takes the GPU's path, on the CPU.
"""

import json
import sys

import numpy as np

from sentlib.models import backend
from sentlib.models.learner import Learner
from sentlib.models.model import Task, packaged

VARIANTS = {
    "gloword": [{"units": 4, "dense": 16, "encoder": name} for name in ("biGRU", "CNN")],
    "mbi_grumconv": [{"depth": 2, "units": 3, "filters": (8, 8), "dense": 8}],
    "bilstm_attention": [{"filters": 3, "units": 4, "variant": name} for name in ("attention", "MLP")],
    "contrastive_food": [
        {"units": 5, "encoder": name, "objective": objective}
        for name, objective in (("LSTM", "pairs+words"), ("RNN", "views"), ("TextCNN", "cross-entropy"))
    ],
    "review_network": [{"units": 3, "filters": (4, 4), "kind": name} for name in ("biGRU", "CNN")],
}
CASES = {
    f"{name} revision {packaged()[name].revision} {json.dumps(settings)}": packaged()[name].configure(**settings)
    for name, variants in VARIANTS.items()
    for settings in variants
}


def train(model):
    """Return one review's probabilities before and after six steps, on three classes."""
    rng, setup = np.random.default_rng(0), backend.start("fast", 0)
    kernels, y = setup["layers"] == "kernels", np.arange(12, dtype="int32") % 3
    embedding = np.pad(rng.normal(size=(18, 4)), ((2, 0), (0, 0))).astype("float32")
    x = (rng.integers(2, 8, (12, 6)) + 6 * y[:, None]).astype("int32") * (np.arange(6) <= np.arange(12)[:, None] % 5)
    x = x if model.reads == "tokens" else (x / 20).astype("float32")
    built = model.build(Task(3, 0, 6, embedding, kernels))
    learner = built if isinstance(built, Learner) else Learner(built)
    learner.compile(3, backend.adam(0.02, kernels))
    before = learner.predict(x)
    loss, counts = learner.train_epoch([(x, y)] * 6, rng)
    assert np.isfinite(loss)
    assert counts.sum() == 72
    return {"before": before[4].round(4).tolist(), "after": learner.predict(x)[4].round(4).tolist(), **setup}


if __name__ == "__main__":
    if sys.argv[1:] == ["gpu"]:
        backend.gpu = lambda: "no real GPU"
    print(json.dumps({name: train(model) for name, model in CASES.items()}, indent=1))
