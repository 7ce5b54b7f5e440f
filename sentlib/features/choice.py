"""A choice of features, as a value in a spec."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import Field, field_validator

from sentlib import files
from sentlib.errors import InputError
from sentlib.text.recipes import RECIPES
from sentlib.values import Frozen

NAMES = ("PE", "NE", "Ang", "Sad", "Clout", "Dic", "Adv", "Adj", "WC", "ARI", "CLI")
REVISION = 1


class Features(Frozen):
    """``cleaned`` takes them from text without stop words or punctuation. ``liwc`` identifies a user's LIWC file."""

    columns: tuple[str, ...]
    revision: int
    cleaned: bool = False
    liwc: str | None = None
    path: Path | None = Field(default=None, exclude=True)

    @classmethod
    def all(cls, liwc: str | None = None) -> Self:
        """All eleven, from the open word lists, or from a LIWC ``.dic`` file or CSV output."""
        path = Path(liwc).expanduser().resolve() if liwc else None
        return cls(columns=NAMES, revision=REVISION, liwc=files.file_fingerprint(path) if path else None, path=path)

    @field_validator("columns")
    @classmethod
    def _known(cls, columns: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(columns) - set(NAMES):
            raise ValueError(f"unknown feature {min(unknown)}; choose from {', '.join(NAMES)}")
        return columns

    def of(self, texts: Iterable[str]) -> pd.DataFrame:
        """Compute the features of some texts."""
        from sentlib.features.transformer import ReviewFeatures

        if self.revision != REVISION or self.liwc != (self.path and files.file_fingerprint(self.path)):
            raise InputError("The features' revision or LIWC file is not the one in the spec. Rerun the notebook.")
        if self.cleaned:
            texts = [" ".join(words) for words in RECIPES["alphanumeric"](texts).lists()]
        return ReviewFeatures(self.path).measure(texts)[list(self.columns)]
