"""Audit the files of reported numbers. A check applies wherever a row has the numbers that it needs."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pandas as pd
from scipy.special import ndtr, stdtr

from sentlib.audit.matrices import SCORES, Row
from sentlib.audit.printed import Printed
from sentlib.audit.scores import Result, check_rows, implied_positives, say_mends
from sentlib.errors import InputError
from sentlib.reported import in_words, read_reported
from sentlib.stats import stars

COLUMNS = ["paper", "table", "row", "check", "consistent", "detail"]
Numbers = Mapping[str, Printed]
Line = tuple[str, str, str, Result]


def audit(root: Path) -> pd.DataFrame:
    """Audit every paper in a study."""
    papers = [read_reported(root, path.stem) for path in sorted((root / "notebooks" / "reported").glob("*.csv"))]
    return pd.concat([audit_paper(reported) for reported in papers], ignore_index=True)


def audit_paper(reported: pd.DataFrame) -> pd.DataFrame:
    """A line for each check that applies to a row."""
    rows: dict[tuple[str, str], dict[str, Printed]] = defaultdict(dict)
    for cell in reported.itertuples():
        rows[cell.table, cell.row][cell.metric] = Printed(cell.value, 100 if cell.unit == "percent" else 1)
    checks = (_confusion_matrices, _whole_counts, _coefficients, _summaries, _cross_references)
    lines = [(*line[:3], line[3].consistent, line[3].detail) for check in checks for line in check(reported, rows)]
    return pd.DataFrame([(reported.paper.iloc[0], *line) for line in lines], columns=COLUMNS).astype(
        {"consistent": bool}
    )


def _confusion_matrices(reported: pd.DataFrame, numbers: Mapping[tuple[str, str], Numbers]) -> Iterator[Line]:
    scored = reported[reported.metric.isin(SCORES) & (reported.test_size != "")].drop_duplicates(["table", "row"])
    for (size, positives, averaged), cells in scored.groupby(["test_size", "positives", "averaged"], sort=False):
        places = list(zip(cells.table, cells.row, strict=True))
        rows = [
            Row({n: s for n, s in numbers[place].items() if n in SCORES}, int(size), int(positives or 0) or None)
            for place in places
        ]
        for place, result in zip(places, check_rows(rows, averaged), strict=True):
            yield *place, "confusion matrix", result
        # A fold has a test set of its own, and a row that is printed twice is evidence once.
        shared = [row for row, note in zip(rows, cells.note, strict=True) if "own test set" not in note]
        shared = list({tuple(row.scores.values()): row for row in shared}.values())
        if not positives and not averaged and len(shared) > 2:
            counts, fitted = implied_positives(shared)
            detail = (
                f"{fitted} of {len(shared)} distinct rows fit {' or '.join(f'{count:,}' for count in counts)} "
                f"positives among {int(size):,}."
            )
            if counts:
                yield "all", "rows on one test set", "class balance", Result(2 * fitted > len(shared), detail)


def _whole_counts(reported: pd.DataFrame, numbers: Mapping[tuple[str, str], Numbers]) -> Iterator[Line]:
    """An accuracy that stands alone must still be a whole number of reviews."""
    for cell in reported[reported.metric.str.endswith("_accuracy") & (reported.test_size != "")].itertuples():
        printed, size = numbers[cell.table, cell.row][cell.metric], int(cell.test_size)
        right = min(size, math.ceil(printed.low * size - 1e-6))
        detail = (
            f"{cell.metric} is {printed.text}, and {right:,} right of {size:,} is {printed.scale * right / size:.5g}."
        )
        yield cell.table, cell.row, "whole count", Result(printed.meets(right / size, right / size), detail)


def _coefficients(reported: pd.DataFrame, numbers: Mapping[tuple[str, str], Numbers]) -> Iterator[Line]:
    terms = {place: row for place, row in numbers.items() if {"estimate", "std_error", "t", "p_value"} <= row.keys()}
    freedom = None
    for place, row in numbers.items():
        if terms and {"degrees_of_freedom", "n"} <= row.keys():
            freedom = row["degrees_of_freedom"].value
            implied = round(row["n"].value - freedom)
            detail = f"These imply {implied} coefficients, and {len(terms)} are printed"
            detail += ", so the intercept or one feature is left out." if implied == len(terms) + 1 else "."
            yield *place, "degrees of freedom", Result(implied - len(terms) in (0, 1), detail)

    def ratio(row: Numbers) -> tuple[Printed, list[float]]:
        estimate, error = row["estimate"], row["std_error"]
        return row["t"], [e / s for e in (estimate.low, estimate.high) for s in (max(error.low, 1e-300), error.high)]

    def tail(row: Numbers) -> tuple[Printed, list[float]]:
        sizes = [abs(row["t"].low), abs(row["t"].high)] + [0.0] * (row["t"].low < 0 < row["t"].high)
        return row["p_value"], [2 * ndtr(-t) for t in sizes] + [2 * stdtr(freedom, -t) for t in sizes if freedom]

    notes = reported[reported.metric == "p_value"].set_index(["table", "row"]).note
    for place, row in terms.items():
        yield *place, "t from estimate and error", _follows(row, ratio, ["estimate", "std_error", "t"])
        yield *place, "p from t", _follows(row, tail, ["t", "p_value"])
        if notes.str.startswith("stars").any():
            given, due = "*" * notes[place].count("*"), stars(row["p_value"].value)
            detail = f"{len(given)} stars are printed, and p = {row['p_value'].text} earns {len(due)}."
            yield *place, "stars from p", Result(given == due, detail)


def _follows(row: Numbers, rule: Callable[[Numbers], tuple[Printed, list[float]]], uses: list[str]) -> Result:
    def holds(row: Numbers) -> bool:
        printed, values = rule(row)
        return printed.meets(min(values), max(values))

    printed, values = rule(row)
    detail = f"{printed.text} is printed, and about {values[0]:.3g} follows."
    if holds(row):
        return Result(True, detail)
    mends = [(name, slip, row[name]) for name in uses for slip in row[name].slips() if holds({**row, name: slip})]
    return Result(False, detail + say_mends(mends))


def _summaries(reported: pd.DataFrame, numbers: Mapping[tuple[str, str], Numbers]) -> Iterator[Line]:
    orders = (("min", "mean", "max"), ("min", "median", "max"), ("accuracy_avg", "accuracy_max"))
    for place, row in numbers.items():
        pairs = [pair for order in orders if set(order) <= row.keys() for pair in itertools.pairwise(order)]
        broken = [f"{a} exceeds {b}" for a, b in pairs if row[a].low > row[b].high]
        if {"mean", "median", "sd"} <= row.keys():
            mean, median, spread = row["mean"], row["median"], row["sd"].high
            if not mean.meets(median.low - spread, median.high + spread):
                broken.append("mean and median are more than one SD apart")
        if pairs:
            yield (
                *place,
                "summary statistics",
                Result(not broken, f"{', '.join(broken) or 'the summaries are in order'}.".capitalize()),
            )


def _cross_references(reported: pd.DataFrame, numbers: Mapping[tuple[str, str], Numbers]) -> Iterator[Line]:
    """``same_as`` is ``TABLE|ROW|METRIC``, two such joined by `` - ``, or several joined by `` & `` for their mean."""

    def look_up(reference: str) -> Printed:
        try:
            table, row, metric = reference.split("|")
            return numbers[table, row][metric]
        except (KeyError, ValueError):
            raise InputError(f"same_as names {reference!r}, which is no reported table, row and metric.") from None

    for cell in reported[reported.same_as != ""].itertuples():
        printed, (added, _, taken) = numbers[cell.table, cell.row][cell.metric], cell.same_as.partition(" - ")
        terms, less = [look_up(part) for part in added.split(" & ")], look_up(taken) if taken else None
        value, low, high = (sum(getattr(term, end) for term in terms) / len(terms) for end in ("value", "low", "high"))
        if less:
            value, low, high = value - less.value, low - less.high, high - less.low
        agrees = printed.value == value if cell.unit == "count" else printed.meets(low, high)
        check = (
            "mean of rows"
            if len(terms) > 1
            else "prose against table"
            if cell.table == "text"
            else "table against table"
        )
        there = f"{value * printed.scale:.4g} by Table {added.partition('|')[0]}"
        detail = f"{in_words(cell.metric, capital=True)} is {printed.text} here, and {there}."
        yield cell.table, cell.row, check, Result(agrees, detail)
