"""A paper's reported numbers, with ours beside them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sentlib import stats
from sentlib.claims import measures
from sentlib.errors import InputError
from sentlib.runs.group import Runs
from sentlib.stats import Estimate

Place = tuple[str, str, str]
SCORES = {*stats.METRICS, "loss", "train_accuracy", "validation_accuracy", "test_accuracy"}


@dataclass(frozen=True)
class Entry:
    """Our value in the paper's unit, the runs behind it, and a remark."""

    ours: Estimate
    runs: tuple[Runs, ...] = ()
    note: str = ""


class Sheet:
    """Rows are addressed by table, row and metric, as in ``notebooks/reported/PAPER.csv``."""

    def __init__(self, reported: pd.DataFrame) -> None:
        self.reported = reported
        self._printed = {(row["table"], row["row"], row["metric"]): row for row in reported.to_dict("records")}
        self._entries: dict[Place, Entry] = {}

    def __call__(self, table: str, row: str, metric: str = "accuracy") -> float:
        """The paper's number, with a fraction turned into percent."""
        printed = self._find((table, row, metric))
        return float(printed["value"]) * (100 if printed["unit"] == "fraction" else 1)

    def _find(self, place: Place) -> Mapping[Any, Any]:
        if place not in self._printed:
            raise InputError(f"The reported numbers have no table, row and metric {place}.")
        return self._printed[place]

    def put(
        self, table: str, row: str, metric: str, ours: Estimate | float | None, *runs: Runs, note: str = ""
    ) -> None:
        """Set our value beside one of the paper's, giving scores in percent. With ``None``, the note says why not."""
        factor = 0.01 if self._find((table, row, metric))["unit"] == "fraction" else 1
        value = ours if isinstance(ours, Estimate) else Estimate(np.nan if ours is None else float(ours))
        self._entries[table, row, metric] = Entry(value.times(factor), runs, note)

    def fill(self, table: str, rows: Mapping[str, Runs], macro: bool = False, note: str = "") -> None:
        """Set our scores beside all of the paper's in some rows of a table, wherever there are records."""
        for row, runs in rows.items():
            metrics = [place[2] for place in self._printed if place[:2] == (table, row)]
            if not metrics:
                raise InputError(f"The reported numbers have no row {row!r} in table {table}.")
            for metric in (metric for metric in metrics if metric in SCORES and runs.by_seed):
                name = f"macro_{metric}" if macro and f"macro_{metric}" in SCORES else metric
                self.put(table, row, metric, measures.score(runs, name), runs, note=note)

    def runs(self, table: str) -> list[Runs]:
        """The runs behind a table."""
        return [runs for place, entry in self._entries.items() if place[0] == table for runs in entry.runs]

    def frame(self) -> pd.DataFrame:
        """Every reported number, with our value or the reason why there is none."""
        rows = []
        for place, printed in self._printed.items():
            entry = self._entries.get(place) or Entry(Estimate(np.nan), note=_why_none(printed["note"]))
            ours, count = entry.ours, sum(len(runs.records) for runs in entry.runs)
            rows.append(
                (
                    printed["paper"],
                    *place,
                    printed["value"],
                    ours.value,
                    ours.low,
                    ours.high,
                    count,
                    entry.note,
                    printed["unit"],
                )
            )
        columns = ["paper", "table", "row", "metric", "reported", "ours", "low", "high", "runs", "note", "unit"]
        return pd.DataFrame(rows, columns=columns)

    def ordering(self, tables: list[str], metric: str = "accuracy") -> Estimate:
        """Spearman's correlation between the paper's numbers and ours. A configuration counts once."""
        pairs = {
            entry.runs[0].spec.key: (self(*place), entry.ours.value)
            for place, entry in self._entries.items()
            if place[0] in tables and place[2] == metric and entry.runs
        }
        return stats.spearman([pair[0] for pair in pairs.values()], [pair[1] for pair in pairs.values()])


def _why_none(note: str) -> str:
    if note.startswith("quoted"):
        return "quoted from other work"
    return "a set-up figure" if note.startswith("setup") else "not yet run"
