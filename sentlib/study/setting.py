"""What a profile and a user's own data change: the corpus, the vectors, the split and where records go."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sentlib import layout, manifest
from sentlib.corpora.corpus import Corpus
from sentlib.errors import InputError
from sentlib.runs.spec import Spec
from sentlib.study.parameters import Common
from sentlib.vectors.sources import SPACY_MODEL, Pretrained, Word2Vec

QUICK_SHRINK, QUICK_PASSES = 5, 2
SAME_REVIEWS = {"imdb-reordered": "imdb", "finefoods-sample": "finefoods"}


@dataclass
class Setting:
    """The common parameters, resolved for a paper that studies the corpus named ``paper_corpus``."""

    parameters: Common
    paper_corpus: str = "imdb"

    @property
    def quick(self) -> bool:
        """Whether everything is small."""
        return self.parameters.profile == "quick"

    @cached_property
    def corpus(self) -> Corpus:
        """The reviews to use."""
        if self.parameters.data:
            return Corpus.file(self.parameters.data)
        if self.quick:
            return Corpus.named("imdb-quick")
        sample = f"{self.paper_corpus}-sample"
        return Corpus.named(
            sample if self.parameters.profile == "recorded" and sample in manifest.CORPORA else self.paper_corpus
        )

    @property
    def judged(self) -> bool:
        """Whether these runs may be held against the paper: full sizes, on its own corpus."""
        return not self.quick and SAME_REVIEWS.get(self.corpus.name, self.corpus.name) == self.paper_corpus

    @property
    def local(self) -> Path | None:
        """The ignored folder for the records and the book of anything but the study itself."""
        name = ["quick"] if self.quick else []
        if data := self.parameters.data:
            name.insert(0, re.sub(r"\W+", "-", Path(data).name).strip("-"))
        return layout.root() / "local" / "-".join(name) if name else None

    @cached_property
    def results(self) -> Path:
        """The folder of records."""
        committed = layout.root() / "results"
        if not self.parameters.results:
            return self.local / "results" if self.local else committed
        chosen = Path(self.parameters.results).expanduser().resolve()
        if self.local and chosen.is_relative_to(committed.resolve()):
            raise InputError("results names the study's own records. Runs on quick or on your own data go elsewhere.")
        return chosen

    def seeds(self, count: int) -> list[int]:
        """The seeds for runs that a notebook wants ``count`` of. The parameter replaces any count above one."""
        given = self.parameters.seeds or (1 if self.quick else count)
        seeds = list(range(given)) if isinstance(given, int) else list(dict.fromkeys(given))
        return seeds if count > 1 else seeds[:1]

    def glove(self, size: int, folder: str | None = None) -> Pretrained | Word2Vec:
        """GloVe 6B, or spaCy's vectors in its place. A size that was never released comes from 300 by PCA."""
        name = f"glove-wiki-gigaword-{size if size in (50, 100, 200) else 300}"
        return self._pretrained(name, size, Pretrained.named(SPACY_MODEL, size), folder)

    def google_news(self, folder: str | None = None) -> Pretrained | Word2Vec:
        """Word2Vec's Google News vectors, or in their place a skip-gram model of the unlabelled reviews."""
        return self._pretrained(
            "word2vec-google-news-300", 300, Word2Vec(size=300, labelled="none", unlabelled=True), folder
        )

    def _pretrained(
        self, name: str, size: int, stand_in: Pretrained | Word2Vec, folder: str | None
    ) -> Pretrained | Word2Vec:
        """The named vectors from ``folder`` or, under ``published``, from their hub. Otherwise the stand-in."""
        if folder:
            names = manifest.VECTORS[name]["files"]
            for path in (Path(folder).expanduser() / name for name in names):
                if path.exists():
                    return Pretrained.file(path, None if size == manifest.VECTORS[name]["size"] else size)
            raise InputError(f"vector_folder is {folder!r}, which holds none of {', '.join(names)}.")
        if self.parameters.profile == "published":
            return Pretrained.named(name, size)
        return Word2Vec(size=size, window=2) if self.quick and isinstance(stand_in, Pretrained) else stand_in

    def adapt(self, spec: Spec) -> Spec:
        """Fit a spec to what its corpus offers, and shrink its self-trained vectors under ``quick``."""
        has = spec.corpus.has
        if spec.split.kind == "official" and "split" not in has:
            spec = spec.but(split=spec.split.but(kind="random", stratify=True))
        if not self.judged:
            spec = spec.but(stratify=True)
        if self.quick:
            spec = spec.but(timed=False, layers="fast")
        return spec.but(vectors=tuple(self._adapt_vectors(source, has) for source in spec.vectors))

    def _adapt_vectors(self, source: Pretrained | Word2Vec, has: tuple[str, ...]) -> Pretrained | Word2Vec:
        if isinstance(source, Pretrained):
            return source
        if source.unlabelled and "unlabelled" not in has:
            source = source.but(unlabelled=False, labelled="non-test" if source.labelled == "none" else source.labelled)
        if self.quick:
            source = source.but(size=max(2, source.size // QUICK_SHRINK), epochs=min(source.epochs, QUICK_PASSES))
        return source
