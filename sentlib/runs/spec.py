"""The frozen description of one run. Its hash is the key of the run's record."""

from typing import Any, Literal, Self

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from sentlib.corpora.corpus import Corpus
from sentlib.features.choice import Features
from sentlib.models.model import Model
from sentlib.runs.splits import Split
from sentlib.text.recipes import Text
from sentlib.values import Frozen
from sentlib.vectors.sources import Pretrained, Word2Vec


class Training(Frozen):
    """How a network is trained. The optimizer is Adam.

    Attributes
    ----------
    layers
        ``fast`` takes the CPU kernels under TensorFlow, and stock layers on a GPU, in mixed precision
        unless the backend is PyTorch.
        ``stock`` is always Keras's own layers in float32.
    batching
        ``length`` batches reviews of like length. ``fixed`` pads every review to the most tokens.
    mask
        With ``False``, padding is fixed and the model reads it as words whose vectors are zero.
    track_test
        Score the test part after every epoch, to replay a paper that chose its epoch there.
    stop_after
        Stop once validation accuracy has not risen for this many epochs.
    cut_after
        Divide the learning rate by ten once validation loss has not fallen for this many epochs.
    """

    epochs: PositiveInt = 10
    batch_size: PositiveInt = 128
    learning_rate: PositiveFloat = 0.001
    layers: Literal["fast", "stock"] = "fast"
    batching: Literal["length", "fixed"] = "length"
    mask: bool = True
    track_test: bool = False
    stop_after: PositiveInt | None = None
    cut_after: PositiveInt | None = None


class Spec(Frozen):
    """Everything that decides a run's result.

    Attributes
    ----------
    text
        With ``None``, an estimator reads raw text.
    vectors
        Several sets are joined side by side.
    features
        Columns to add to each review's mean vector.
    seed
        Changes initial weights and batch order, and never the split.
    validation_scores
        Keep a score for each validation review too.
    examples
        Sentences for which the model records its extras, such as attention weights.
    timed
        Run alone, after the others, so that the times mean something.
    """

    model: Model
    corpus: Corpus
    text: Text | None = None
    vectors: tuple[Pretrained | Word2Vec, ...] = ()
    features: Features | None = None
    split: Split = Split()
    training: Training = Training()
    seed: NonNegativeInt = 0
    validation_scores: bool = False
    examples: tuple[str, ...] = ()
    timed: bool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.model.reads != "text" and not (self.text and self.vectors):
            raise ValueError(f"{self.model.name} reads word vectors, so its spec needs text and vectors")
        if (
            self.training.stop_after or self.training.cut_after or self.validation_scores
        ) and not self.split.validation:
            raise ValueError("stop_after, cut_after and validation_scores need a split with validation rows")
        if self.features and self.model.reads != "means" and self.model.kind != "survey":
            raise ValueError(f"{self.model.name} does not read review vectors, so it cannot take features")
        return self

    def but(self, **changes: Any) -> Self:
        """Return a copy with some fields replaced. A name may also be a field of ``training``, ``split`` or
        ``text``, or else one of the model's settings: ``spec.but(units=64, epochs=3, fold=1)``.
        """
        fields = dict(self) | {name: changes.pop(name) for name in list(changes) if name in Spec.model_fields}
        for part in ("training", "split", "text"):
            if fields[part] and (own := [name for name in changes if name in type(fields[part]).model_fields]):
                fields[part] = fields[part].but(**{name: changes.pop(name) for name in own})
        if changes:
            fields["model"] = fields["model"].but(**changes)
        return type(self)(**fields)

    def __str__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.model.settings.items())
        fold = f", fold {self.split.fold}" if self.split.kind in ("folds", "by_film") else ""
        layers = f", {self.training.layers} layers" if self.model.kind == "network" else ""
        return f"{self.key} {self.model.name}({settings}){layers}{fold}, seed {self.seed}"
