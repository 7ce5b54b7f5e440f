"""A user's own paper and reviews, from the manual's example to a book."""

import re
import shutil
from pathlib import Path

import pandas as pd
from commands import call
from made_up import write_reviews

from sentlib import layout


def test_a_sixth_paper_on_a_users_own_reviews(tmp_path):
    layout.init(study := tmp_path / "study")
    for path in (study / "notebooks").glob("*.ipynb"):
        path.unlink()
    toc = (study / "book" / "_toc.yml").read_text().replace("gloword", "my_paper")
    (study / "book" / "_toc.yml").write_text(re.sub(r".*notebooks/(?!my_paper).*\n", "", toc))
    notebook = Path(shutil.copy(study / "docs" / "my_paper.ipynb", study / "notebooks"))
    shutil.copy(study / "docs" / "my_paper.csv", study / "notebooks" / "reported")
    notebook.write_text(notebook.read_text().replace("The network beats naive Bayes", "=1+1 <script>alert(1)</script>"))
    own = [
        "-p",
        "data",
        write_reviews(tmp_path / "mine.csv", classes=("<script>", "=1+1", "fine")),
        "-p",
        "profile",
        "quick",
    ]
    records = study / "local" / "mine-csv-quick" / "results" / "runs"

    assert re.search(r"my_paper +0 +2 ", call(study, "sentlib", "status", *own))
    call(study, "sentlib", "run", *own)
    call(study, "sentlib", "book", *own)
    built = study / "local" / "mine-csv-quick" / "_build" / "html"
    claims = pd.read_csv(built / "scorecard.csv")
    assert claims[["paper", "verdict"]].to_numpy().tolist() == [["my_paper", "not judged"]] * 2
    assert claims.claim[1].startswith("'=1+1")
    assert "&lt;script&gt;alert(1)" in (front := (built / "index.html").read_text())
    assert "<script>alert(1)" not in front

    assert len(list(records.iterdir())) == 2
    notebook.write_text(notebook.read_text().replace("MultinomialNB())", "MultinomialNB(alpha=0.5))"))
    call(study, "sentlib", "run", *own)
    assert len(list(records.iterdir())) == 3

    notebook.write_text(notebook.read_text().replace("study.show_verdicts()", "1 / 0"))
    assert "ZeroDivisionError" in call(study, "sentlib", "book", *own, status=1)
