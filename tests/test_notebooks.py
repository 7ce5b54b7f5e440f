"""The notebooks as files, and their parameters."""

import ast
from pathlib import Path

import nbformat
import papermill
import pytest

from sentlib import InputError
from sentlib.book import notebooks
from sentlib.study.parameters import Common, check
from sentlib.study.setting import Setting

ROOT = Path(__file__).parents[1]
CHAPTERS = [*notebooks.find(ROOT), ROOT / "docs" / "my_paper.ipynb"]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_notebook_has_no_outputs_and_reads_each_parameter(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    tree = ast.parse("\n".join(cell.source for cell in cells))
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    assert notebooks.declared(path) - read <= set(Common.model_fields) <= notebooks.declared(path)


def test_papermill_stops_at_a_misspelt_parameter(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match=r"Unknown parameter profil\. Did you mean profile"):
        papermill.execute_notebook(
            CHAPTERS[0], tmp_path / "out.ipynb", {"profil": "quick", "train": "never"}, progress_bar=False
        )


@pytest.mark.parametrize(
    ("name", "value"),
    [("seeds", "[1, 2]"), ("seeds", 0), ("profile", "Quick"), ("workers", "two"), ("mask", "false"), ("epochs", 2.5)],
)
def test_an_ill_typed_parameter_is_named(name, value):
    with pytest.raises(InputError, match=f"The parameter {name} is "):
        check({"In": ["mask: bool = True", "oops(", "epochs: int = 1"], "mask": True, "epochs": 1, name: value})


def test_other_runs_never_go_among_the_studys_records(corpus):
    own = Setting(Common(data=str(corpus.path)))
    assert (own.judged, own.results) == (False, ROOT / "local" / "reviews-csv" / "results")
    assert Setting(Common()).results == ROOT / "results"
    with pytest.raises(InputError, match="the study's own records"):
        _ = Setting(Common(profile="quick", results=str(ROOT / "results"))).results
