from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from sentlib.audit.matrices import FOUND, Row, search
from sentlib.audit.papers import audit, audit_paper
from sentlib.audit.printed import Printed
from sentlib.audit.scores import check_rows
from sentlib.cli import main
from sentlib.reported import read_reported

ROOT = Path(__file__).parents[1]
NAMES = ("accuracy", "precision", "recall", "f1")
any_matrix = st.tuples(*[st.integers(0, 3000)] * 4).filter(lambda m: m[0] + m[1] > 0 and m[2] + m[3] > 0)
usual_matrix = st.tuples(st.integers(2000, 5000), st.integers(200, 900), st.integers(200, 900), st.integers(2000, 5000))


def scores(matrix, average="binary"):
    tp, _, _, tn = matrix
    found = precision_recall_fscore_support(
        [1, 1, 0, 0], [1, 0, 1, 0], sample_weight=matrix, average=average, zero_division=0
    )
    return dict(zip(NAMES, ((tp + tn) / sum(matrix), *found[:3]), strict=True))


def printed(values, digits=2):
    return {name: Printed(f"{100 * value:.{digits}f}", 100) for name, value in values.items()}


@given(any_matrix, st.integers(0, 3), st.sampled_from(["binary", "macro", "weighted", "micro"]), st.booleans())
def test_real_scores_are_never_flagged(matrix, digits, average, balance_known):
    row = Row(printed(scores(matrix, average), digits), sum(matrix), sum(matrix[:2]) if balance_known else None)
    assert check_rows([row])[0].consistent


@given(st.lists(usual_matrix, min_size=2, max_size=5))
def test_means_over_folds_are_never_flagged(folds):
    means = {name: np.mean([scores(fold)[name] for fold in folds]) for name in NAMES}
    assert check_rows([Row(printed(means), sum(map(sum, folds)))], "folds")[0].consistent


@given(usual_matrix, st.sampled_from(NAMES), st.sampled_from([-0.0231, -0.0057, 0.0057, 0.0231]))
def test_a_moved_score_is_flagged_given_the_balance(matrix, name, shift):
    values = scores(matrix)
    values[name] += shift
    assert not check_rows([Row(printed(values), sum(matrix), sum(matrix[:2]))])[0].consistent


@given(usual_matrix, st.sampled_from([-0.0431, 0.0057, 0.0231]))
def test_an_f1_that_disagrees_is_flagged_with_the_balance_unknown(matrix, shift):
    values = scores(matrix)
    values["f1"] += shift
    assert not check_rows([Row(printed(values), sum(matrix))])[0].consistent


def test_the_search_agrees_with_trying_every_matrix():
    size, rng = 30, np.random.default_rng(0)
    tp, fn, fp = np.mgrid[: size + 1, : size + 1, : size + 1].reshape(3, -1)
    tp, fn, fp = (cell[(tp > 0) & (tp + fn < size) & (tp + fn + fp <= size)] for cell in (tp, fn, fp))
    every = {"accuracy": 1 - (fn + fp) / size, "precision": tp / (tp + fp), "recall": tp / (tp + fn)}
    rows = [Row(printed({name: rng.uniform(0.5, 0.95) for name in every}, 0), size) for _ in range(400)]
    expected = [
        np.all(
            [(s.low - 1e-9 <= every[name]) & (every[name] <= s.high + 1e-9) for name, s in row.scores.items()], axis=0
        ).any()
        for row in rows
    ]
    assert 5 < sum(expected) < 395
    assert [state == FOUND for state, _ in search(rows)] == expected


def test_the_papers_findings_follow_from_their_numbers():
    checks = audit(ROOT)
    assert checks.paper.nunique() == 5
    flagged = checks[~checks.consistent].set_index(["paper", "table", "row", "check"]).detail
    assert "precision 88.9 for 89.9" in flagged["gloword", "3", "GloWord_biGRU_64", "confusion matrix"]
    assert "0.00449" in flagged["review_features", "5", "PE", "p from t"]
    assert "5,039" in checks[checks.check == "class balance"].detail.iloc[0]
    reported = read_reported(ROOT, "gloword")
    reported.loc[reported.eval("table == '3' and metric == 'precision' and value == '89.9'"), "value"] = "88.9"
    reported.loc[reported.eval("row == 'Avg.' and metric == 'recall'"), "value"] = "88.62"
    again = audit_paper(reported)
    assert set(again[~again.consistent].row) == {"GloWord_biGRU_0.3", "Avg."}


CLEAN = "model,accuracy,precision,recall,f1\ngood,89.96,88.70,91.76,90.21\nbad,89.65,87.09,92.29,90.08\n"
FORMS = [
    CLEAN,
    "\ufeffResults\r\n\r\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;;\r\n"),
    "Model\tAcc (%)\t Precision\tRECALL\tF1-score\ngood\t89.96%\t88.70 "
    "%\t91.76%\t90.21%\nbad\t89.65\t87.09\t92.29\t90.08",
    "model,accuracy,precision,recall,f1\ngood,8.996E-01,.8870,0.9176,0.9021\nbad,8.965E+01,87.09,92.29,90.08\n",
]


@pytest.mark.parametrize("text", FORMS)
def test_the_command_reads_tables_as_people_save_them(text, tmp_path, capsys):
    (path := tmp_path / "table.csv").write_text(text, newline="")
    assert main(["audit", str(path), "--test-size", "10000", "--positives", "5039"]) == 1
    good, bad = capsys.readouterr().out.splitlines()
    assert good.startswith("good: consistent")
    assert bad.startswith("bad: INCONSISTENT")


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        (CLEAN.rpartition("bad")[0], [], 0, ""),
        (CLEAN.replace("88.70", "high"), [], 2, "row 2: precision is 'high'"),
        (CLEAN.replace("88.70", "188.70"), [], 2, "not a fraction or a percentage"),
        ("model,size\na,1\n", [], 2, "no header row with two or more"),
        (CLEAN, ["--positives", "10000"], 2, "positives must be"),
        ("", [], 2, "is empty"),
    ],
)
def test_exit_status(text, options, status, message, tmp_path, capsys):
    (path := tmp_path / "table.csv").write_text(text)
    assert main(["audit", str(path), "--test-size", "10000", *options]) == status
    assert message in capsys.readouterr().err


def test_a_lone_accuracy_must_be_a_whole_count():
    reported = read_reported(ROOT, "mbi_grumconv")
    assert audit_paper(reported).consistent.all()
    assert not audit_paper(reported.assign(test_size="40")).consistent.any()
