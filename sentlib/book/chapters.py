"""What a chapter hands to the book's other pages, and to ``sentlib status``."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sentlib import layout, report
from sentlib.errors import InputError
from sentlib.report.provenance import IN_BOOK
from sentlib.runs.record import Facts
from sentlib.runs.spec import Spec
from sentlib.runs.store import Store
from sentlib.study.study import Study

LEAGUE = ["model", "protocol", "accuracy", "low", "high", "runs", "train_seconds", "parameters"]


@dataclass
class Chapter:
    """``records`` holds the facts of those ``specs`` that have a record in ``store``."""

    name: str
    title: str
    label: str
    judged: bool
    store: Store
    specs: dict[str, Spec]
    records: dict[str, Facts]
    scorecard: pd.DataFrame
    comparison: pd.DataFrame
    deviations: pd.DataFrame
    shared: dict[str, list[dict[str, Any]]]

    @property
    def page(self) -> str:
        """The chapter's address from the book's root."""
        return f"notebooks/{self.name}.html"


def hand_over(path: str, name: str, title: str, with_claims: bool) -> None:
    """Write the running notebook's study to a scratch file. The executor appends this call to each chapter."""
    study = Study.latest
    if study.name != name:
        raise InputError(f"The notebook {name}.ipynb calls its study {study.name!r}. Give both the same name.")
    records = {key: record.facts for key, spec in study.specs.items() if (record := study.record(spec))}
    claims = study.scorecard() if with_claims else pd.DataFrame(columns=report.SCORECARD)
    tables = claims, study.paper.frame(), study.deviation_table(), study.shared
    chapter = Chapter(name, title, study.label, study.judged, study.store, study.specs, records, *tables)
    Path(path).write_bytes(pickle.dumps(chapter))


def gather() -> list[Chapter]:
    """Every chapter, in the book's order. Outside a build, the chapters are executed now, without training."""
    if folder := os.environ.get(IN_BOOK):
        found: list[Chapter] = pickle.loads((Path(folder) / "chapters").read_bytes())
        return found
    from sentlib.book.notebooks import execute_all, find

    return [chapter for _, chapter in execute_all(find(layout.root()), {"train": "never"}) if chapter]


def joined(chapters: list[Chapter], table: str) -> pd.DataFrame:
    """All the chapters' ``scorecard`` or ``comparison`` rows."""
    frames = [getattr(chapter, table) for chapter in chapters]
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)


def shared(chapters: list[Chapter], name: str) -> list[dict[str, Any]]:
    """The rows that some chapter shares under a name, if any."""
    return next((chapter.shared[name] for chapter in chapters if name in chapter.shared), [])
