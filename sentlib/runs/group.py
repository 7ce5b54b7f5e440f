"""One configuration's runs, over seeds and folds, as a chapter reads them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sentlib.errors import InputError
from sentlib.runs.record import Pick, Record
from sentlib.runs.spec import Spec


@dataclass(frozen=True)
class Outcome:
    """Row ids (ascending), labels, and scores of the shape (seeds, reviews, classes)."""

    rows: NDArray[Any]
    labels: NDArray[Any]
    scores: NDArray[Any]

    @property
    def right(self) -> NDArray[np.bool_]:
        """Which reviews each seed got right."""
        return np.asarray(self.scores.argmax(axis=-1) == self.labels)

    def on(self, rows: NDArray[Any]) -> Self:
        """Only the reviews with these ids."""
        keep = np.isin(self.rows, rows)
        return type(self)(self.rows[keep], self.labels[keep], self.scores.compress(keep, axis=1))


@dataclass(frozen=True)
class Runs:
    """``grid[seed][fold]`` is a spec, ``find`` gives a spec's record if any, and ``pick`` is the epoch rule."""

    grid: list[list[Spec]]
    find: Callable[[Spec], Record | None]
    pick: Pick = "last"

    @property
    def spec(self) -> Spec:
        """The first spec."""
        return self.grid[0][0]

    @property
    def specs(self) -> list[Spec]:
        """Every spec."""
        return [spec for folds in self.grid for spec in folds]

    @property
    def by_seed(self) -> list[list[Record]]:
        """The records of the seeds that have all their folds."""
        found = [[record for spec in folds if (record := self.find(spec))] for folds in self.grid]
        return [records for records in found if len(records) == len(self.grid[0])]

    @property
    def records(self) -> list[Record]:
        """The same records in one list."""
        return [record for folds in self.by_seed for record in folds]

    @property
    def complete(self) -> bool:
        """Whether every spec has a record."""
        return len(self.by_seed) == len(self.grid)

    def at(self, pick: Pick) -> Self:
        """The same runs under another epoch rule: ``last``, or the best on ``validation``, ``test`` or ``test_f1``."""
        return replace(self, pick=pick)

    def first(self, seeds: int) -> Self:
        """The first few seeds."""
        return replace(self, grid=self.grid[:seeds])

    def fold(self, number: int) -> Self:
        """One fold, counted from 0."""
        return replace(self, grid=[[folds[number]] for folds in self.grid])

    def outcome(self, part: str = "test") -> Outcome:
        """The scores, with folds joined so that each review is predicted once."""
        if not (seeds := self.by_seed):
            raise InputError(f"The run {self.spec} has no record yet.")
        rows = np.concatenate([record.rows(part) for record in seeds[0]])
        labels = np.concatenate([record.labels(part) for record in seeds[0]])
        scores = np.array([np.concatenate([record.scores(self.pick, part) for record in folds]) for folds in seeds])
        order = np.argsort(rows, kind="stable")
        return Outcome(rows[order], labels[order], scores.take(order, axis=1))

    def history(self, part: str, metric: str = "accuracy") -> NDArray[np.float64]:
        """Records by epochs, for ``train``, ``validation`` or ``test``. A run that stopped early ends in NaN."""
        values = [[epoch.value(part, metric) for epoch in record.facts.epochs] for record in self.records]
        return np.array([row + [np.nan] * (max(map(len, values)) - len(row)) for row in values])

    @property
    def epochs(self) -> NDArray[np.intp]:
        """The epoch that the rule picks in each record, counted from 1."""
        return np.array([record.facts.picks[self.pick] for record in self.records])

    def cost(self, name: str = "train_seconds") -> list[float]:
        """A field of ``Cost`` for each seed, as the mean over its folds."""
        return [float(np.mean([getattr(record.facts.cost, name) for record in folds])) for folds in self.by_seed]


def _machines(*groups: Runs) -> list[str]:
    setups = (record.facts.environment for runs in groups for record in runs.records)
    return sorted({", ".join(filter(None, map(setup.get, ("processor", "device")))) for setup in setups})


def timed_on(*groups: Runs) -> tuple[str, bool]:
    """The hardware behind some runs, in words, and whether it is alike enough for their times to be compared."""
    setups = [record.facts.environment for runs in groups for record in runs.records]
    machines = _machines(*groups)
    cores = sorted({setup["cores"] for setup in setups if "cores" in setup})
    alike = len(machines) <= 1 and len(cores) <= 1
    words = f"Timed on {' and on '.join(machines)}." + (f" Networks had {' or '.join(cores)}." if cores else "")
    return words if alike else f"{words} Such times cannot be compared.", alike


def machine_marks(timings: Mapping[str, Sequence[Runs]]) -> tuple[dict[str, str], str]:
    """A letter for the machine that timed each model, and the key in words. One machine for all needs no letters."""
    names: dict[tuple[str, ...], list[str]] = {}
    for name, groups in timings.items():
        names.setdefault(tuple(_machines(*groups)), []).append(name)
    lettered = dict(zip(ascii_uppercase, names.values(), strict=False))
    words = {
        mark: timed_on(*(runs for name in together for runs in timings[name]))[0] for mark, together in lettered.items()
    }
    if len(words) <= 1:
        return {}, "".join(words.values())
    marks = {name: mark for mark, together in lettered.items() for name in together}
    key = " ".join(f"{mark}: {said}" for mark, said in words.items())
    return marks, f"Only times with the same letter can be compared. {key}"
