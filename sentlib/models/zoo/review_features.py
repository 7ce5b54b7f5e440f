"""The two networks that read one vector for each review."""

from typing import Any, Literal

from sentlib.models.model import Task, architecture


@architecture("network", "means", revision=1, pace=0.15)
def review_network(
    task: Task,
    kind: Literal["biGRU", "CNN"] = "biGRU",
    units: int = 64,
    filters: tuple[int, int] = (32, 64),
    width: int = 3,
) -> Any:
    """The CNN slides along the vector, halving it after each convolution. The biGRU takes it as a single step."""
    import keras

    from sentlib.models import layers

    vector = keras.Input((task.width,))
    if kind == "CNN":
        x = keras.layers.Reshape((task.width, 1))(vector)
        for count in filters:
            x = keras.layers.MaxPooling1D(2, padding="same")(
                keras.layers.Conv1D(count, width, padding="same", activation="relu")(x)
            )
        x = keras.layers.Flatten()(x)
    else:
        x = keras.layers.Bidirectional(keras.layers.GRU(units, unroll=True))(
            keras.layers.Reshape((1, task.width))(vector)
        )
    return keras.Model(vector, layers.probabilities(task)(x))
