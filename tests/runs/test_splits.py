import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from sentlib import Split, Training
from sentlib.runs.batches import Batcher
from sentlib.runs.networks import choose, finished, learning_rate
from sentlib.runs.record import Epoch, Measure

ROWS = np.arange(200)
REVIEWS = pd.DataFrame(
    {
        "text": (ROWS % 190).astype(str),
        "label": (ROWS % 4 == 0).astype(str),
        "film": ROWS // 7,
        "split": np.where(ROWS < 120, "train", "test"),
    }
)


@given(
    st.sampled_from(["random", "official", "folds", "by_film"]), st.integers(0, 99), st.integers(0, 4), st.booleans()
)
def test_the_parts_divide_the_corpus(kind, seed, fold, stratify):
    parts = Split(kind=kind, seed=seed, fold=fold, stratify=stratify).divide(REVIEWS)
    assert sorted([*parts.train, *parts.validation, *parts.test]) == ROWS.tolist()
    if kind == "by_film":
        assert not set(REVIEWS.film[parts.test]) & set(REVIEWS.film.drop(parts.test))


def test_the_relations_that_chapters_rely_on():
    def test(**fields):
        return set(Split(**fields).divide(REVIEWS).test)

    assert test() == test(kind="folds") < test(test=0.3)
    assert sorted(row for fold in range(5) for row in test(kind="folds", fold=fold)) == ROWS.tolist()
    assert test(kind="official", distinct=True) == set(range(120, 190))
    assert set(Split(train_size=20).divide(REVIEWS).train) < set(Split(train_size=50).divide(REVIEWS).train)
    leaky = Split(overlap=0.25)
    parts = leaky.divide(REVIEWS)
    assert set(parts.train) & set(parts.test) == set(leaky.leaked(parts.test))
    assert len(leaky.leaked(parts.test)) == 10


@given(st.lists(st.integers(1, 9), min_size=1, max_size=120), st.integers(1, 5), st.booleans())
def test_batches_hold_each_review_once_and_lose_no_token(lengths, size, by_length):
    x, batcher = (np.arange(9) < np.array(lengths)[:, None]).astype("int32"), Batcher(size, by_length, multiple=2)
    batches = batcher.shuffled(x, np.arange(len(x)), np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(x)))
    assert batcher.apply(lambda batch: batch.sum(axis=1), x).tolist() == lengths


def test_early_stopping_and_the_rate_cut():
    def epoch(right, loss):
        measured = Measure(loss=loss, confusion=[[right, 10 - right], [0, 0]])
        return Epoch(train=measured, validation=measured, penalty=0, learning_rate=1)

    epochs, training = (
        [epoch(5, 0.5), epoch(8, 0.4), epoch(8, 0.41), epoch(7, 0.4)],
        Training(learning_rate=1, stop_after=2, cut_after=2),
    )
    assert choose(epochs) == {"last": 4, "validation": 2}
    assert [finished(epochs[:done], training) for done in (3, 4)] == [False, True]
    assert [learning_rate(epochs[:done], training) for done in (3, 4)] == [1, 0.1]
