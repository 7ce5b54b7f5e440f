"""How long runs will take, judged by the most similar records from the same kind of device."""

from collections.abc import Iterable
from contextlib import suppress

from sentlib.errors import DamagedRecordError
from sentlib.models.kernels import threads
from sentlib.runs.record import Facts
from sentlib.runs.spec import Spec
from sentlib.runs.store import Store
from sentlib.runs.workers import gpus

STOCK_SLOWDOWN = {"fixed": 5.0, "length": 3.0}


def forecast(specs: Iterable[Spec], store: Store) -> dict[str, float]:
    """Core-seconds for each key. Word vectors, which are trained once and shared, are not counted."""
    known = []
    for key in store:
        with suppress(DamagedRecordError):
            known.append(store.load(key).facts)
    has_gpu = bool(gpus())
    known = [facts for facts in known if facts.on_gpu == has_gpu or facts.spec.model.kind != "network"]
    return {spec.key: _seconds(spec, known) for spec in specs}


def busy_cores(spec: Spec, workers: int) -> int:
    """How many cores are at work while a spec trains. A timed run is alone, and only a network can use a spare core."""
    if not spec.timed:
        return workers
    return min(threads.MOST, workers) if spec.model.kind == "network" else 1


def _seconds(spec: Spec, known: list[Facts]) -> float:
    epochs = spec.training.epochs if spec.model.kind == "network" else 1
    alike = [facts for facts in known if _family(facts.spec) == _family(spec)]
    if not alike:
        slowdown = STOCK_SLOWDOWN[spec.training.batching] if spec.training.layers == "stock" else 1
        return spec.model.architecture.pace * slowdown * epochs * _training_rows(spec) / 1000
    nearest = min(alike, key=lambda facts: len(_traits(facts.spec) ^ _traits(spec)))
    done = len(nearest.epochs) or 1
    epochs = min(epochs, done) if spec.training.stop_after else epochs
    return nearest.cost.core_seconds * epochs / done * _training_rows(spec) / nearest.train_size


def _family(spec: Spec) -> tuple[str, ...]:
    return spec.model.name, spec.training.layers, spec.training.batching


def _traits(spec: Spec) -> set[str]:
    return {*map(str, spec.model.settings.items()), *(source.key for source in spec.vectors), str(spec.text)}


def _training_rows(spec: Spec) -> float:
    split = spec.split
    held_out = {"random": split.test, "official": 0.5}.get(split.kind, 1 / split.folds)
    return split.train_size or spec.corpus.rows * (1 - held_out) * (1 - split.validation)
