"""What the chapters say beneath a table."""

import pytest

from sentlib.report import results
from sentlib.runs.record import Cost, Facts


@pytest.mark.parametrize(
    ("precisions", "said"),
    [
        (["float32", "bfloat16 products", "float32", None], "Precision differs: 1 in bfloat16 products, 2 in float32."),
        (["bfloat16 products", "bfloat16 products", None], None),
    ],
)
def test_a_table_that_mixes_precisions_says_so(spec, monkeypatch, precisions, said):
    shown = []
    monkeypatch.setattr(results, "show", shown.append)
    environments = [{"precision": precision} if precision else {} for precision in precisions]
    facts = {"key": spec.key, "spec": spec, "settings": {}, "train_size": 1, "cost": Cost()}
    results.sources([Facts(**facts, environment=environment) for environment in environments], {})
    summary, runs = shown[0].split("</summary>")
    assert summary.endswith(said or "3 runs.")
    assert runs.count(", in bfloat16 products") == bool(said)
