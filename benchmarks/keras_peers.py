"""The four networks as they are usually written in Keras. They do not mask, which makes them faster."""

import os
from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops

from sentlib.models.contrastive import Contrastive, Objective
from sentlib.models.learner import Learner


def learner(name: str, embedding: Any) -> Learner:
    """A compiled model, whose step is traced once for all shapes."""
    tf.config.threading.set_intra_op_parallelism_threads(len(os.sched_getaffinity(0)))
    tf.config.threading.set_inter_op_parallelism_threads(len(os.sched_getaffinity(0)))
    tokens = keras.Input((None,), dtype="int32")
    x = layers.Embedding(*embedding.shape, "zeros", weights=[embedding], trainable=name == "bilstm_attention")(tokens)
    if name == "contrastive_food":
        steps = layers.LSTM(128, return_sequences=True)(x)
        x = layers.BatchNormalization()(layers.GlobalMaxPooling1D()(layers.Dropout(0.5)(layers.ReLU()(steps))))
        model = keras.Model(tokens, layers.Dense(3, "softmax")(x))
        made: Learner = Contrastive(model, x, False, steps, Objective(0.1, 0.1, 2002), "pairs+words", 0.15)
    else:
        body = {"gloword": _gloword, "mbi_grumconv": _mbi_grumconv, "bilstm_attention": _attention}[name]
        made = Learner(keras.Model(tokens, layers.Dense(1, "sigmoid")(body(x))))
    made.compile(3 if name == "contrastive_food" else 2, keras.optimizers.Adam())
    return made


def _gloword(x: Any) -> Any:
    x = layers.GlobalMaxPooling1D()(layers.Bidirectional(layers.GRU(128, return_sequences=True))(x))
    for _ in range(2):
        x = layers.Dropout(0.4)(layers.Dense(128, "relu", kernel_regularizer=keras.regularizers.L2(0.001))(x))
    return x


def _mbi_grumconv(x: Any) -> Any:
    for _ in range(6):
        x = layers.Bidirectional(layers.GRU(64, return_sequences=True))(x)
    for filters in (128, 64):
        x = layers.Conv1D(filters, 3, padding="same", activation="relu")(x)
    return layers.Dense(64, "relu")(layers.Dropout(0.3)(layers.GlobalMaxPooling1D()(x)))


def _attention(x: Any) -> Any:
    maps = [layers.Conv1D(128, width, padding="same", activation="tanh")(x) for width in (1, 2, 3)]
    x = layers.MaxPooling1D(2, padding="same")(layers.Concatenate()(maps))
    x = layers.Bidirectional(layers.LSTM(64, return_sequences=True))(x)
    query = ops.concatenate([x[:, -1:, :64], x[:, :1, 64:]], axis=-1)
    scores = layers.Dense(1, use_bias=False)(ops.tanh(layers.Dense(64)(x) + layers.Dense(64)(query)))
    return layers.Dropout(0.2)(ops.sum(ops.softmax(scores, axis=1) * x, axis=1))
