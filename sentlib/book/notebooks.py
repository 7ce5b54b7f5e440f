"""Execute notebooks through papermill."""

import difflib
import logging
import os
import pickle
import re
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib
import nbformat
import papermill
from traitlets.config import Config

from sentlib.errors import InputError, RunError

if TYPE_CHECKING:
    from sentlib.book.chapters import Chapter

# Imports and figures make many lasting objects, which Python's default threshold would search again and again.
GARBAGE_THRESHOLD = 200_000


def find(root: Path, names: Sequence[str] = ()) -> list[Path]:
    """The named notebooks, or all in ``notebooks/`` in the order of the book's contents."""
    if not names:
        listed = re.findall(r"notebooks/([\w-]+)", (root / "book" / "_toc.yml").read_text(encoding="utf-8"))
        return sorted(
            (root / "notebooks").glob("*.ipynb"), key=lambda path: ([*listed, path.stem].index(path.stem), path)
        )
    paths = [Path(name) if name.endswith(".ipynb") else root / "notebooks" / f"{name}.ipynb" for name in names]
    if absent := [str(path) for path in paths if not path.is_file()]:
        raise InputError(f"There is no notebook {', '.join(absent)}.")
    return paths


def declared(path: Path) -> set[str]:
    """The names in a notebook's parameters cell."""
    cells = [cell.source for cell in nbformat.read(path, 4).cells if "parameters" in cell.metadata.get("tags", ())]
    return set(re.findall(r"(?m)^(\w+) *[:=]", "\n".join(cells)))


def check_parameters(paths: Sequence[Path], parameters: Mapping[str, Any]) -> None:
    """Refuse a parameter that none of the notebooks takes."""
    known = set().union(*map(declared, paths))
    for name in parameters.keys() - known:
        close = difflib.get_close_matches(name, known, n=1)
        raise InputError(f"Unknown parameter {name}.{f' Did you mean {close[0]}?' if close else ''}")


def execute(
    path: Path, parameters: Mapping[str, Any], plan: bool = False, **options: Any
) -> tuple[Any, "Chapter | None"]:
    """Run a notebook with those of the parameters that it takes. Return it with its chapter, if it has parameters.

    With ``plan``, stop at the cell that trains. ``options`` go to papermill.
    """
    notebook, names = nbformat.read(path, 4), declared(path)
    title = re.search(r"(?m)^# (.+)", "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown"))
    if plan:
        training = [
            place
            for place, cell in enumerate(notebook.cells)
            if "study.train(" in cell.source and cell.cell_type == "code"
        ]
        notebook.cells = notebook.cells[: max(training, default=len(notebook.cells)) + 1]
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as scratch:
        handed = Path(scratch) / "chapter"
        if names:
            arguments = str(handed), path.stem, title[1] if title else path.stem, not plan
            notebook.cells.append(
                nbformat.v4.new_code_cell(f"from sentlib.book.chapters import hand_over\nhand_over{arguments!r}")
            )
        try:
            given = {name: value for name, value in parameters.items() if name in names}
            settings = {"output_path": None, "progress_bar": False, "request_save_on_cell_execute": False} | options
            # A socket in a private folder, where a TCP port would be open to the machine's other users.
            private = {"transport": "ipc", "ip": f"{scratch}/kernel"} if os.name == "posix" else {}
            settings |= {"config": Config(KernelManager=private), "shutdown_kernel": "immediate"}
            settings["extra_arguments"] = [
                f"--IPKernelApp.code_to_run=__import__('gc').set_threshold({GARBAGE_THRESHOLD})"
            ]
            done = papermill.execute_notebook(notebook, parameters=given, kernel_name="python3", **settings)
        except papermill.PapermillExecutionError as error:
            kind = InputError if error.ename in ("InputError", "DamagedRecordError") else RunError
            raise kind(f"{path.name}, cell {error.exec_count}: {error.ename}: {error.evalue}") from None
        done.cells = [
            cell
            for cell in done.cells[: -1 if names else None]
            if "injected-parameters" not in cell.metadata.get("tags", ())
        ]
        return done, pickle.loads(handed.read_bytes()) if names else None


def execute_all(
    paths: Sequence[Path], parameters: Mapping[str, Any], plan: bool = False
) -> list[tuple[Any, "Chapter | None"]]:
    """Run notebooks side by side, one on each core. The longest start first, so that the cores finish together."""
    longest = sorted(paths, key=lambda path: -path.stat().st_size)
    # The kernels inherit this. Their BLAS threads would otherwise spin on each other's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with ThreadPoolExecutor(min(joblib.cpu_count(), 6)) as threads:
        done = dict(zip(longest, threads.map(lambda path: execute(path, parameters, plan), longest), strict=True))
    return [done[path] for path in paths]
