import json
import os
import subprocess
import sys
from pathlib import Path

import architectures
import keras
import numpy as np
import pytest
import tensorflow as tf

from sentlib import Features, Spec, estimator
from sentlib.models import backend, contrastive
from sentlib.models.attention import Attention
from sentlib.models.kernels.adam import FusedAdam
from sentlib.models.model import Task, packaged
from sentlib.models.zoo.classical import bag_of_words, classical, majority, vader
from sentlib.models.zoo.contrastive_food import contrastive_food
from sentlib.runs.execute import execute

GOLDEN = json.loads((Path(__file__).parent / "golden.json").read_text())


@pytest.mark.parametrize("case", architectures.CASES)
def test_a_network_changes_only_with_its_revision(case, float32):
    """After a change, raise the revision and run:
    SENTLIB_FLOAT32=1 python tests/architectures.py > tests/models/golden.json
    """
    found = architectures.train(architectures.CASES[case])
    assert found["before"] + found["after"] == pytest.approx(GOLDEN[case]["before"] + GOLDEN[case]["after"], abs=2e-3)


def test_jax_trains_every_network_on_the_gpus_path():
    assert set(architectures.VARIANTS) == {name for name, made in packaged().items() if made.kind == "network"}
    command = [sys.executable, architectures.__file__, "gpu"]
    # Optimizing would take longer than the six steps that follow it.
    environment = os.environ | {"KERAS_BACKEND": "jax", "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    for found in json.loads(done.stdout).values():
        assert (found["backend"], found["precision"], found["layers"]) == ("jax", "mixed_float16", "stock")
        assert found["after"] != pytest.approx(found["before"], abs=1e-3)


def test_classical_models_learn_three_classes(spec):
    means = spec.but(model=classical(), features=Features.all(), vectors=(spec.vectors[0].but(epochs=60),))
    specs = [
        means.but(model=classical(kind=kind))
        for kind in ("SVM", "random forest", "KNN", "logistic regression", "naive Bayes")
    ]
    specs += [
        Spec(model=bag_of_words(kind=kind), corpus=spec.corpus)
        for kind in ("logistic regression", "NB-SVM", "naive Bayes")
    ]

    def accuracy(each):
        record = execute(each)
        return np.mean(record.scores().argmax(axis=1) == record.labels())

    assert min(map(accuracy, specs)) > 0.85
    assert accuracy(Spec(model=majority(), corpus=spec.corpus, split=spec.split)) == pytest.approx(1 / 3)
    assert accuracy(Spec(model=vader(), corpus=spec.corpus, split=spec.split)) > 0.55


def test_nt_xent_on_a_worked_example():
    """Two partners at cosine 0.6, and a lone review at cosines 0 and 0.8 from them, at temperature 0.5."""
    vectors = np.array([[2, 0], [3, 4], [0, 1]], "float32")
    expected = (np.log(1 + np.exp(0 - 1.2)) + np.log(1 + np.exp(1.6 - 1.2))) / 2
    assert float(contrastive.nt_xent(vectors, np.array([0, 0, 1]), 0.5)) == pytest.approx(expected, rel=1e-5)
    assert float(contrastive.nt_xent(vectors, np.array([0, 1, 2]), 0.5)) == 0


@pytest.mark.parametrize("renormalize", [True, False])
def test_cross_entropy_is_tested_on_centred_representations(renormalize):
    rng = np.random.default_rng(0)
    x, y = rng.integers(1, 20, (64, 30), "int32"), np.arange(64, dtype="int32") % 3
    backend.start("stock", 0)
    model = contrastive_food(objective="cross-entropy", units=6, renormalize=renormalize)
    learner = model.build(Task(3, 0, 30, rng.normal(size=(20, 4)).astype("float32"), False))
    learner.compile(3, keras.optimizers.Adam(0.0))
    learner.train_epoch([(x[:40], y[:40]), (x[40:], y[40:])], rng)
    assert (abs(learner.encode(x).mean(axis=0)).max() < 1e-3) == renormalize


def test_masking_prefers_words_tied_to_the_label():
    y = np.arange(4000, dtype="int32") % 2
    x = np.column_stack([2 + y, *[np.full(4000, 4)] * 3, np.full(4000, 9), np.zeros(4000)]).astype("int32")
    shown, hidden = contrastive.hide_words(x, contrastive.label_ties([(x, y)], 5, 2), 0.15, np.random.default_rng(0))
    shares = (shown != x).mean(axis=0)
    assert shares[:5].mean() == pytest.approx(0.15, abs=0.01)
    assert shares[0] > 3 * shares[1] > 0 == shares[4] == shares[5]
    assert hidden[hidden[:, 1] > 0, 1].tolist() == x[shown != x].tolist()


def test_attention_is_bahdanaus_and_ignores_padding():
    values, layer = np.random.default_rng(0).normal(size=(1, 5, 4)).astype("float32"), Attention(3)
    context, weights = layer({"values": values, "keep": np.arange(5)[None] < 3})
    key, query, score = (dense.kernel.numpy() for dense in (layer.key, layer.query, layer.score))
    real = values[0, :3]
    odds = np.exp(np.tanh(real @ key + np.concatenate([real[-1, :2], real[0, 2:]]) @ query) @ score)[:, 0]
    np.testing.assert_allclose(weights[0], [*(odds / odds.sum()), 0, 0], atol=1e-6)
    np.testing.assert_allclose(context[0], odds / odds.sum() @ real, atol=1e-6)


def test_fused_adam_is_kerass_adam():
    found = []
    for optimizer in (keras.optimizers.Adam(0.1), FusedAdam(0.1)):
        variable = keras.Variable(np.ones((3, 2), "float32"))
        for rows in ([0, 2, 2], [1, 1, 0], [0, 0, 0]):
            dense = tf.convert_to_tensor(tf.IndexedSlices(tf.ones((3, 2)) * 0.3, tf.constant(rows), (3, 2)))
            optimizer.apply([dense], [variable])
        found.append(variable.numpy())
    np.testing.assert_allclose(*found, atol=1e-5)


def test_a_users_model_is_keyed_by_all_of_its_source(tmp_path):
    def key(body="return helper(SIZE)", helper="return size", size=1):
        source = f"SIZE = {size}\ndef helper(size):\n    {helper}\ndef mine(task):\n    {body}\n"
        (path := tmp_path / f"cell{len(list(tmp_path.iterdir()))}.py").write_text(source)
        exec(compile(source, path, "exec"), namespace := {"__name__": "__main__"})
        return estimator(namespace["mine"])().key

    assert key() == key(body="return helper( SIZE )  # a remark")
    assert len({key(), key(body="return helper(SIZE + 1)"), key(helper="return -size"), key(size=2)}) == 4


def test_a_users_model_is_keyed_by_its_dataclass(tmp_path):
    def key(fields):
        source = f"from dataclasses import *\n@dataclass\nclass Sizes:\n    {fields}\ndef mine(task):\n    Sizes()\n"
        (path := tmp_path / f"cell{len(list(tmp_path.iterdir()))}.py").write_text(source)
        exec(compile(source, path, "exec"), namespace := {"__name__": "__main__"})
        return estimator(namespace["mine"])().key

    factory = "units: list = field(default_factory=lambda: [{}])".format
    assert key("units: int = 1") == key("units: int = 1  # a remark")
    assert len({key("units: int = 1"), key("units: int = 2"), key(factory(1)), key(factory(2))}) == 4
