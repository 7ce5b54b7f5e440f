"""GloWord: fused word vectors, one encoder, max pooling and two dense layers."""

from typing import Any, Literal

from sentlib.models.model import Task, architecture


@architecture("network", "tokens", revision=1, pace=1.8)
def gloword(
    task: Task,
    encoder: Literal["biGRU", "GRU", "biLSTM", "LSTM", "CNN"] = "biGRU",
    units: int = 128,
    dense: int = 128,
    dropout: float = 0.4,
    l2: float = 0.001,
    width: int = 5,
    trainable: bool = False,
) -> Any:
    """The CNN has ``units`` filters that each span ``width`` words. ``l2`` penalizes the hidden dense kernels."""
    import keras

    from sentlib.models import layers

    tokens = layers.token_input()
    words = layers.Words(task, trainable)(tokens)
    if encoder == "CNN":
        x = layers.Convolution(task, units, width, "relu", pool="max")(words)
    else:
        x = layers.Recurrent(task, encoder.removeprefix("bi"), units, encoder.startswith("bi"), output="max")(words)
    for _ in range(2):
        x = keras.layers.Dense(dense, "relu", kernel_regularizer=keras.regularizers.L2(l2))(x)
        x = keras.layers.Dropout(dropout)(x)
    return keras.Model(tokens, layers.probabilities(task)(x))
