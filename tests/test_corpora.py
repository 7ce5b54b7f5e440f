import csv
import functools
import gzip
import hashlib
import http.server
import threading

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import imdb_files, reviews, write_archive

from sentlib import InputError, limits, manifest, read_reviews
from sentlib.corpora.corpus import Corpus, fingerprint, unordered_fingerprint
from sentlib.corpora.reader import read_all

ROWS = [['Fine, "really"; fine.\nTwo lines', "positive"], ["NA", "negative"], ["Café\x85was dull", "negative"]]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])
MESSY = pd.DataFrame({"Id": [1, 2, 3], " Review Text": FRAME.text, "SENTIMENT": ["Positive", " negative", "NEG"]})
WRITERS = {
    "plain.csv": lambda path: FRAME.to_csv(path, index=False),
    "indexed.csv.gz": lambda path: MESSY.to_csv(path),
    "excel.csv": lambda path: path.write_text(
        "\ufeffMy reviews;;\r\n;;\r\n" + MESSY.to_csv(sep=";", index=False) + ";;\r\n"
    ),
    "tabs.TSV": lambda path: MESSY.to_csv(path, sep="\t", index=False),
    "binary.jsonl.gz": lambda path: FRAME.assign(label=[1, 0, 0]).to_json(path, orient="records", lines=True),
    "stars.parquet": lambda path: pd.DataFrame({"Text": FRAME.text, "Score": [5.0, 1.0, 2.0]}).to_parquet(path),
    "ten.csv": lambda path: pd.DataFrame({"review": FRAME.text, "rating": [7, 4, 1]}).to_csv(path, index=False),
    "sheet.xlsx": lambda path: MESSY.to_excel(path, startrow=2, startcol=1, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_form_gives_the_clean_result(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert read_reviews(tmp_path / name).to_numpy().tolist() == ROWS


any_text = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=30).map(lambda text: f"{text}ab")


@given(st.lists(any_text, min_size=2, max_size=6), st.sampled_from(",;\t|"), st.booleans())
def test_any_text_survives_a_csv(tmp_path_factory, texts, separator, titled):
    rows = [[text, ("negative", "positive")[number % 2]] for number, text in enumerate(texts)]
    with (path := tmp_path_factory.mktemp("csv") / "any.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([["A title"]] * titled + [["text", "label"], *rows])
    assert read_reviews(path).to_numpy().tolist() == rows


@given(
    st.lists(st.text(st.characters(codec="latin-1", exclude_characters="\n\r"), max_size=30), min_size=3, max_size=6)
)
def test_any_text_survives_snaps_format(tmp_path_factory, texts):
    texts, path = [f"ab: {text}" for text in texts], tmp_path_factory.mktemp("snap") / "finefoods.txt.gz"
    record = (
        "product/productId: B1\nreview/profileName: a\nspilt name\nreview/score: {}.0\nreview/summary: "
        "x\nreview/text: {}\n\n"
    )
    path.write_bytes(
        gzip.compress("".join(record.format(1 + 2 * (n % 3), text) for n, text in enumerate(texts)).encode("latin-1"))
    )
    found = read_reviews(path)
    assert found.text.tolist() == texts
    assert found.label.tolist()[:3] == ["negative", "neutral", "positive"]


def test_unquoted_tabs_named_columns_and_dropped_rows(tmp_path, capsys):
    (path := tmp_path / "a.tsv").write_text('Opinion\tMood\n"Great" film\tglad\n\tsad\nNo label\t\nSo bad\tsad\n')
    assert read_reviews(path, text="opinion", label="Mood").to_numpy().tolist() == [
        ['"Great" film', "glad"],
        ["So bad", "sad"],
    ]
    assert "dropped 2 of 4 rows, 1 with no text and 1 with no label" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "no header row with a text column"),
        (b"text,label\ngood film,pos\nfine film,Positive\n", "one class only"),
        (b"text,label\ngood, film,pos\nbad film,neg\n", "row 2, has more cells"),
        (b'text,label\n"good film,pos\nbad film,neg\n', "quotation mark"),
        (b"text,label\ncaf\xe9,pos\nbad,neg\n", "not UTF-8"),
        (b"text,label\ngood,1\nbad,neg\n", "mix numbers and words"),
        (b"review,comment,label\ngood,so,1\nbad,so,0\n", "could be review or comment"),
        (b"text,stars\ngood,50\nbad,1\n", "stars run from"),
        ("text,label\n良い映画,1\n悪い映画,0\n".encode(), "would empty 100%"),
        (b"text,label\nok,1\n" + b"a" * 200_001 + b",0\n", "row 3: the review has 200,001 characters"),
        (b"product/productId: B1\nreview/score: 5.0\n", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_the_cause(content, message, tmp_path):
    (path := tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_reviews(path)


def test_limits_and_damaged_archives(tmp_path):
    (bomb := tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"a" * (limits.ALWAYS_ALLOWED_BYTES + 2)))
    tar = write_archive(tmp_path / "bomb.tar.gz", {"train/pos/0_9.txt": "a" * (limits.ALWAYS_ALLOWED_BYTES + 2)})
    (cut := tmp_path / "cut.csv.gz").write_bytes(gzip.compress(b"text,label\n" * 99)[:-12])
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.CORPUS_BYTES + 1)
    for path, message in (
        (bomb, "expands to more"),
        (tar, "expands to more"),
        (cut, "cannot be read"),
        (huge, "over the limit"),
    ):
        with pytest.raises(InputError, match=message):
            read_reviews(path)


def test_imdb_is_the_same_from_an_archive_and_a_folder(tmp_path):
    for name, text in imdb_files().items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    (tmp_path / "inner").mkdir()
    archive = write_archive(tmp_path / "inner" / "imdb.tar.gz", imdb_files() | {"../escaped.txt": "no"})
    assert fingerprint(read_all(archive)) == fingerprint(read_all(tmp_path / "aclImdb"))
    found = read_reviews(archive)
    assert len(found) == 12
    assert found.iloc[2].tolist() == ["A neg train\x85review 10", "negative", "train", 2, "tt210"]
    assert not list(tmp_path.rglob("escaped.txt"))


def test_a_users_corpus_keeps_each_text_once(tmp_path):
    rows = reviews(150)
    repeats = pd.DataFrame({"text": [rows.text[0].upper(), rows.text[1]], "label": [rows.label[0], rows.label[0]]})
    pd.concat([rows, repeats]).to_csv(path := tmp_path / "own.csv", index=False)
    corpus = Corpus.file(path)
    assert (corpus.name, corpus.remark) == ("own", "Rows left out for repeating a text: 3.")
    assert corpus.reviews().text.tolist() == rows.text.drop(1).tolist()
    rows[:40].to_csv(path, index=False)
    with pytest.raises(InputError, match="too few rows: 40 distinct"):
        Corpus.file(path)


def test_imdb_in_another_order_is_not_a_users_corpus(tmp_path, monkeypatch):
    rows = pd.concat([reviews(120), reviews(2)], ignore_index=True)
    facts = manifest.CORPORA["imdb"] | {"rows": 122, "unordered": unordered_fingerprint(rows)}
    monkeypatch.setitem(manifest.CORPORA, "imdb", facts)
    rows[::-1].set_axis(["review", "sentiment"], axis=1).to_csv(path := tmp_path / "IMDB Dataset.csv", index=False)
    corpus = Corpus.file(path)
    assert corpus.name == "imdb-reordered"
    assert corpus.reviews().text.tolist() == rows.text[::-1].tolist()


def test_downloads_are_checked_and_errors_say_what_to_put_where(tmp_path, monkeypatch):
    archive = write_archive(tmp_path / "aclImdb_v1.tar.gz", imdb_files())
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{archive.name}"
        right = {
            "url": url,
            "sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
            "fingerprint": fingerprint(read_all(archive)),
        }
        original = manifest.CORPORA["imdb"]

        def load(**changes):
            monkeypatch.setitem(manifest.CORPORA, "imdb", original | right | changes)
            return Corpus.named("imdb").reviews()

        with pytest.raises(InputError, match=r"failed.*Put aclImdb_v1.tar.gz or .* set SENTLIB_DATA"):
            load(url=f"{url}.absent")
        with pytest.raises(InputError, match="wrong checksum"):
            load(sha256="0" * 64)
        with pytest.raises(InputError, match="is not the corpus imdb"):
            load(fingerprint="another")
        assert len(load()) == 12
        server.shutdown()
