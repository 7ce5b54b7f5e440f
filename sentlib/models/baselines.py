"""The scikit-learn parts that the text baselines need and no library offers."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin


class BayesWeights(TransformerMixin, BaseEstimator):
    """Scale each column by its smoothed log-count ratio between two classes (Wang and Manning, 2012)."""

    def fit(self, x: Any, y: NDArray[Any]) -> Self:
        positive, negative = (1 + np.asarray(x[y == label].sum(axis=0)).ravel() for label in (1, 0))
        self.ratio_ = np.log(positive / positive.sum() / (negative / negative.sum()))
        return self

    def transform(self, x: Any) -> Any:
        return x.multiply(self.ratio_).tocsr()


class Vader(ClassifierMixin, BaseEstimator):
    """The first class if VADER's compound score is negative or zero, and otherwise the last."""

    def fit(self, texts: Iterable[str], y: NDArray[Any]) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, texts: Iterable[str]) -> NDArray[Any]:
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        score = SentimentIntensityAnalyzer().polarity_scores
        return np.outer([score(text)["compound"] for text in texts], np.linspace(-1, 1, len(self.classes_)))
