"""Can a row's printed scores all be true at once?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sentlib.audit.matrices import FOUND, NONE, READINGS, UNDECIDED, Row, search
from sentlib.audit.printed import Printed
from sentlib.reported import in_words


@dataclass(frozen=True)
class Result:
    """``consistent`` is false only when no honest reading of the numbers is left."""

    consistent: bool
    detail: str


def check_rows(rows: Sequence[Row], averaged: str = "") -> list[Result]:
    """Check rows of scores.

    ``averaged`` is ``folds`` or ``batches`` if they are means over parts of the test data, and ``classes`` if they
    are means over three classes or more. Such means need not come from one matrix, so only bounds apply to them.
    """
    results: dict[int, Result] = {}
    for reading in () if averaged == "classes" else READINGS[:1] if averaged else READINGS:
        if places := [place for place in range(len(rows)) if place not in results]:
            for place, (state, matrix) in zip(places, search([rows[place] for place in places], reading), strict=True):
                if state == FOUND:
                    (tn, fp), (fn, tp) = matrix
                    results[place] = Result(
                        True, f"Fits {reading}, for example with TP {tp}, FN {fn}, FP {fp}, TN {tn}."
                    )
                elif state == UNDECIDED:
                    results[place] = Result(True, f"Could not be ruled out for {reading}: the search was too wide.")
    return [results.get(place) or _without_matrix(row, averaged) for place, row in enumerate(rows)]


def _without_matrix(row: Row, averaged: str) -> Result:
    broken = _broken_bound(row, averaged)
    if averaged and not broken:
        pooled = "" if averaged == "classes" else "Pooled counts do not give these scores. "
        return Result(True, f"{pooled}Means over {averaged} could give them, as no bound is broken.")
    if not averaged and _is_micro_average(row):
        return Result(True, "Fits micro averages, which all equal accuracy.")
    balance = f" with {row.positives:,} positives" if row.positives else ""
    cause = (
        broken
        or f"No confusion matrix of {row.size:,} items{balance} gives these scores, for one class or as averages."
    )
    return Result(False, f"{cause}{_mends(row, averaged)}")


def _broken_bound(row: Row, averaged: str) -> str:
    """Bounds that hold for one matrix and survive any averaging, because the harmonic mean is concave."""
    scores = row.scores
    if {"precision", "recall", "f1"} <= scores.keys():
        precision, recall, f1 = scores["precision"], scores["recall"], scores["f1"]
        if f1.low > 2 * precision.high * recall.high / (precision.high + recall.high) + 1e-9:
            expected = 2 * precision.value * recall.value / (precision.value + recall.value or 1) * f1.scale
            return (
                f"F1 is {f1.text}, above the harmonic mean of precision and recall ({expected:.4g}), which no "
                "averaging allows."
            )
        if f1.high < precision.low + recall.low - 1 - 1e-9:
            return f"F1 is {f1.text}, below precision plus recall less one, which no averaging allows."
    if averaged == "folds" and row.positives and {"accuracy", "recall"} <= scores.keys():
        share = row.positives / row.size
        least, most = (scores["recall"].low * share, scores["recall"].high * share + 1 - share)
        if not scores["accuracy"].meets(least, most) and not scores["accuracy"].meets(
            scores["recall"].low, scores["recall"].high
        ):
            return "Accuracy and recall cannot both hold at this class balance."
    return ""


def _is_micro_average(row: Row) -> bool:
    scores = [score for name, score in row.scores.items() if name != "mcc"]
    least, most = max(s.low for s in scores) * row.size, min(s.high for s in scores) * row.size
    return len(scores) == len(row.scores) and bool(np.ceil(least - 1e-6) <= most + 1e-6)


def _mends(row: Row, averaged: str) -> str:
    slips = [(name, slip) for name, score in row.scores.items() for slip in score.slips() if slip.value <= 1]
    mended = [replace(row, scores={**row.scores, name: slip}) for name, slip in slips]
    tried = [place for place, other in enumerate(mended) if not _broken_bound(other, averaged)]
    if averaged == "classes" or not tried:
        return ""
    fitting = [
        slips[place]
        for place, (state, _) in zip(tried, search([mended[place] for place in tried]), strict=True)
        if state == FOUND
    ]
    return say_mends([(name, slip, row.scores[name]) for name, slip in fitting])


def say_mends(changes: list[tuple[str, Printed, Printed]]) -> str:
    """Name the one-digit changes that would mend a row, each given as a metric, its new number and its printed one."""
    mends = [f"{in_words(metric)} {new.text} for {old.text}" for metric, new, old in changes]
    more = f", or {len(mends) - 3} others" if len(mends) > 3 else ""
    return f" One changed digit would mend it: {', or '.join(mends[:3])}{more}." if mends else ""


def implied_positives(rows: Sequence[Row]) -> tuple[list[int], int]:
    """The counts of positives that suit the most rows of one test set, and how many rows that is."""
    size = rows[0].size
    suits = np.zeros(size + 1, dtype=int)
    for row in (row for row in rows if {"accuracy", "precision", "recall"} <= row.scores.keys()):
        # Errors are the missed positives plus the false alarms, and both are in proportion to the positives.
        accuracy, precision, recall = (row.scores[name] for name in ("accuracy", "precision", "recall"))
        per_positive = [
            1 - r + r * (1 / max(p, 1e-9) - 1)
            for p in (precision.low, precision.high)
            for r in (recall.low, recall.high)
        ]
        least, most = (1 - accuracy.high) / max(per_positive), (1 - accuracy.low) / max(min(per_positive), 1e-9)
        suits[max(1, int(least * size)) : min(size, int(most * size) + 2)] += 1
    candidates = [int(count) for count in np.argsort(-suits, kind="stable")[:20] if suits[count]]
    if not candidates:
        return [], 0
    states = search([replace(row, positives=count) for count in candidates for row in rows])
    fitted = np.reshape([state != NONE for state, _ in states], (len(candidates), len(rows))).sum(axis=1)
    return sorted(count for count, fits in zip(candidates, fitted, strict=True) if fits == fitted.max()), int(
        fitted.max()
    )
