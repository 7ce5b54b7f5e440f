"""Carry out one spec in this process."""

import time
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentlib.models.zoo.surveys import Surveyed
from sentlib.runs import inputs, machine, networks
from sentlib.runs.encoder import Encoder
from sentlib.runs.record import Cost, Facts, Record, quantize
from sentlib.runs.spec import Spec
from sentlib.runs.splits import Parts


def prepare(spec: Spec) -> None:
    """Fill the cache with the inputs that this run shares with others."""
    test = spec.split.divide(spec.corpus.reviews()).test
    if spec.features:
        inputs.feature_table(spec.corpus, spec.features)
    if spec.text:
        inputs.tokens(spec.corpus, spec.text)
        for source in spec.vectors:
            inputs.word_vectors(spec.corpus, spec.text, source, test)


def labelled(reviews: pd.DataFrame) -> tuple[list[str], NDArray[np.int32]]:
    """The classes in alphabetical order, which puts ``positive`` after ``negative``, and each review's class."""
    codes, classes = reviews.label.factorize(sort=True)
    return list(classes), codes.astype(np.int32)


def execute(spec: Spec, name: str | None = None) -> Record:
    """Train and score. ``name`` is what the run's checkpoint is called, by default its key."""
    with machine.peak_memory() as memory:
        reviews = spec.corpus.reviews()
        parts = spec.split.divide(reviews)
        classes, y = labelled(reviews)
        if spec.model.kind == "survey":
            facts, arrays = _survey(spec, reviews, y)
        else:
            encoder, x = Encoder.fit(spec, reviews.text, parts)
            del reviews
            if spec.model.kind == "network":
                facts, arrays = networks.train(encoder, x, y, parts, name or spec.key)
            else:
                facts, arrays = _fit_estimator(encoder, x, y, parts)
    facts["cost"].peak_megabytes = max(memory)
    split = {"classes": np.array(classes)}
    for part, rows in (("test", parts.test), ("validation", parts.validation)):
        split |= {f"{part}_rows": rows.astype(np.int32), f"{part}_labels": y[rows].astype(np.int16)}
    settings = spec.model.architecture.resolve(**spec.model.settings).model_dump(mode="json")
    return Record(
        Facts(key=spec.key, spec=spec, settings=settings, train_size=len(parts.train), **facts), arrays, split
    )


def _survey(spec: Spec, reviews: pd.DataFrame, y: NDArray[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    core = time.process_time()
    tokens = inputs.tokens(spec.corpus, spec.text) if spec.text else None
    features = inputs.feature_table(spec.corpus, spec.features) if spec.features else None
    found = spec.model.build(Surveyed(reviews, y, tokens, features)) | {"labels": y.astype(np.int16)}
    facts = {"cost": Cost(core_seconds=time.process_time() - core), "environment": machine.environment()}
    return facts, {f"extra_{name}": np.asarray(array) for name, array in found.items()}


def estimate(estimator: Any, x: NDArray[Any]) -> tuple[NDArray[Any], bool]:
    """A fitted estimator's scores, reviews by classes, and whether they are probabilities."""
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(x), True
    values = estimator.decision_function(x)
    return (np.column_stack([np.zeros(len(values)), values]) if values.ndim == 1 else values), False


def _fit_estimator(
    encoder: Encoder, x: NDArray[Any], y: NDArray[Any], parts: Parts
) -> tuple[dict[str, Any], dict[str, Any]]:
    estimator = encoder.spec.model.build(encoder.task(int(y.max()) + 1))
    start, core = time.perf_counter(), time.process_time()
    estimator.fit(x[parts.train], y[parts.train])
    fitted = time.perf_counter()
    scores, probabilities = estimate(estimator, x[parts.test])
    cost = Cost(train_seconds=fitted - start, predict_seconds=time.perf_counter() - fitted)
    arrays = {"test_1": quantize(scores, probabilities)}
    if encoder.spec.validation_scores:
        arrays["validation_1"] = quantize(*estimate(estimator, x[parts.validation]))
    cost.core_seconds = time.process_time() - core
    final = estimator[-1] if hasattr(estimator, "steps") else estimator
    if hasattr(final, "coef_"):
        cost.parameters = int(final.coef_.size + np.size(final.intercept_))
    return {
        "scores": "probability" if probabilities else "decision",
        "picks": dict.fromkeys(["last", *networks.BEST_BY], 1),
        "cost": cost,
        "environment": {"implementation": type(final).__module__.partition(".")[0], "device": "CPU"}
        | machine.environment(),
    }, arrays
