"""Turn reviews into a model's input. Whatever is fitted here sees training rows only."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentlib.models.model import Task
from sentlib.runs import inputs
from sentlib.runs.spec import Spec
from sentlib.runs.splits import Parts
from sentlib.text.recipes import RECIPES
from sentlib.text.tokens import FIRST_WORD, Tokens


@dataclass
class Encoder:
    """A run's vocabulary, word vectors and scaler."""

    spec: Spec
    vocabulary: list[str] = field(default_factory=list)
    embedding: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    scaler: Any = None

    @classmethod
    def fit(cls, spec: Spec, texts: pd.Series, parts: Parts) -> tuple[Self, NDArray[Any]]:
        """Fit on the training part, and encode the whole corpus."""
        encoder, tokens = cls(spec), None
        if spec.text:
            tokens = inputs.tokens(spec.corpus, spec.text)
            if spec.model.reads != "text":
                # A mean of fixed vectors learns nothing from its vocabulary, so it may use every word.
                is_mean = spec.model.reads == "means"
                encoder.vocabulary = tokens.words if is_mean else tokens.vocabulary(parts.train, spec.text.max_words)
                matrices = [inputs.word_vectors(spec.corpus, spec.text, source, parts.test) for source in spec.vectors]
                encoder.embedding = inputs.table(tokens.words, matrices, encoder.vocabulary)
        x = encoder._encode(texts, tokens)
        if spec.model.reads == "means":
            from sklearn.preprocessing import MinMaxScaler

            if spec.features:
                x = np.hstack([x, inputs.feature_table(spec.corpus, spec.features)])
            encoder.scaler = MinMaxScaler().fit(x[parts.train])
            x = encoder.scaler.transform(x)
        return encoder, x

    def __call__(self, texts: Sequence[str]) -> NDArray[Any]:
        """Encode raw texts."""
        x = self._encode(texts, RECIPES[self.spec.text.recipe](texts) if self.spec.text else None)
        if self.spec.features and len(x):
            x = np.hstack([x, self.spec.features.of(texts)])
        return self.scaler.transform(x) if self.scaler and len(x) else x

    def task(self, classes: int, fast: bool = False) -> Task:
        """What the model's builder needs to know."""
        width = self.scaler.n_features_in_ if self.scaler else self.spec.text.max_tokens if self.spec.text else 0
        return Task(classes, self.spec.seed, width, self.embedding, fast, self.spec.training.mask)

    def _encode(self, texts: Sequence[str] | pd.Series, tokens: Tokens | None) -> NDArray[Any]:
        if tokens is None or self.spec.text is None or not len(texts):
            return np.array(texts, dtype=object)
        if self.spec.model.reads == "text":
            return np.array([" ".join(words) for words in tokens.lists()], dtype=object)
        if self.spec.model.reads == "tokens":
            return tokens.encode(self.vocabulary, self.spec.text.max_tokens)
        return self._means(tokens)

    def _means(self, tokens: Tokens) -> NDArray[np.float32]:
        """The mean over the words that have a vector, or zeros where none has."""
        vectors = self.embedding[pd.Index(self.vocabulary).get_indexer(tokens.words) + FIRST_WORD]
        counts = tokens.matrix()
        known = counts @ vectors.any(axis=1).astype(np.float32)
        means: NDArray[np.float32] = (counts @ vectors) / np.maximum(known, 1)[:, None]
        return means
