"""Train a record's spec again, and say how the result differs."""

import numpy as np

from sentlib.runs import checkpoint
from sentlib.runs.execute import execute
from sentlib.runs.record import Record
from sentlib.runs.workers import LocalWorker


def retrain(record: Record) -> Record:
    """Train afresh, under the record's own backend and, where this processor has it, its precision."""
    setup, name = record.facts.environment, f"verify-{record.facts.key}"
    worker = LocalWorker(
        KERAS_BACKEND=setup.get("backend", "tensorflow"), SENTLIB_FLOAT32=str(int(setup.get("precision") == "float32"))
    )
    try:
        again: Record = worker(execute, record.facts.spec, name)
    finally:
        worker.stop()
    checkpoint.discard(name)
    return again


def difference(stored: Record, again: Record) -> str:
    """How two records of one spec differ in their results, or nothing if they are identical."""
    arrays, others = stored.arrays | stored.split, again.arrays | again.split
    changed = [name for name in arrays | others if not np.array_equal(arrays.get(name, ()), others.get(name, ()))]
    if not changed and stored.facts.epochs == again.facts.epochs:
        return ""
    if not stored.facts.picks or "test_rows" in changed:
        return f"these arrays differ: {', '.join(changed)}"
    before, after = (record.scores() for record in (stored, again))
    old, new = (100 * np.mean(scores.argmax(axis=1) == stored.labels()) for scores in (before, after))
    flipped = np.count_nonzero(before.argmax(axis=1) != after.argmax(axis=1))
    return (
        f"accuracy was {old:.2f} and is {new:.2f}; {flipped:,} decisions changed, and scores by up to "
        f"{abs(before - after).max():.3f}"
    )
