"""MBi-GRUMCONV: a stack of two-way GRUs under two convolutions."""

from typing import Any

from sentlib.models.model import Task, architecture


@architecture("network", "tokens", revision=1, pace=6.0)
def mbi_grumconv(
    task: Task,
    depth: int = 6,
    units: int = 64,
    filters: tuple[int, int] = (128, 64),
    width: int = 3,
    dense: int = 64,
    dropout: float = 0.3,
    trainable: bool = False,
) -> Any:
    """``depth`` two-way GRUs of ``units`` a direction, two convolutions, max pooling, dropout and a dense layer."""
    import keras

    from sentlib.models import layers

    tokens = layers.token_input()
    x = layers.Words(task, trainable)(tokens)
    for _ in range(depth):
        x = layers.Recurrent(task, "GRU", units, two_way=True)(x)
    x = layers.Convolution(task, filters[0], width, "relu")(x)
    x = layers.Convolution(task, filters[1], width, "relu", pool="max")(x)
    x = keras.layers.Dense(dense, "relu")(keras.layers.Dropout(dropout)(x))
    return keras.Model(tokens, layers.probabilities(task)(x))
