import pytest

from sentlib import Spec
from sentlib.models.zoo.classical import bag_of_words
from sentlib.runs.execute import execute
from sentlib.runs.forecast import busy_cores, forecast
from sentlib.runs.store import Store


def test_a_forecast_follows_the_record_of_a_like_run(corpus, tmp_path):
    spec, store = Spec(model=bag_of_words(), corpus=corpus), Store(tmp_path)
    record = execute(spec)
    record.facts.cost.core_seconds = 1000
    store.save(record)
    same, smaller = spec.but(seed=1), spec.but(train_size=record.facts.train_size // 4)
    assert forecast([same, smaller], store) == pytest.approx({same.key: 1000, smaller.key: 250}, rel=0.05)


@pytest.mark.parametrize(("devices", "followed"), [("", False), ("0", True)])
def test_a_gpus_time_is_no_guide_to_a_cpus(spec, tmp_path, monkeypatch, devices, followed):
    record, store = execute(Spec(model=bag_of_words(), corpus=spec.corpus)), Store(tmp_path)
    record.facts.spec, record.facts.key = (network := spec.but(epochs=1)), network.key
    record.facts.cost.core_seconds, record.facts.environment["device"] = 1000, "A graphics card"
    store.save(record)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", devices)
    assert (forecast([network], store)[network.key] > 500) == followed


def test_a_timed_run_leaves_cores_idle(spec):
    linear = Spec(model=bag_of_words(), corpus=spec.corpus, timed=True)
    assert [busy_cores(each, 8) for each in (spec, spec.but(timed=True), linear)] == [8, 2, 1]
    assert busy_cores(spec.but(timed=True), 1) == 1
