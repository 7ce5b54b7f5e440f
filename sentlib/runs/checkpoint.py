"""A run's progress, saved after each epoch so that a killed run loses one epoch at most."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sentlib import files
from sentlib.runs.record import Cost, Epoch


@dataclass
class Checkpoint:
    """``arrays`` holds the learner's state, the best weights so far and the scores kept so far.

    ``setup`` is the record's environment. Progress that was made in another is not resumed, unless only the commit
    differs, and then the earlier commits are listed too.
    """

    path: Path
    setup: dict[str, Any]
    epochs: list[Epoch] = field(default_factory=list)
    cost: Cost = field(default_factory=Cost)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    @classmethod
    def open(cls, name: str, setup: dict[str, Any]) -> Self:
        """Resume, or start afresh."""
        fresh = cls(_path(name), setup)
        if not fresh.path.exists():
            return fresh
        with np.load(fresh.path) as file:
            arrays = dict(file)
        saved = json.loads(arrays.pop("progress").item())
        commits = {*saved["setup"].pop("earlier_commits", ()), saved["setup"].pop("commit")} - {setup["commit"], None}
        if saved["setup"] | {"commit": setup["commit"]} != setup:
            return fresh
        setup = setup | ({"earlier_commits": sorted(commits)} if commits else {})
        return cls(fresh.path, setup, [Epoch(**epoch) for epoch in saved["epochs"]], Cost(**saved["cost"]), arrays)

    def save(self) -> None:
        """Replace the stored progress."""
        progress = {
            "setup": self.setup,
            "epochs": [e.model_dump() for e in self.epochs],
            "cost": self.cost.model_dump(),
        }
        arrays: dict[str, Any] = {**self.arrays, "progress": json.dumps(progress).encode()}
        with files.whole(self.path) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)

    def hold(self, group: str, variables: list[Any]) -> None:
        """Copy Keras variables in."""
        self.arrays |= {f"{group}_{place}": variable.numpy() for place, variable in enumerate(variables)}

    def restore(self, group: str, variables: list[Any]) -> None:
        """Copy them back."""
        for place, variable in enumerate(variables):
            variable.assign(self.arrays[f"{group}_{place}"])


def _path(name: str) -> Path:
    return files.cache_folder("checkpoints") / f"{name}.npz"


def epochs_done(name: str) -> int:
    """How far a run on this machine has come."""
    try:
        with np.load(_path(name)) as file:
            return len(json.loads(file["progress"].item())["epochs"])
    except FileNotFoundError:
        return 0


def discard(name: str) -> None:
    """Forget a run's progress, once its record is safe."""
    _path(name).unlink(missing_ok=True)
