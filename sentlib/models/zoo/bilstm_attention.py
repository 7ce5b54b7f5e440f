"""The convolution and BiLSTM hybrid with Bahdanau attention, and the four models that it is set against."""

from typing import Any, Literal

from sentlib.models.model import Task, architecture


@architecture("network", "tokens", revision=1, pace=4.0)
def bilstm_attention(
    task: Task,
    variant: Literal["attention", "hybrid", "CNN", "LSTM", "MLP"] = "attention",
    filters: int = 128,
    units: int = 64,
    attention: int = 64,
    pool: int = 2,
    dropout: float = 0.2,
    l2: float = 0.0001,
    trainable: bool = True,
) -> Any:
    """``units`` sizes the LSTMs and the MLP's hidden layer. ``l2`` penalizes the dense kernels."""
    import keras

    from sentlib.models import layers
    from sentlib.models.attention import Attention, Attentive, Flattened

    penalty = keras.regularizers.L2(l2)
    tokens = layers.token_input()
    words = layers.Words(task, trainable, dense=variant == "MLP")(tokens)
    if variant == "MLP":
        x = Flattened(task.width, units, penalty)(words)
    elif variant == "LSTM":
        x = layers.Recurrent(task, "LSTM", units, output="last")(words)
    else:
        pooling: Any = "max" if variant == "CNN" else pool
        x = layers.join([layers.Convolution(task, filters, width, "tanh", pooling)(words) for width in (1, 2, 3)])
    if variant == "hybrid":
        x = layers.Recurrent(task, "LSTM", units, two_way=True, output="last")(x)
    elif variant == "attention":
        x, weights = Attention(attention, penalty)(layers.Recurrent(task, "LSTM", units, two_way=True)(x))
    model = keras.Model(tokens, layers.probabilities(task, penalty)(keras.layers.Dropout(dropout)(x)))
    return Attentive(model, keras.Model(tokens, weights)) if variant == "attention" else model
