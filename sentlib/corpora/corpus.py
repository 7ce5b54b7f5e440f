"""A corpus as a value in a spec, and its rows."""

import hashlib
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import Field

from sentlib import files, manifest
from sentlib.corpora.imdb import read_imdb
from sentlib.errors import InputError
from sentlib.values import Frozen


class Corpus(Frozen):
    """Which reviews a run uses. Only ``name``, ``fingerprint`` and ``words`` enter its key.

    Attributes
    ----------
    words
        Keep only reviews whose length in words lies in this range, ends included.
    has
        Which of ``split``, ``stars``, ``film`` and ``unlabelled`` the corpus offers.
    """

    name: str
    fingerprint: str
    words: tuple[int, int] | None = None
    path: Path | None = Field(None, exclude=True)
    rows: int = Field(0, exclude=True)
    classes: tuple[str, ...] = Field((), exclude=True)
    has: tuple[str, ...] = Field((), exclude=True)

    @classmethod
    def named(cls, name: str) -> Self:
        """A corpus from the manifest. This reads no data."""
        if name not in manifest.CORPORA:
            raise InputError(f"Unknown corpus {name!r}. Choose from {', '.join(manifest.CORPORA)}.")
        facts = manifest.CORPORA[name]
        return cls(name=name, **{field: facts[field] for field in ("fingerprint", "rows", "classes", "has")})

    def reviews(self) -> pd.DataFrame:
        """The labelled rows. A review's position here is its row id in every record."""
        rows = self._table().dropna(subset="label")
        if self.words:
            rows = rows[rows.text.map(lambda text: len(text.split())).between(*self.words)]
        return rows.reset_index(drop=True)

    def unlabelled(self) -> pd.Series:
        """The texts that have no label."""
        rows = self._table()
        return rows.text[rows.label.isna()].reset_index(drop=True)

    def _table(self) -> pd.DataFrame:
        path = files.cached("corpora", f"{self.fingerprint}.parquet", lambda path: self._read().to_parquet(path))
        return pd.read_parquet(path)

    def _read(self) -> pd.DataFrame:
        facts = manifest.CORPORA[self.name]
        source = files.fetch(facts["files"], facts.get("url"), facts.get("sha256"))
        rows = read_imdb(source)
        if (found := fingerprint(rows)) != self.fingerprint:
            raise InputError(
                f"{source} is not the corpus {self.name}: its fingerprint is {found}, not {self.fingerprint}."
            )
        return rows


def fingerprint(rows: pd.DataFrame) -> str:
    """Hash a corpus's content and row order."""
    hashed = hashlib.sha256()
    for column in sorted(rows):
        hashed.update("\0".join([column, *rows[column].astype("str").fillna(""), ""]).encode())
    return hashed.hexdigest()[:16]
