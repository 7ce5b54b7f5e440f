"""The ``sentlib`` command. Each subcommand imports what it needs, so that the quick ones start quickly."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sentlib import layout
from sentlib.errors import InputError, RunError


def main(arguments: Sequence[str] | None = None) -> int:
    """Return 0 on success, 1 if a run failed or a check found a difference, and 2 on unusable input."""
    given = _parser().parse_args(arguments)
    try:
        return int(given.command(given))
    except (InputError, RunError) as error:
        print(f"sentlib: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sentlib", description="Run, check and publish the sentiment study.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    made = {}
    for command in (run, status, book, verify, audit, init):
        made[command] = commands.add_parser(command.__name__, help=command.__doc__, description=command.__doc__)
        made[command].set_defaults(command=command)
    for command in (run, status):
        made[command].add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a name or a path (default: all)")
    for command in (run, status, book):
        about = "a notebook parameter, such as: -p profile quick"
        made[command].add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help=about)
    made[verify].add_argument("keys", nargs="+", metavar="KEY", help="a record's key, its beginning, or its file")
    made[verify].add_argument("--results", type=Path, help="the folder of records (default: the study's)")
    made[audit].add_argument("table", type=Path, help="a row for each model, with columns such as accuracy and f1")
    made[audit].add_argument("--test-size", type=int, required=True, metavar="N", help="the number of test items")
    made[audit].add_argument("--positives", type=int, metavar="P", help="how many of them are positive")
    about = "the scores are means over folds, test batches, or three or more classes"
    made[audit].add_argument("--averaged", choices=["folds", "batches", "classes"], default="", help=about)
    made[init].add_argument("folder", type=Path, metavar="DIR")
    return parser


def _selection(given: argparse.Namespace) -> tuple[list[Path], dict[str, Any]]:
    """The notebooks and their parameters. A value is read as Python if it can be, and paths are made absolute."""
    import ast

    from sentlib.book import notebooks

    parameters: dict[str, Any] = {}
    for name, value in given.p:
        try:
            parameters[name] = ast.literal_eval(value)
        except (ValueError, SyntaxError):
            is_path = name in ("data", "results", "vector_folder", "liwc")
            parameters[name] = str(Path(value).expanduser().absolute()) if is_path else value
    paths = notebooks.find(layout.root(), getattr(given, "notebooks", ()))
    notebooks.check_parameters(paths, parameters)
    return paths, parameters


def run(given: argparse.Namespace) -> int:
    """Train what has no record, by executing notebooks with papermill."""
    from sentlib.book import notebooks

    (paths, parameters), failed = _selection(given), []
    for path in paths:
        print(f"{path.stem}:", flush=True)
        try:
            _, chapter = notebooks.execute(path, parameters, stderr_file=sys.stderr)
            if chapter:
                print(f"{len(chapter.records)} of {len(chapter.specs)} runs have a record in {chapter.store.folder}.")
        except (InputError, RunError) as error:
            print(error, file=sys.stderr)
            failed.append(error)
    if failed:
        raise type(failed[0])(f"{len(failed)} of {len(paths)} notebooks failed. The same command resumes them.")
    return 0


def status(given: argparse.Namespace) -> int:
    """Count the runs that are done and missing, and forecast the time left."""
    from sentlib.book import notebooks
    from sentlib.runs.forecast import busy_cores, forecast
    from sentlib.runs.workers import local_count

    paths, parameters = _selection(given)
    planned = [
        chapter for _, chapter in notebooks.execute_all(paths, parameters | {"train": "never"}, plan=True) if chapter
    ]
    workers, done, left = local_count(), set[str](), dict[str, float]()

    def line(name: str, done: int, seconds: dict[str, float]) -> None:
        minutes = round(sum(seconds.values()) / 60)
        print(f"{name:<20}{done:>6}{len(seconds):>9}{minutes // 60:>6} h {minutes % 60:02} min")

    print(f"{'notebook':<20}{'done':>6}{'missing':>9}{'time left':>15}")
    for chapter in planned:
        work = forecast((spec for key, spec in chapter.specs.items() if key not in chapter.records), chapter.store)
        seconds = {key: each / busy_cores(chapter.specs[key], workers) for key, each in work.items()}
        line(chapter.name, len(chapter.records), seconds)
        done, left = done | chapter.records.keys(), left | seconds
    line("all", len(done), left)
    print(f"Times are for {workers} workers, without word vectors. They are rough until a model has a record.")
    return 0


def book(given: argparse.Namespace) -> int:
    """Build the book from existing records. A quick or own-data book goes under local/."""
    from sentlib.book.extension import PARAMETERS
    from sentlib.study import parameters as rules
    from sentlib.study.setting import Setting

    parameters = _selection(given)[1]
    out = Setting(rules.check(parameters)).local or layout.root() / "book"
    command = [
        sys.executable,
        "-c",
        "from jupyter_book.cli.main import main; main()",
        "build",
        "--quiet",
        "-W",
        "--keep-going",
    ]
    command += ["--path-output", str(out), str(layout.root() / "book")]
    if subprocess.run(
        command, env=os.environ | {PARAMETERS: json.dumps(parameters)}, stdout=subprocess.DEVNULL
    ).returncode:
        raise RunError("the book did not build.")
    print(f"The book is at {out / '_build' / 'html' / 'index.html'}")
    return 0


def verify(given: argparse.Namespace) -> int:
    """Train recorded runs again, and report any difference."""
    from sentlib.runs.store import Store
    from sentlib.runs.verify import difference, retrain

    records, differed = [], False
    for name in given.keys:
        is_file = name.endswith(".npz") and Path(name).is_file()
        store = Store(Path(name).resolve().parents[1] if is_file else given.results or layout.root() / "results")
        keys = [key for key in store if key.startswith(Path(name).stem)]
        if len(keys) != 1:
            raise InputError(f"{name} names {len(keys)} records in {store.folder}, not one.")
        records.append(store.load(keys[0]))
    for record in records:
        print(f"{record.facts.spec}: ", end="", flush=True)
        found = difference(record, retrain(record))
        print(found or "identical")
        differed |= bool(found)
    return int(differed)


def audit(given: argparse.Namespace) -> int:
    """Check whether each row of a results table can come from one confusion matrix."""
    from sentlib.audit.table import audit_table

    results = audit_table(given.table, given.test_size, given.positives, given.averaged)
    for name, result in results:
        print(f"{name}: {'consistent' if result.consistent else 'INCONSISTENT'}. {result.detail}")
    failed = not all(result.consistent for _, result in results)
    if failed and not given.averaged:
        print(
            "If these are means over folds, batches, or three or more classes, say so with --averaged.", file=sys.stderr
        )
    return int(failed)


def init(given: argparse.Namespace) -> int:
    """Lay out a copy of the study, with its records, in a new folder."""
    layout.init(given.folder)
    print(f"The study is in {given.folder}. Build its book there with: sentlib book")
    return 0
