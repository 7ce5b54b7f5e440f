"""Audit a reviewer's own table, with a row for each model."""

import re
from pathlib import Path

import pandas as pd

from sentlib.audit.matrices import SCORES, Row
from sentlib.audit.printed import Printed
from sentlib.audit.scores import Result, check_rows
from sentlib.errors import InputError
from sentlib.tables import read_table, tidy_cell

MOST_ITEMS, MOST_ROWS = 10**9, 1000
ALIASES = {name: name for name in SCORES} | {
    "acc": "accuracy",
    **dict.fromkeys(["prec", "ppv"], "precision"),
    **dict.fromkeys(["rec", "sensitivity", "sens", "tpr"], "recall"),
    **dict.fromkeys(["f1_score", "f1score", "f_1", "f_score", "fscore", "f_measure", "f1_measure"], "f1"),
    **dict.fromkeys(["spec", "tnr"], "specificity"),
}
MODEL_COLUMNS = ["model", "method", "name", "classifier", "system", "algorithm"]
_BLANK = {"", "-", "–", "—", "na", "n/a", "nan"}
_SCORE = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?) ?(%?)(?: ?(?:±|\+/-).*)?")


def _score_of(column: str) -> str | None:
    return ALIASES.get(re.sub(r"^(test|macro|weighted)_|_(percent|pct)$", "", column))


def audit_table(path: Path, size: int, positives: int | None = None, averaged: str = "") -> list[tuple[str, Result]]:
    """Each row's name and result."""
    if not 2 <= size <= MOST_ITEMS:
        raise InputError(f"The test size must be from 2 to {MOST_ITEMS:,}.")
    if positives is not None and not 0 < positives < size:
        raise InputError(f"The positives must be from 1 to {size - 1:,}, one less than the test size.")
    table = read_table(
        path, lambda names: sum(map(bool, map(_score_of, names))) >= 2, f"two or more of {', '.join(SCORES)}"
    )
    if not 0 < len(table) <= MOST_ROWS:
        raise InputError(
            f"{path.name} has {len(table):,} rows under its header, and from 1 to {MOST_ROWS:,} are taken."
        )
    columns = {column: name for column in table if (name := _score_of(column))}
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{path.name} gives one score in two columns, among {', '.join(columns)}.")
    others = [column for column in table if column not in columns and (table[column] != "").any()]
    label = next((column for column in MODEL_COLUMNS if column in others), next(iter(others), None))
    names = {number: " ".join(table[label][number].split()) if label else "" for number in table.index}
    rows = _rows(path, table[list(columns)].rename(columns=columns), size, positives)
    if not rows:
        raise InputError(f"{path.name} has no score under its header.")
    results = check_rows(list(rows.values()), averaged)
    return [(names[number] or f"row {number}", result) for number, result in zip(rows, results, strict=True)]


def _rows(path: Path, cells: pd.DataFrame, size: int, positives: int | None) -> dict[int, Row]:
    """A number up to 1 is a fraction, unless it has a % sign or both its row and its column hold percentages."""
    texts: dict[tuple[int, str], str] = {}
    percent = set()
    for (number, name), cell in cells.stack().items():
        tidy = tidy_cell(cell).replace(",", ".")
        if tidy in _BLANK:
            continue
        match = _SCORE.fullmatch(tidy)
        if not match or not (-100 if name == "mcc" else 0) <= float(match[1]) <= 100:
            raise InputError(f"{path.name}, row {number}: {name} is {cell!r}, which is not a fraction or a percentage.")
        texts[number, name] = match[1]
        if match[2] or abs(float(match[1])) > 1:
            percent.add((number, name))
    in_rows, in_columns = {number for number, _ in percent}, {name for _, name in percent}
    scores: dict[int, dict[str, Printed]] = {}
    for (number, name), text in texts.items():
        scores.setdefault(number, {})[name] = Printed(text, 100 if number in in_rows and name in in_columns else 1)
    return {number: Row(found, size, positives) for number, found in scores.items()}
