"""Facts about a corpus, recorded like runs so that the book needs no corpus. None holds a review's text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentlib.models.model import architecture

NEGATION = r"(?i)\b(?:not|no|never)\b|n't\b"


@dataclass(frozen=True)
class Surveyed:
    """What a survey is given. ``tokens`` and ``features`` are there if its spec asks for them."""

    reviews: pd.DataFrame
    labels: NDArray[Any]
    tokens: Any
    features: Any


@architecture("survey", "text", revision=1, pace=0.1)
def word_counts(corpus: Surveyed, most: int = 100) -> dict[str, Any]:
    """Each class's commonest words with their counts, and the total number of words."""
    counts = np.array(
        [corpus.tokens.counts(np.flatnonzero(corpus.labels == label)) for label in np.unique(corpus.labels)]
    )
    top = np.argsort(-counts, axis=1, kind="stable")[:, :most]
    words = [[corpus.tokens.words[word] for word in row] for row in top]
    return {"words": words, "counts": np.take_along_axis(counts, top, axis=1), "total": counts.sum()}


@architecture("survey", "text", revision=1, pace=0.2)
def feature_table(corpus: Surveyed) -> dict[str, Any]:
    """A column for each feature."""
    return dict(corpus.features)


@architecture("survey", "text", revision=1, pace=0.1)
def review_facts(corpus: Surveyed) -> dict[str, Any]:
    """Each review's words, negations and stars, and numbers that reviews share if their text or film is the same."""
    reviews = corpus.reviews
    facts = {
        "words": reviews.text.map(lambda text: len(text.split())),
        "negations": reviews.text.str.count(NEGATION),
        **{name: reviews[name].factorize()[0] for name in ("text", "film") if name in reviews},
        **{name: reviews[name] for name in ("stars",) if name in reviews},
    }
    return {name: np.asarray(values, np.int32) for name, values in facts.items()}
