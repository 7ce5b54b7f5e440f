"""Which reviews train, validate and test. A split depends on its own seed, never on a run's."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from sentlib.errors import InputError
from sentlib.values import Frozen

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Parts:
    """Row ids of the three parts. ``validation`` and ``test`` are ascending."""

    train: Rows
    validation: Rows
    test: Rows


class Split(Frozen):
    """A rule that divides a corpus.

    Attributes
    ----------
    kind
        ``random`` holds out the share ``test``. ``official`` is the corpus's own split. ``folds`` and ``by_film``
        test on fold number ``fold`` of ``folds``; ``by_film`` keeps each film's reviews in one fold.
    validation
        The share of the remaining rows that validates.
    distinct
        Leave out test reviews whose text also occurs outside the test part.
    train_size
        Train on this many rows only. Smaller sizes are subsets of larger ones.
    overlap
        Leak this share of the test rows into training, to measure what a leak would be worth.
    """

    kind: Literal["random", "official", "folds", "by_film"] = "random"
    seed: NonNegativeInt = 42
    test: float = Field(default=0.2, gt=0, lt=1)
    validation: float = Field(default=0.2, ge=0, lt=1)
    stratify: bool = False
    folds: int = Field(default=5, ge=2)
    fold: NonNegativeInt = 0
    distinct: bool = False
    train_size: PositiveInt | None = None
    overlap: float = Field(default=0.0, ge=0, le=1)

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.fold >= self.folds:
            raise ValueError(f"fold {self.fold} does not exist among {self.folds} folds, which count from 0")
        return self

    def divide(self, reviews: pd.DataFrame) -> Parts:
        """Apply the rule."""
        rest, test = self._hold_out(reviews)
        if self.distinct:
            test = test[~reviews.text.iloc[test].isin(reviews.text.iloc[rest]).to_numpy()]
        train, validation = self._share(reviews, rest, self.validation) if self.validation else (rest, rest[:0])
        if self.train_size:
            if self.train_size > len(train):
                raise InputError(f"train_size is {self.train_size:,}, but the split has {len(train):,} training rows.")
            train = np.random.default_rng(self.seed).permutation(train)[: self.train_size]
        return Parts(np.concatenate([train, self.leaked(test)]), np.sort(validation), np.sort(test))

    def leaked(self, test: Rows) -> Rows:
        """The test rows that ``overlap`` copies into training."""
        return np.random.default_rng(self.seed).permutation(np.sort(test))[: round(self.overlap * len(test))]

    def _hold_out(self, reviews: pd.DataFrame) -> tuple[Rows, Rows]:
        from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

        rows = np.arange(len(reviews))
        needs = {"official": "split", "by_film": "film"}.get(self.kind)
        if needs and (needs not in reviews or reviews[needs].isna().any()):
            raise InputError(f"A split of kind {self.kind!r} needs a corpus with a {needs!r} column.")
        if self.kind == "random":
            return self._share(reviews, rows, self.test)
        if self.kind == "official":
            return rows[reviews.split == "train"], rows[reviews.split == "test"]
        splitter = GroupKFold if self.kind == "by_film" else StratifiedKFold if self.stratify else KFold
        groups = reviews.film.factorize()[0] if self.kind == "by_film" else None
        folds = splitter(self.folds, shuffle=True, random_state=self.seed).split(rows, reviews.label.to_numpy(), groups)
        rest, test = list(folds)[self.fold]
        return rest, test

    def _share(self, reviews: pd.DataFrame, rows: Rows, share: float) -> tuple[Rows, Rows]:
        from sklearn.model_selection import train_test_split

        strata = reviews.label.to_numpy()[rows] if self.stratify else None
        rest, held = train_test_split(rows, test_size=share, random_state=self.seed, stratify=strata)
        return rest, held
