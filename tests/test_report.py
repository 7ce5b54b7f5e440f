"""What the chapters say beneath a table."""

import re

import pytest

from sentlib import Word2Vec
from sentlib.report import provenance
from sentlib.runs.record import Cost, Facts


@pytest.fixture
def note(monkeypatch):
    shown = []
    monkeypatch.setattr(provenance, "show", shown.append)

    def beneath(runs):
        rest = {"settings": {}, "train_size": 1, "cost": Cost()}
        provenance.sources([Facts(key=spec.key, spec=spec, environment=setup, **rest) for spec, setup in runs], {})
        return shown.pop().split("</summary>")

    return beneath


@pytest.mark.parametrize(
    ("precisions", "said"),
    [
        (["float32", "bfloat16 products", "float32", None], "Precision differs: 1 in bfloat16 products, 2 in float32."),
        (["bfloat16 products", "bfloat16 products", None], None),
    ],
)
def test_a_table_that_mixes_precisions_says_so(spec, note, precisions, said):
    summary, runs = note((spec, {"precision": precision} if precision else {}) for precision in precisions)
    assert summary.endswith(said or "3 runs.")
    assert runs.count(", in bfloat16 products") == bool(said)


def test_runs_are_named_by_what_tells_them_apart(spec, note):
    cbow = spec.but(vectors=(Word2Vec(size=8, skip_gram=False),))
    _, runs = note((each, {}) for each in (spec, spec.but(seed=1), spec.but(test=0.3), cbow))
    names = re.findall(r"<li>(.*?) \([0-9a-f]{16}\)", runs)
    assert len(set(names)) == 4
    assert names[2].endswith("seed 0, vectors=Word2Vec(size=8, min_count=1), split.test=0.3")
    assert names[3].endswith("seed 0, vectors=Word2Vec(size=8, skip_gram=False), split.test=0.2")
