import gzip
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from made_up import FILLER

from sentlib import InputError, Pretrained, Text, Word2Vec, manifest, read_vectors
from sentlib.runs import inputs
from sentlib.study.parameters import Common
from sentlib.study.setting import Setting

WORDS = ["the", "1999", "nan", '"', "#", "naïve", "a\xa0b", "x\x85y"]


def matrix(count, size=4):
    return np.random.default_rng(0).normal(size=(count, size)).astype("float32")


def write(path, words, values, binary=False, header=True):
    vectors = KeyedVectors(values.shape[1])
    vectors.add_vectors(words, values)
    vectors.save_word2vec_format(str(path), binary=binary, write_header=header)
    return path


@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz"])
@pytest.mark.parametrize(("binary", "header"), [(False, False), (False, True), (True, True)])
def test_the_three_formats(name, binary, header, tmp_path):
    found = read_vectors(write(tmp_path / name, WORDS, matrix(len(WORDS)), binary, header))
    assert found.index_to_key == WORDS
    np.testing.assert_array_equal(found.vectors, matrix(len(WORDS)))


token = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\x0b\x0c"), min_size=1, max_size=6)


@given(st.lists(token, max_size=5), st.sampled_from(["\n", " \r\n", "\n\n"]))
def test_any_token_survives_and_the_first_vector_wins(tmp_path_factory, tokens, ending):
    words = ["the", ". . .", "at name@x.com", *tokens, "the"]
    lines = (f"{word} {number}.5 -1e-2{ending}" for number, word in enumerate(words))
    (path := tmp_path_factory.mktemp("v") / "v.txt").write_bytes("".join(lines).encode())
    found = read_vectors(path)
    assert {word: found[word][0] for word in found.index_to_key} == {word: words.index(word) + 0.5 for word in words}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"the": [1.0]}), "is a pickle"),
        (b"3 2\nthe 0.1 0.2\n", "announces 3 vectors but holds 1"),
        (b"the 0.1 0.2\na 0.1\n", "a word and 2 numbers"),
        (b"the 0.1 0.2\na 0.1 0.2 0.3\n", "more than the 2 numbers"),
        (b"the 0.1 nan\n", "'the' is not finite"),
        (b"99999999999 300\n", "size limit"),
        (b"2 2\nthe \x00\x00\x80\x3f", "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_the_cause(content, message, tmp_path):
    (path := tmp_path / "v.txt.gz").write_bytes(gzip.compress(content))
    with pytest.raises(InputError, match=message):
        read_vectors(path)


def test_low_coverage_is_an_error(corpus, tmp_path):
    source = Pretrained.file(write(tmp_path / "v.txt", ["FILM", "plot"], matrix(2)))
    with pytest.raises(InputError, match=r"cover \d\.\d% of the corpus"):
        inputs.word_vectors(corpus, Text("letters"), source, np.arange(0))


def test_the_published_profile_reads_the_real_formats(corpus, tmp_path, monkeypatch):
    words = FILLER + [f"other{number}" for number in range(170)]
    write(tmp_path / "glove.6B.300d.txt", words, matrix(200, 300), header=False)
    write(tmp_path / "GoogleNews-vectors-negative300.bin.gz", words, matrix(200, 300), binary=True)
    monkeypatch.setenv("SENTLIB_DATA", str(tmp_path))
    setting, text = Setting(Common(profile="published")), Text("letters")
    with pytest.raises(InputError, match="are 200x300, not 400000x300"):
        setting.glove(300).load()
    assert setting.glove(150, str(tmp_path)).load()["film"].shape == (150,)
    name = "word2vec-google-news-300"
    monkeypatch.setitem(manifest.VECTORS, name, manifest.VECTORS[name] | {"words": 200})
    rows = dict(
        zip(
            inputs.tokens(corpus, text).words,
            inputs.word_vectors(corpus, text, setting.google_news(), np.arange(0)),
            strict=True,
        )
    )
    np.testing.assert_array_equal(rows["film"], matrix(200, 300)[0])
    assert not rows["great"].any()


def test_self_trained_vectors_see_no_test_text(corpus):
    text, test = Text("words"), np.arange(0, 300, 3)
    numbers = {int(words[-1]) for words in inputs.sentences(corpus, text, Word2Vec(size=4), test)}
    assert numbers == set(range(300)) - set(test)
