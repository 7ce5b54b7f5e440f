"""Make the kernels differentiable TensorFlow operations."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from sentlib.models.kernels import convolution as _convolution
from sentlib.models.kernels import recurrent as _recurrent


def distinct(tokens: Any) -> tuple[Any, Any]:
    """A batch's distinct tokens, and each token's place among them."""
    words, places = tf.unique(tf.reshape(tokens, [-1]))
    return words, tf.reshape(places, tf.shape(tokens))


def recurrent(sequence: dict[str, Any], weights: list[Any], cell: str, output: str, training: bool) -> Any:
    """Run a recurrent layer from a stock layer's weights."""
    channels = len(weights) // 3 * weights[1].shape[0]
    shape = (None, None, channels) if output == "sequence" else (None, channels)
    return _apply(partial(_recurrent.run, cell=cell, output=output), sequence, weights, shape, training)


def convolution(sequence: dict[str, Any], weights: list[Any], pool: int, training: bool) -> Any:
    """Run a convolution from a stock layer's weights."""
    shape = (None, None, weights[1].shape[0]) if pool else (None, weights[1].shape[0])
    return _apply(partial(_convolution.run, pool=pool), sequence, weights, shape, training)


def _apply(run: Callable[..., Any], sequence: dict[str, Any], weights: list[Any], shape: Any, training: bool) -> Any:
    keep, frozen = sequence["keep"], "frozen_rows" in sequence
    if "index" in sequence:
        table, index = sequence["frozen_rows" if frozen else "rows"], sequence["index"]
    else:
        table = tf.reshape(sequence["values"], [-1, sequence["values"].shape[-1]])
        index = tf.reshape(tf.range(tf.size(keep)), tf.shape(keep))
    lengths = tf.reduce_sum(tf.cast(keep, tf.int32), axis=1)
    # What the backward pass needs stays here: handing it through TensorFlow would copy it twice.
    waiting: dict[int, Callable[[Any], list[Any]]] = {}
    tickets = itertools.count()

    def forward(index: Any, lengths: Any, table: Any, *weights: Any) -> tuple[Any, Any]:
        out, backward = run(table, index.copy(), lengths.copy(), weights, training=training, table_gradient=not frozen)
        ticket = next(tickets)
        waiting.clear()
        if training:
            waiting[ticket] = backward
        return out, np.int64(ticket)

    def backward(ticket: Any, dout: Any) -> list[Any]:
        if int(ticket) not in waiting:
            raise RuntimeError("A fast layer gives one gradient, for its latest call with training=True.")
        return waiting.pop(int(ticket))(dout)

    @tf.custom_gradient
    def operation(*inputs: Any) -> Any:
        out, ticket = tf.numpy_function(forward, [index, lengths, *inputs], [tf.float32, tf.int64])

        def gradient(dout: Any) -> list[Any]:
            found = tf.numpy_function(backward, [ticket, tf.convert_to_tensor(dout)], [tf.float32] * len(inputs))
            shaped = [tf.ensure_shape(d, given.shape) for d, given in zip(found[1:], inputs[1:], strict=True)]
            return [None if frozen else tf.ensure_shape(found[0], inputs[0].shape), *shaped]

        return tf.ensure_shape(out, shape), gradient

    return operation(table, *(tf.convert_to_tensor(weight) for weight in weights))
