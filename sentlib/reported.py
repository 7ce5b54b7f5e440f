"""The numbers that papers print, kept as text so that their rounding is known."""

from pathlib import Path

import pandas as pd

from sentlib.errors import InputError
from sentlib.tables import read_table

NEEDED = ["table", "row", "metric", "value", "unit"]
OPTIONAL = ["note", "test_size", "positives", "averaged", "same_as"]
UNITS = {"percent", "fraction", "raw", "count", "seconds", "MB"}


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
