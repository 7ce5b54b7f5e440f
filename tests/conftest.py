import os

import pytest
from hypothesis import settings
from made_up import write_reviews

from sentlib import Spec, Split, Text, Training, Word2Vec
from sentlib.corpora.corpus import Corpus
from sentlib.models.zoo.gloword import gloword

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The book's tests take as long as all the others, so they start first."""
    items.sort(key=lambda item: (item.path.name != "test_book.py", item.path.name))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SENTLIB_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("SENTLIB_DATA", None)


@pytest.fixture
def float32(monkeypatch):
    monkeypatch.setenv("SENTLIB_FLOAT32", "1")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, private_cache):
    """Made-up reviews in three classes."""
    return Corpus.file(write_reviews(tmp_path_factory.mktemp("corpus") / "reviews.csv"))


@pytest.fixture(scope="session")
def spec(corpus):
    return Spec(
        model=gloword(units=6, dense=8, dropout=0.1, trainable=True),
        corpus=corpus,
        text=Text("letters", max_tokens=12),
        vectors=(Word2Vec(size=8, min_count=1),),
        split=Split(stratify=True),
        training=Training(epochs=4, batch_size=16, learning_rate=0.02),
    )
