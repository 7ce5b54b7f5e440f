"""The numbers that papers print, kept as text so that their rounding is known."""

from pathlib import Path

import pandas as pd

from sentlib.errors import InputError
from sentlib.tables import read_table

NEEDED = ["table", "row", "metric", "value", "unit"]
OPTIONAL = ["note", "test_size", "positives", "averaged", "same_as"]
UNITS = {"percent", "fraction", "raw", "count", "seconds", "MB"}
METRICS = {
    "sd": "SD",
    "n": "count",
    "p_value": "p",
    "std_error": "standard error",
    "accuracy_max": "best accuracy",
    "accuracy_avg": "mean accuracy",
    "epoch_accuracy": "epoch of best accuracy",
    "epoch_f1": "epoch of best F1",
    "data_volume_accuracy": "reviews for best accuracy",
    "data_volume_f1": "reviews for best F1",
    "memory_consumption": "training memory",
    "memory_inference": "inference memory",
}


def in_words(metric: str, capital: bool = False) -> str:
    """A metric's name as a reader sees it. A symbol keeps its case.

    >>> in_words("macro_f1"), in_words("n", capital=True), in_words("p_value", capital=True)
    ('macro F1', 'Count', 'p')
    """
    words = METRICS.get(metric) or metric.replace("_", " ").replace("f1", "F1")
    return words[0].upper() + words[1:] if capital and len(words) > 1 else words


def read_reported(root: Path, paper: str) -> pd.DataFrame:
    """Read ``notebooks/reported/PAPER.csv``. A notebook that has no such file reports nothing."""
    path = root / "notebooks" / "reported" / f"{paper}.csv"
    if not path.exists():
        return pd.DataFrame(columns=["paper", *NEEDED, *OPTIONAL])
    rows = read_table(path, lambda names: set(NEEDED) <= set(names), f"the columns {', '.join(NEEDED)}")
    rows = rows.reindex(columns=[*NEEDED, *OPTIONAL], fill_value="").map(str.strip)
    problems = {
        "a value that is not a number": pd.to_numeric(rows.value, errors="coerce").isna(),
        f"a unit other than {', '.join(sorted(UNITS))}": ~rows.unit.isin(UNITS),
        "a second value for the same table, row and metric": rows.duplicated(NEEDED[:3]),
    }
    for problem, where in problems.items():
        if where.any():
            raise InputError(f"{path.name} has {problem}: {', '.join(rows[where].iloc[0][NEEDED])}.")
    return rows.assign(paper=paper)
