"""The fast layers against Keras's own."""

import sys

import keras
import llvmlite.binding
import numpy as np
import pytest
import tensorflow as tf

from sentlib.models import backend, layers
from sentlib.models.kernels import products
from sentlib.models.model import Task

pytestmark = pytest.mark.usefixtures("float32")
LENGTHS = [7, 0, 1, 12, 2, 12, 5]


def batch(lengths, words=30):
    rng = np.random.default_rng(1)
    tokens = rng.integers(1, words, (len(lengths), max(lengths) + 2)).astype("int32")
    return tokens * (np.arange(tokens.shape[1]) < np.array(lengths)[:, None])


def task(fast):
    embedding = np.random.default_rng(0).normal(size=(30, 6)).astype("float32")
    embedding[0] = 0
    return Task(classes=2, seed=0, width=20, embedding=embedding, fast=fast)


def pair(stack, trainable):
    """The same stack on each path, with the same weights. Biases are made non-zero so that they are tested."""
    models = []
    for fast in (False, True):
        x = tokens = layers.token_input()
        for layer in [layers.Words(task(fast), trainable), *stack(task(fast))]:
            x = layer(x)
        models.append(keras.Model(tokens, x["values"] if isinstance(x, dict) else x))
    rng = np.random.default_rng(2)
    for weight in models[0].trainable_weights:
        if weight.name != "embeddings":
            weight.assign(rng.normal(0, 0.3, weight.shape))
    models[1].set_weights(models[0].get_weights())
    return models


def assert_same(models, tokens, tolerance=2e-5):
    found = []
    for model in models:
        with tf.GradientTape() as tape:
            out = model(tokens, training=True)
            loss = tf.reduce_sum(out * np.random.default_rng(3).normal(size=out.shape).astype("float32"))
        gradients = tape.gradient(loss, model.trainable_weights)
        found.append([out.numpy(), *(tf.convert_to_tensor(gradient).numpy() for gradient in gradients)])
    for stock, fast in zip(*found, strict=True):
        assert np.abs(stock).max() > 1e-3
        np.testing.assert_allclose(fast, stock, atol=tolerance * max(1, np.abs(stock).max()))
    np.testing.assert_allclose(models[1](tokens), found[0][0], atol=tolerance)


@pytest.mark.parametrize("output", ["sequence", "max", "last"])
@pytest.mark.parametrize(("two_way", "trainable"), [(False, False), (True, True)])
@pytest.mark.parametrize("cell", ["GRU", "LSTM", "SimpleRNN"])
def test_recurrent_outputs_and_gradients_match_keras(cell, two_way, trainable, output):
    assert_same(pair(lambda t: [layers.Recurrent(t, cell, 11, two_way, output)], trainable), batch(LENGTHS))


@pytest.mark.parametrize(
    ("cell", "two_way", "output"),
    [("GRU", True, "sequence"), ("LSTM", True, "last"), ("GRU", True, "max"), ("SimpleRNN", False, "last")],
)
def test_recurrent_layers_give_the_same_without_a_mask(cell, two_way, output, monkeypatch):
    monkeypatch.setattr(layers, "AVOID_MASKS", True)
    models = pair(lambda t: [layers.Recurrent(t, cell, 11, two_way, output)], True)
    assert models[0].layers[2].avoids_mask
    assert_same(models, batch(LENGTHS))


@pytest.mark.parametrize(
    ("width", "pool", "trainable"), [(1, 1, True), (2, 2, True), (3, 3, False), (4, "max", True), (5, "max", False)]
)
def test_convolution_outputs_and_gradients_match_keras(width, pool, trainable):
    assert_same(pair(lambda t: [layers.Convolution(t, 9, width, "tanh", pool)], trainable), batch(LENGTHS))


def stacked(t):
    return [
        layers.Convolution(t, 5, 2, "tanh", pool=2),
        layers.Recurrent(t, "GRU", 4, two_way=True),
        layers.Recurrent(t, "LSTM", 3, two_way=True),
        layers.Convolution(t, 6, 3, "relu", pool="max"),
    ]


def test_stacked_layers_match_keras():
    assert_same(pair(stacked, True), batch(LENGTHS))


@pytest.mark.parametrize("cell", ["GRU", "LSTM", "SimpleRNN"])
def test_a_very_long_review_matches_keras(cell):
    models = pair(lambda t: [layers.Recurrent(t, cell, 3, True, "last")], True)
    tokens = batch([2500, 1])

    def measure(model):
        with tf.GradientTape() as tape:
            out = model(tokens, training=True)
        return [out, *map(tf.convert_to_tensor, tape.gradient(out, model.trainable_weights))]

    for stock, fast in zip(tf.function(measure, autograph=False)(models[0]), measure(models[1]), strict=True):
        np.testing.assert_allclose(fast, stock, atol=5e-5)


def test_a_prediction_does_not_depend_on_its_batch():
    tokens = batch(LENGTHS)
    for model in pair(stacked, True):
        alone = [model(row[None, : max(length, 1)])[0] for row, length in zip(tokens, LENGTHS, strict=True)]
        np.testing.assert_allclose(model(tokens), alone, atol=1e-5)


def test_two_threads_give_the_same_bits(monkeypatch):
    model, found = pair(stacked, True)[1], []
    for threads in ("1", "2"):
        monkeypatch.setenv("SENTLIB_THREADS", threads)
        with tf.GradientTape() as tape:
            out = model(batch(LENGTHS), training=True)
        found.append([tf.convert_to_tensor(g).numpy().tobytes() for g in tape.gradient(out, model.trainable_weights)])
    assert found[0] == found[1]


@pytest.fixture
def bfloat16(float32, monkeypatch):
    monkeypatch.delenv("SENTLIB_FLOAT32")
    if not llvmlite.binding.get_host_cpu_features().get("avx512bf16") or sys.platform != "linux":
        pytest.skip("This processor has no bfloat16.")
    assert products.routine(), "This TensorFlow no longer exports oneDNN's bfloat16 product."
    return products.routine()


@pytest.mark.parametrize("shape", [(0, 3, 2), (1, 1, 1), (7, 5, 3), (600, 33, 70)])
def test_bfloat16_products_round_their_factors_and_nothing_else(bfloat16, shape):
    rng = np.random.default_rng(0)
    a, b, c = (rng.standard_normal(size, "float32") for size in (shape[:2], shape[1:], shape[::2]))
    left, right, other = (tf.cast(matrix, tf.bfloat16).numpy().astype(float) for matrix in (a, b, c))
    np.testing.assert_allclose(products.times(bfloat16, a, b), left @ right, atol=2e-4)
    np.testing.assert_allclose(products.transposed_times(bfloat16, a, c), left.T @ other, atol=2e-4)


def test_bfloat16_layers_stay_near_keras_and_ignore_their_batch(bfloat16):
    """There is no pooling here, since rounding may change which of two near values is the maximum."""

    def smooth(t):
        cells = (layers.Recurrent(t, cell, 5, two_way=True) for cell in ("GRU", "SimpleRNN", "LSTM"))
        return [*cells, layers.Convolution(t, 6, 3, "tanh")]

    models, tokens = pair(smooth, True), batch(LENGTHS)
    assert_same(models, tokens, 2e-2)
    assert np.abs(models[0](tokens) - models[1](tokens)).max() > 1e-4
    np.testing.assert_allclose(models[1](tokens)[0, :7], models[1](tokens[:1, :7])[0], atol=1e-5)


def test_only_a_model_on_the_kernels_is_said_to_round(bfloat16, monkeypatch):
    stock, fast = pair(stacked, True)
    dense = keras.Sequential([keras.layers.Dense(1)])
    assert [backend.rounds_products(model) for model in (stock, fast, dense)] == [False, True, False]
    assert backend.rounds_products(keras.Sequential([fast]))
    monkeypatch.setenv("SENTLIB_FLOAT32", "1")
    assert not backend.rounds_products(fast)


def test_tanh_is_accurate():
    from sentlib.models.kernels.cells import tanh

    x = np.linspace(-12, 12, 4001, dtype="float32")
    np.testing.assert_allclose([tanh(value) for value in x], np.tanh(x.astype(float)), atol=5e-7)
