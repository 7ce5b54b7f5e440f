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


CPU, ROUNDED = {"device": "CPU", "precision": "float32"}, {"device": "CPU", "precision": "bfloat16 products"}


@pytest.mark.parametrize(
    ("setups", "said"),
    [
        ([CPU, ROUNDED, CPU, {}], "Setups differ: 1 on a CPU in bfloat16 products, 2 on a CPU in float32."),
        ([CPU, CPU | {"device": "A card"}], "Setups differ: 1 on a CPU in float32, 1 on a GPU in float32."),
        ([ROUNDED, ROUNDED, {"device": "CPU"}], None),
    ],
)
def test_a_table_that_mixes_devices_or_precisions_says_so(spec, note, setups, said):
    summary, runs = note((spec, setup) for setup in setups)
    assert summary.endswith(said or "3 runs.")
    assert runs.count(", on a ") == (len(list(filter(None, setups))) if said else 0)


def test_runs_are_named_by_what_tells_them_apart(spec, note):
    cbow = spec.but(vectors=(Word2Vec(size=8, skip_gram=False),))
    _, runs = note((each, {}) for each in (spec, spec.but(seed=1), spec.but(test=0.3), cbow))
    names = re.findall(r"<li>(.*?) \([0-9a-f]{16}\)", runs)
    assert len(set(names)) == 4
    assert names[2].endswith("seed 0, vectors=Word2Vec(size=8, min_count=1), split.test=0.3")
    assert names[3].endswith("seed 0, vectors=Word2Vec(size=8, skip_gram=False), split.test=0.2")
