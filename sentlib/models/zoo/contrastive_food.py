"""TextCNN, RNN and LSTM encoders for food reviews, and the objectives that they learn under."""

from typing import Any, Literal

from sentlib.models.model import Task, architecture


@architecture("network", "tokens", revision=2, pace=1.2)
def contrastive_food(
    task: Task,
    encoder: Literal["LSTM", "RNN", "TextCNN"] = "LSTM",
    objective: Literal["pairs+words", "pairs", "views", "cross-entropy", "untrained"] = "pairs+words",
    units: int = 128,
    widths: tuple[int, ...] = (3, 4),
    dropout: float = 0.5,
    temperature: float = 0.1,
    masking: float = 0.15,
    word_weight: float = 0.1,
    word_choices: int = 2000,
    trainable: bool = False,
    renormalize: bool = True,
    project: bool = False,
) -> Any:
    """``pairs`` is NT-Xent with pairs formed by label, ``words`` adds the masked-word task, and ``views`` pairs two
    randomly masked copies of a review and uses no label. All but ``cross-entropy`` are read out by a linear probe.

    The masked-word task chooses among the ``word_choices`` commonest words. ``renormalize`` gives ``cross-entropy``
    what the probe has: statistics that were measured with dropout off. ``project`` records a map of the test reviews'
    representations.
    """
    import keras

    from sentlib.models import contrastive, layers

    tokens = layers.token_input()
    words = layers.Words(task, trainable)(tokens)
    drop, relu = keras.layers.Dropout(dropout), keras.layers.ReLU()
    # Padding is zero and nothing is negative after ReLU, so the maxima below need no mask.
    if encoder == "TextCNN":
        steps = layers.join([layers.Convolution(task, units, width, "relu")(words) for width in widths])
        x = drop(keras.ops.max(steps["values"], axis=1))
    elif encoder == "RNN":
        steps = layers.Recurrent(task, "SimpleRNN", units)(words)
        x = drop(relu(keras.layers.Lambda(layers.last_step, (units,))(steps)))
    else:
        steps = layers.Recurrent(task, "LSTM", units)(words)
        x = keras.ops.max(drop(relu(steps["values"])), axis=1)
    normalization = keras.layers.BatchNormalization()
    representation = normalization(x)
    model = keras.Model(tokens, keras.layers.Dense(task.classes, "softmax", dtype="float32")(representation))
    if objective == "cross-entropy" and renormalize:
        return contrastive.Renormalized(model, representation, project, normalization)
    if objective == "cross-entropy":
        return contrastive.Encoding(model, representation, project)
    choices = min(word_choices + 2, len(task.embedding)) if objective == "pairs+words" else 0
    loss = contrastive.Objective(temperature, word_weight, choices)
    return contrastive.Contrastive(model, representation, project, steps["values"], loss, objective, masking)
