import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sentlib import InputError, Spec, keep, load, network
from sentlib.errors import DamagedRecordError
from sentlib.models.zoo.classical import bag_of_words
from sentlib.runs.execute import execute
from sentlib.runs.record import quantize
from sentlib.runs.store import Store
from sentlib.study.best import best_specs
from sentlib.study.parameters import Common
from sentlib.study.setting import Setting

COMMITTED = Store(Path(__file__).parents[2] / "results")


@given(arrays(float, (5, 3), elements=st.floats(0, 1) | st.floats(0.333, 0.334)), st.booleans())
def test_quantizing_changes_no_decision(scores, probabilities):
    assert quantize(scores, probabilities).argmax(axis=1).tolist() == scores.argmax(axis=1).tolist()


def test_keys_need_no_data_and_never_move():
    headline = best_specs(Setting(Common()))["gloword"]
    assert headline.key == "a48afe6b15fbf622"
    assert headline.but(units=128, dropout=0.4, epochs=10, overlap=0).key == headline.key
    changes = [{"seed": 1}, {"units": 64}, {"layers": "stock"}, {"batching": "fixed"}, {"max_tokens": 9}, {"fold": 1}]
    assert len({headline.key, *(headline.but(**change).key for change in changes)}) == 7
    with pytest.raises(InputError, match="unit is unknown"):
        headline.but(unit=64)


def test_every_committed_record_opens_and_agrees_with_itself():
    assert list(COMMITTED)
    for record in map(COMMITTED.load, COMMITTED):
        assert len(record.facts.environment["commit"]) == 40
        for pick in record.facts.picks:
            assert record.scores(pick).shape == (len(record.rows()), len(record.classes))
        assert all(np.sum(epoch.train.confusion) == record.facts.train_size for epoch in record.facts.epochs)


def test_a_record_holds_its_scores_and_nothing_private(spec, tmp_path):
    Store(tmp_path).save(execute(tracked := spec.but(track_test=True, validation_scores=True)))
    record = Store(tmp_path).load(tracked.key)
    for pick, epoch in record.facts.picks.items():
        for part in ("test", "validation"):
            accuracy = 100 * np.mean(record.scores(pick, part).argmax(axis=1) == record.labels(part))
            assert accuracy == pytest.approx(record.facts.epochs[epoch - 1].value(part, "accuracy"))
    assert record.facts.epochs[-1].value("test", "accuracy") > 90
    with zipfile.ZipFile(Store(tmp_path).path(tracked.key)) as archive:
        assert "/" not in archive.read("record.json").decode()


@pytest.mark.parametrize("damage", ["cut", "flipped", "renamed", "split lost"])
def test_a_damaged_record_is_named(damage, tmp_path):
    store, key = Store(shutil.copytree(COMMITTED.folder, tmp_path / "results")), next(iter(COMMITTED))
    content = bytearray(store.path(key).read_bytes())
    content[len(content) // 2] ^= damage == "flipped"
    key = "0" * 16 if damage == "renamed" else key
    store.path(key).write_bytes(content[:-50] if damage == "cut" else content)
    if damage == "split lost":
        shutil.rmtree(store.folder / "splits")
    with pytest.raises(DamagedRecordError, match=f"is damaged.*{key}"):
        store.load(key)


def test_a_kept_model_reads_raw_text_as_its_run_did(spec, tmp_path):
    for each in (spec.but(seed=7), Spec(model=bag_of_words(kind="NB-SVM"), corpus=spec.corpus)):
        keep(each, tmp_path / "model")
        record, model = execute(each), load(tmp_path / "model")
        found = model.predict(spec.corpus.reviews().text[record.rows()])
        assert found.label.tolist() == [record.classes[best] for best in record.scores("validation").argmax(axis=1)]
        assert model.predict(["GREAT, lovely!", "awful and dull", ""]).label.tolist()[:2] == ["positive", "negative"]


def test_a_plain_keras_model_gets_fixed_padding_and_must_give_probabilities(spec):
    @network
    def plain(task, activation="softmax"):
        import keras

        words = keras.layers.Embedding(*task.embedding.shape)
        return keras.Sequential(
            [
                keras.Input((None,), dtype="int32"),
                words,
                keras.layers.GlobalAveragePooling1D(),
                keras.layers.Dense(3, activation),
            ]
        )

    assert execute(spec.but(model=plain(), epochs=1)).facts.environment["batching"] == "fixed"
    with pytest.raises(InputError, match="must return probabilities"):
        execute(spec.but(model=plain(activation="linear"), epochs=1))
