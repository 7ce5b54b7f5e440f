"""The Sphinx extension that executes the book's notebooks and publishes its CSV files.

Jupyter Book's own executor would not see changed records, and could not run the chapters before the pages that
sum them up. So every build runs all notebooks here, with training off, and Sphinx reads the executed copies.
"""

import atexit
import contextlib
import gc
import json
import os
import pickle
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from sentlib.audit.papers import audit
from sentlib.book import chapters, notebooks
from sentlib.report.markup import write_csv
from sentlib.report.provenance import IN_BOOK

PARAMETERS = "SENTLIB_PARAMETERS"


def setup(app: Any) -> dict[str, bool]:
    """Connect to Sphinx."""
    executed: dict[str, str] = {}
    gc.set_threshold(notebooks.GARBAGE_THRESHOLD)
    # Python would otherwise spend seconds of its exit on collecting Sphinx's objects.
    atexit.register(gc.freeze)

    def read(app: Any, name: str, source: list[str]) -> None:
        source[0] = executed.get(name, source[0])

    app.connect("builder-inited", lambda app: executed.update(_execute(Path(app.srcdir), Path(app.outdir))))
    app.connect("env-get-outdated", lambda *_: list(executed))
    app.connect("source-read", read)
    app.connect("config-inited", _drop_thebe)
    return {"parallel_read_safe": True}


def _drop_thebe(app: Any, _: Any) -> None:
    """The book has no live code, and Jupyter Book would declare Thebe's script twice, which browsers refuse."""
    for listener in app.events.listeners["env-before-read-docs"][:]:
        if listener.handler.__name__ == "init_thebe_core":
            app.disconnect(listener.id)


def _execute(book: Path, out: Path) -> dict[str, str]:
    root, pages = book.resolve().parent, sorted(book.resolve().glob("*.ipynb"))
    parameters = json.loads(os.environ.get(PARAMETERS, "{}")) | {"train": "never"}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(root):
        os.environ[IN_BOOK] = scratch
        try:
            paths = notebooks.find(root)
            done = notebooks.execute_all(paths, parameters)
            found = [chapter for _, chapter in done if chapter]
            (Path(scratch) / "chapters").write_bytes(pickle.dumps(found))
            with ThreadPoolExecutor() as thread:
                published = thread.submit(_publish, root, found, out)
                done += notebooks.execute_all(pages, {})
            published.result()
        finally:
            del os.environ[IN_BOOK]
    names = [f"notebooks/{path.stem}" for path in paths] + [path.stem for path in pages]
    return {
        name: _folded(notebook, name.startswith("notebooks/")) for name, (notebook, _) in zip(names, done, strict=True)
    }


def _folded(notebook: Any, has_method: bool) -> str:
    """A chapter's code is folded away, and a summary page's is left out."""
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.metadata = {"tags": [*cell.metadata.get("tags", ()), "hide-input" if has_method else "remove-input"]}
    return str(nbformat.writes(notebook))


def _publish(root: Path, found: list[chapters.Chapter], out: Path) -> None:
    shutil.rmtree(out / "records", ignore_errors=True)
    (out / "records").mkdir(parents=True)
    for key, facts in (item for chapter in found for item in chapter.records.items()):
        (out / "records" / f"{key}.json").write_text(facts.model_dump_json(indent=1), encoding="utf-8")
    write_csv(chapters.joined(found, "comparison"), out / "comparison.csv")
    write_csv(chapters.joined(found, "scorecard"), out / "scorecard.csv")
    write_csv(pd.DataFrame(chapters.shared(found, "league"), columns=chapters.LEAGUE), out / "league.csv")
    write_csv(audit(root), out / "audit.csv")
