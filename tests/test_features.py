import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import reviews
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from sentlib import InputError, ReviewFeatures
from sentlib.features.choice import NAMES, REVISION
from sentlib.features.lexicons import read_dic

HEAD = "%\n1\tposemo (Positive)\n2\tnegemo\n3\tanger\n4\tsad\n5\tadverb\n6\tadj\n7\tother\n%\n"


def test_a_worked_example():
    """Nine words, in two sentences. Raise the revision if this changes."""
    found = ReviewFeatures().measure(["We hate this awful film.<br />I really cried 10!"]).iloc[0]
    letters = len("WehatethisawfulfilmIreallycried")
    expected = {
        "WC": 9,
        "ARI": 4.71 * (letters + 2) / 9 + 0.5 * 9 / 2 - 21.43,
        "CLI": 0.0588 * 100 * letters / 9 - 0.296 * 100 * 2 / 9 - 15.8,
        "PE": 0,
        "NE": 300 / 9,
        "Ang": 200 / 9,
        "Sad": 200 / 9,
        "Adv": 100 / 9,
        "Adj": 100 / 9,
        "Dic": 600 / 9,
        "Clout": 50,
    }
    assert (REVISION, found.to_dict()) == (1, pytest.approx(expected, abs=1e-4))


def test_empty_text_and_pipelines():
    assert ReviewFeatures().measure(["", "?!"]).to_dict("records") == [dict.fromkeys(NAMES, 0) | {"Clout": 50}] * 2
    rows = reviews(90)
    assert (
        make_pipeline(ReviewFeatures(), MinMaxScaler(), LogisticRegression())
        .fit(rows.text, rows.label)
        .score(rows.text, rows.label)
        > 0.8
    )


def test_a_liwc_dictionary(tmp_path):
    (path := tmp_path / "liwc.dic").write_text(
        f"{HEAD}happ*\t1\t6\nhappen\t7\nhat*\t2\t3\nkind of\t1\n", newline="\r\n"
    )
    found = ReviewFeatures(path).measure(["happy happen hated kind"]).iloc[0]
    assert found[["PE", "NE", "Ang", "Adj", "Dic"]].tolist() == [25, 25, 25, 25, 75]
    path.write_text(HEAD.replace("anger", "fury"))
    with pytest.raises(InputError, match="lacks the LIWC categories anger or emo_anger"):
        ReviewFeatures(path).measure(["a"])


@given(st.text("ab", min_size=1, max_size=3), st.text("ab", min_size=1, max_size=5))
def test_a_wildcard_matches_the_words_that_begin_with_it(tmp_path_factory, stem, word):
    (path := tmp_path_factory.mktemp("dic") / "liwc.dic").write_text(f"{HEAD}{stem}*\t1\n")
    assert ("PE" in read_dic(path)(word)) == word.startswith(stem)


def test_liwcs_own_output_is_matched_by_text(tmp_path):
    columns = ["WC", "Clout", "Dic", "emo_pos", "emo_neg", "emo_anger", "emo_sad", "adverb", "adj"]
    table = pd.DataFrame(
        [["The first review here", *range(9)], ["The second review here", *range(10, 19)]], columns=["Text", *columns]
    )
    table.to_csv(path := tmp_path / "liwc.csv", index=False)
    assert ReviewFeatures(path).measure(table.Text[::-1]).Clout.tolist() == [11, 1]
    with pytest.raises(InputError, match="lacks 1 of the 1 texts"):
        ReviewFeatures(path).measure(["Another"])
