"""Where a run's word vectors come from.

Derived vectors are keyed by recipe and source, never by their bytes, which differ between processors.
"""

import hashlib
import importlib.util
import tempfile
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt

from sentlib import files, manifest
from sentlib.errors import InputError
from sentlib.values import Frozen

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

SPACY_MODEL = "en_core_web_lg"


class Pretrained(Frozen):
    """A named vector set or a user's file, reduced by PCA to ``reduce_to`` dimensions if that is given."""

    name: str
    fingerprint: str
    reduce_to: PositiveInt | None = None
    path: Path | None = Field(default=None, exclude=True)

    @classmethod
    def named(cls, name: str, size: int | None = None) -> Self:
        """A set from the manifest, at its own size or a smaller one. This reads no data."""
        if name not in manifest.VECTORS:
            raise InputError(f"Unknown vectors {name!r}. Choose from {', '.join(manifest.VECTORS)}.")
        facts = manifest.VECTORS[name]
        identity = facts.get("fingerprint") or f"{facts['words']}x{facts['size']}"
        return cls(name=name, fingerprint=identity, reduce_to=None if size == facts["size"] else size)

    @classmethod
    def file(cls, path: str | Path, size: int | None = None) -> Self:
        """A user's GloVe or word2vec file, identified by its bytes."""
        path = Path(path).expanduser().resolve()
        return cls(name="file", fingerprint=files.file_fingerprint(path), reduce_to=size, path=path)

    def __str__(self) -> str:
        return self.name + (f" reduced to {self.reduce_to}" if self.reduce_to else "")

    def load(self) -> "KeyedVectors":
        """Read the whole set, check that it is the one named, and reduce it."""
        from sklearn.decomposition import PCA

        from sentlib.vectors.reader import read_vectors

        if self.path:
            vectors, found = read_vectors(self.path), files.file_fingerprint(self.path)
        elif self.name == SPACY_MODEL:
            vectors = _spacy_vectors()
            found = _fingerprint(vectors)
        elif self.name in manifest.VECTORS:
            vectors = read_vectors(_hub_file(self.name))
            found = f"{len(vectors)}x{vectors.vector_size}"
        else:
            raise InputError("These vectors came from a user's file, which a record does not name. Rerun the notebook.")
        if found != self.fingerprint:
            raise InputError(f"The vectors found for {self.path or self.name} are {found}, not {self.fingerprint}.")
        if self.reduce_to and self.reduce_to != vectors.vector_size:
            if self.reduce_to > min(vectors.vectors.shape):
                raise InputError(f"Vectors of size {vectors.vector_size} cannot be reduced to {self.reduce_to}.")
            vectors.vectors = PCA(self.reduce_to, svd_solver="covariance_eigh").fit_transform(vectors.vectors)
            vectors.vector_size = self.reduce_to
        return vectors


class Word2Vec(Frozen):
    """Vectors trained with gensim on the run's own corpus, cleaned by the run's recipe.

    Attributes
    ----------
    labelled
        Which labelled reviews to learn from. Their labels are never used.
    unlabelled
        Also learn from the unlabelled reviews. A text that ``labelled`` leaves out is left out here too.
    """

    size: PositiveInt
    skip_gram: bool = True
    window: PositiveInt = 5
    min_count: PositiveInt = 5
    epochs: PositiveInt = 5
    labelled: Literal["non-test", "all", "none"] = "non-test"
    unlabelled: bool = False

    def __str__(self) -> str:
        given = ", ".join(f"{name}={value}" for name, value in self.model_dump(exclude_defaults=True).items())
        return f"Word2Vec({given})"

    def fit(self, sentences: list[list[str]]) -> "KeyedVectors":
        """Train with one thread, the only way in which gensim repeats exactly."""
        from gensim.models import Word2Vec as Trainer

        model = Trainer(
            vector_size=self.size, sg=int(self.skip_gram), window=self.window, min_count=self.min_count, workers=1
        )
        model.build_vocab(sentences)
        if not len(model.wv):
            raise InputError(f"No word occurs {self.min_count} times, so there is too little text to train vectors on.")
        model.train(sentences, total_examples=len(sentences), epochs=self.epochs)
        return model.wv


def _fingerprint(vectors: "KeyedVectors") -> str:
    hashed = hashlib.sha256("\0".join(vectors.index_to_key).encode())
    hashed.update(np.ascontiguousarray(vectors.vectors).data)
    return hashed.hexdigest()[:16]


def _hub_file(name: str) -> Path:
    names = manifest.VECTORS[name]["files"]
    if path := files.find(names):
        return path
    import gensim.downloader

    try:
        return Path(gensim.downloader.load(name, return_path=True))
    except Exception as error:  # gensim reports a bad checksum as a bare Exception
        raise files.not_found(names, f"gensim could not download {name} ({error})") from None


def _spacy_vectors() -> "KeyedVectors":
    """Read the model's vocabulary from SENTLIB_DATA, an installed package or its published wheel."""
    from gensim.models import KeyedVectors
    from spacy.vocab import Vocab

    facts = manifest.VECTORS[SPACY_MODEL]
    installed = importlib.util.find_spec(SPACY_MODEL)
    if installed and installed.origin and not files.find(facts["files"]):
        source = Path(installed.origin).parent
    else:
        source = files.fetch(facts["files"], facts["url"])
    with tempfile.TemporaryDirectory() as scratch:
        if source.is_file():
            with zipfile.ZipFile(source) as wheel:
                wheel.extractall(scratch, [name for name in wheel.namelist() if "/vocab/" in name])
        table = next(Path(scratch if source.is_file() else source).rglob("vocab/vectors"), None)
        if table is None:
            raise files.not_found(facts["files"], f"{source} holds no vectors")
        vocab = Vocab().from_disk(table.parent, exclude=["lookups"])
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    vectors = KeyedVectors(vocab.vectors_length)
    vectors.vectors = np.asarray(vocab.vectors.data)
    # Several spellings share a row, so each word points into the table and no row is copied.
    vectors.key_to_index = rows
    vectors.index_to_key = list({row: word for word, row in sorted(rows.items(), reverse=True)}.values())
    return vectors
