"""The costly inputs that runs share, each made once and cached by content."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentlib import files
from sentlib.corpora.corpus import Corpus
from sentlib.errors import InputError
from sentlib.features.choice import NAMES, Features
from sentlib.runs.splits import Rows
from sentlib.text.recipes import RECIPES, Text
from sentlib.text.tokens import Tokens
from sentlib.values import digest
from sentlib.vectors.sources import Pretrained, Word2Vec

LEAST_COVERAGE = 0.3


def tokens(corpus: Corpus, text: Text, unlabelled: bool = False) -> Tokens:
    """The corpus's labelled reviews, or its unlabelled ones, cleaned by a recipe."""
    if (revision := RECIPES[text.recipe].revision) != text.revision:
        raise InputError(f"The recipe {text.recipe} is now at revision {revision}; the spec asks for {text.revision}.")

    def write(path: Path) -> None:
        RECIPES[text.recipe](corpus.unlabelled() if unlabelled else corpus.reviews().text).save(path)

    name = digest(corpus.key, text.recipe, text.revision, unlabelled)
    return Tokens.load(files.cached("tokens", f"{name}.npz", write))


def word_vectors(corpus: Corpus, text: Text, source: Pretrained | Word2Vec, test: Rows) -> NDArray[np.float32]:
    """One row for each of ``tokens(corpus, text).words``, with zeros where the source lacks the word."""

    def write(path: Path) -> None:
        cleaned = tokens(corpus, text)
        vectors = source.load() if isinstance(source, Pretrained) else source.fit(sentences(corpus, text, source, test))
        rows = np.array([vectors.key_to_index.get(word, -1) for word in cleaned.words])
        coverage = np.mean(rows[cleaned.ids] >= 0)
        if isinstance(source, Pretrained) and coverage < LEAST_COVERAGE:
            raise InputError(
                f"The vectors {source.path or source.name} cover {coverage:.1%} of the corpus's words, and at least "
                f"{LEAST_COVERAGE:.0%} is needed. Are they lower-case and in the reviews' language?"
            )
        with path.open("wb") as file:
            np.save(file, np.where(rows[:, None] >= 0, vectors.vectors[rows], 0).astype(np.float32))

    held_out = test.tolist() if depends_on_split(source) else None
    name = digest(corpus.key, text.recipe, text.revision, source.key, held_out)
    matrix: NDArray[np.float32] = np.load(files.cached("vectors", f"{name}.npy", write), mmap_mode="r")
    return matrix


def feature_table(corpus: Corpus, features: Features) -> pd.DataFrame:
    """The chosen features of the corpus's labelled reviews."""

    def write(path: Path) -> None:
        every.of(corpus.reviews().text).to_parquet(path)

    every = features.but(columns=NAMES)
    name = digest(corpus.key, every.key)
    return pd.read_parquet(files.cached("features", f"{name}.parquet", write), columns=list(features.columns))


def depends_on_split(source: Pretrained | Word2Vec) -> bool:
    """Whether the vectors differ from one test set to another."""
    return isinstance(source, Word2Vec) and source.labelled == "non-test"


def sentences(corpus: Corpus, text: Text, source: Word2Vec, test: Rows) -> list[list[str]]:
    """What Word2Vec learns from, shuffled, since the corpus may be sorted by class."""
    texts = corpus.reviews().text
    barred = {"all": texts[:0], "non-test": texts.iloc[test], "none": texts}[source.labelled]
    chosen = tokens(corpus, text).lists(np.flatnonzero(~texts.isin(barred)))
    if source.unlabelled:
        chosen += tokens(corpus, text, unlabelled=True).lists(np.flatnonzero(~corpus.unlabelled().isin(barred)))
    return [chosen[row] for row in np.random.default_rng(0).permutation(len(chosen))]


def table(
    words: Sequence[str], matrices: Sequence[NDArray[np.float32]], vocabulary: Sequence[str]
) -> NDArray[np.float32]:
    """Join vector sets side by side for a vocabulary, below zero rows for padding and the unknown word."""
    rows = pd.Index(words).get_indexer(vocabulary)
    return np.pad(np.hstack([matrix[rows] for matrix in matrices]), ((2, 0), (0, 0)))
