"""A tokenized corpus held in flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# Token 0 is padding.
UNKNOWN, FIRST_WORD = 1, 2


@dataclass(frozen=True)
class Tokens:
    """Review ``i`` is ``words[j] for j in ids[starts[i]:starts[i + 1]]``."""

    words: list[str]
    ids: NDArray[np.int32]
    starts: NDArray[np.int64]

    @classmethod
    def split(cls, texts: pa.Array) -> Self:
        """Split texts at ASCII white space. A text that begins or ends with it gives an empty word."""
        lists = pc.ascii_split_whitespace(texts)
        encoded = lists.flatten().dictionary_encode()
        return cls(
            encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), lists.offsets.to_numpy().astype(np.int64)
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of tokens in each review."""
        return np.diff(self.starts)

    @property
    def owners(self) -> NDArray[np.int32]:
        """The review that each token belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        """Keep the marked tokens."""
        kept = np.flatnonzero(keep)
        return type(self)(self.words, self.ids[kept], np.searchsorted(kept, self.starts))

    def rewrite(self, words: Sequence[str | None]) -> Self:
        """Replace each distinct word by another, or drop it where ``None`` is given."""
        codes, distinct = pd.factorize(np.array(words, dtype=object))
        ids = codes.astype(np.int32)[self.ids]
        return type(self)(list(distinct), ids, self.starts).where(ids >= 0)

    def matrix(self) -> Any:
        """A sparse array of counts, reviews by words."""
        from scipy.sparse import csr_array

        return csr_array((np.ones(len(self.ids), np.float32), self.ids, self.starts), (len(self), len(self.words)))

    def counts(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """How often each word occurs in some reviews."""
        chosen = np.zeros(len(self), dtype=bool)
        chosen[rows] = True
        return np.bincount(self.ids[np.repeat(chosen, self.lengths)], minlength=len(self.words))

    def vocabulary(self, rows: NDArray[np.intp], most: int | None = None) -> list[str]:
        """The words of some reviews, commonest first and then alphabetically."""
        counts = self.counts(rows)
        order = np.lexsort((np.array(self.words, dtype=object).argsort().argsort(), -counts))
        return [self.words[word] for word in order[: np.count_nonzero(counts)][:most]]

    def encode(self, vocabulary: Sequence[str], most: int) -> NDArray[np.int32]:
        """Number each review's first ``most`` tokens, padded on the right.

        An empty review becomes one unknown word, because cuDNN cannot take an empty sequence.
        """
        numbers = pd.Index(vocabulary).get_indexer(self.words).astype(np.int32) + FIRST_WORD
        encoded = np.zeros((len(self), most), dtype=np.int32)
        encoded[:, 0] = UNKNOWN
        for row, start, length in zip(encoded, self.starts, np.minimum(self.lengths, most), strict=False):
            row[:length] = numbers[self.ids[start : start + length]]
        return encoded

    def lists(self, rows: Iterable[int] | None = None) -> list[list[str]]:
        """Reviews as lists of words."""
        words = np.array(self.words, dtype=object)
        rows = range(len(self)) if rows is None else rows
        return [words[self.ids[self.starts[row] : self.starts[row + 1]]].tolist() for row in rows]

    def save(self, path: Path) -> None:
        """Write the arrays to one file."""
        with path.open("wb") as file:
            np.savez(
                file, words=np.frombuffer(" ".join(self.words).encode(), np.uint8), ids=self.ids, starts=self.starts
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what :meth:`save` wrote."""
        with np.load(path) as arrays:
            return cls(arrays["words"].tobytes().decode().split(), arrays["ids"], arrays["starts"])
