"""The features as a scikit-learn transformer."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from sentlib.errors import InputError
from sentlib.features import lexicons
from sentlib.features.choice import NAMES
from sentlib.text.recipes import MARKUP, RECIPES

SELF = {"i", "me", "my", "mine", "myself", "i'm", "i've", "i'd", "i'll"}
OTHERS = {
    *("we", "us", "our", "ours", "ourselves", "we're", "we've", "we'd", "we'll"),
    *("you", "your", "yours", "yourself", "yourselves", "you're", "you've", "you'd", "you'll"),
}
SENTENCE = r"""(?s)[A-Za-z0-9].*?(?:[.!?]+["')\]]*(?:\s|$)|$)"""


class ReviewFeatures(TransformerMixin, BaseEstimator):
    """Eleven features of each text. Nothing is learnt, and an empty text gives zeros with a Clout of 50.

    ``PE``, ``NE``, ``Ang``, ``Sad``, ``Dic``, ``Adv`` and ``Adj`` are percentages of words. ``WC`` counts words.
    ``ARI`` and ``CLI`` are the automated readability and Coleman-Liau indices. ``Clout`` is a proxy:
    100 (o + 1) / (o + s + 2), where o counts "we" and "you" words and s counts "I" words.

    Parameters
    ----------
    liwc
        A LIWC ``.dic`` file to replace the open word lists, or LIWC's CSV output, which gives its Clout too.

    Examples
    --------
    >>> ReviewFeatures().measure(["We loved it."])[["PE", "Clout", "WC"]].round().to_numpy().tolist()
    [[33.0, 67.0, 3.0]]
    """

    def __init__(self, liwc: str | Path | None = None) -> None:
        self.liwc = liwc

    def fit(self, texts: Iterable[str], y: Any = None) -> Self:
        """Do nothing."""
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def transform(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """Texts by features."""
        return np.asarray(self.measure(texts))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The columns' names."""
        return np.array(NAMES, dtype=object)

    def measure(self, texts: Iterable[str]) -> pd.DataFrame:
        """The same as a table."""
        if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
            raise InputError("ReviewFeatures takes a list or one column of texts.")
        column = pd.Series(list(texts), dtype="str").fillna("")
        tokens, path = RECIPES["words"](column), Path(self.liwc or "")
        is_dictionary = path.suffix.lower() == ".dic"
        marks = list(map(lexicons.read_dic(path) if is_dictionary else lexicons.open_lexicon(), tokens.words))
        counts, some = tokens.matrix(), np.maximum(tokens.lengths, 1)

        def total(by_word: Iterable[float]) -> Any:
            return counts @ np.fromiter(by_word, float)

        found = {name: 100 * total(name in mark for mark in marks) / some for name in (*lexicons.LIWC_NAMES, "Dic")}
        others, own = total(word in OTHERS for word in tokens.words), total(word in SELF for word in tokens.words)
        sentences = np.maximum(column.str.replace(MARKUP, " ", regex=True).str.count(SENTENCE).to_numpy(), 1)
        characters = total(len(word) - word.count("'") for word in tokens.words)
        letters = total(sum(map(str.isalpha, word)) for word in tokens.words)
        found |= {
            "Clout": 100 * (others + 1) / (others + own + 2),
            "WC": tokens.lengths,
            "ARI": np.where(tokens.lengths, 4.71 * characters / some + 0.5 * some / sentences - 21.43, 0),
            "CLI": np.where(tokens.lengths, (5.88 * letters - 29.6 * sentences) / some - 15.8, 0),
        }
        if self.liwc and not is_dictionary:
            found |= dict(lexicons.read_output(path, column.tolist()))
        return pd.DataFrame(found, columns=list(NAMES)).astype(np.float32)
