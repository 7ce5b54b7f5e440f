"""The tables that every chapter has: verdicts, and the paper's numbers beside ours."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from sentlib.report.markup import cell, lines, link, number, table
from sentlib.reported import in_words
from sentlib.stats import Estimate

SCORECARD = [
    *("paper", "claim", "kind", "reported", "ours", "low", "high", "runs", "verdict", "fidelity"),
    *("unit", "source", "detail", "here", "deviations", "corpus"),
]
MARKS = {
    "reproduced": "✓",
    "exceeded": "↑",
    "not reproduced": "✗",
    "reversed": "⇄",
    "no difference": "=",
    "inconclusive": "?",
    "not run": "○",
    "not judged": "○",
}


def sample_remark(corpus: str) -> str:
    """The words that go beside a result from a sample of a paper's corpus. Other corpora need none."""
    return "on a non-random 3% sample" if corpus.endswith("-sample") else ""


def scorecard(claims: pd.DataFrame, caption: str = "", page: str = "", folded: bool = False) -> None:
    """Show claims with their verdicts. With ``page``, each links to its evidence there."""
    rows = []
    for row in claims.itertuples():
        layout = "+.2f" if row.kind == "comparison" else ".2f"
        verdict = Markup('<span class="sl-verdict sl-{}">{}\xa0{}</span>').format(
            row.verdict.replace(" ", "-"), MARKS[row.verdict], row.verdict
        )
        rows.append(
            {
                "Claim": lines(link(row.claim, page) if page else row.claim, f"{row.source}; {row.unit}"),
                "Paper": number(row.reported, layout),
                "Ours": cell(Estimate(row.ours, row.low, row.high), layout),
                "Verdict": lines(verdict, row.here and f"On this corpus: {row.here}.", row.detail),
                "Fidelity": lines(row.fidelity, sample_remark(row.corpus), "" if page else row.deviations),
            }
        )
    table(
        rows,
        caption or "The paper's claims, with our mean and its 95% interval. D1, D2 and so on are the deviations.",
        folded=folded,
    )


def comparison(numbers: pd.DataFrame, caption: str, differences: bool = True) -> None:
    """Show rows of ``comparison.csv`` as the paper lays them out. Fractions are shown in percent."""
    rows = []
    for name, cells in numbers.groupby("row", sort=False):
        notes = [note for note in cells.note.unique() if note]
        runs = f"{count}\xa0run{'s' * (count > 1)}" if (count := int(cells.runs.max())) else ""
        row = {"Row": lines(str(name).replace("_", " "), runs, *notes)}
        for found in cells.itertuples():
            row[in_words(found.metric, capital=True)] = _beside(found, differences, crowded=len(cells) > 4)
        rows.append(row)
    below = ["its 95% interval"] * bool(numbers.low.notna().any()) + ["its difference from the paper"] * differences
    over = f", over {' and '.join(below)}" if below else ""
    key = f" Ours is in bold{over}." if numbers.ours.notna().any() else ""
    table(rows, caption + key)


def _beside(found: Any, differences: bool, crowded: bool) -> Markup:
    factor = 100 if found.unit == "fraction" else 1
    reported, ours = float(found.reported) * factor, Estimate(found.ours, found.low, found.high).times(factor)
    is_small = found.unit == "raw" and abs(reported) < 1
    layout = ",.0f" if found.unit in ("count", "MB") and not np.isnan(ours.value) else ".3f" if is_small else ",.2f"
    if found.metric == "p_value" or (is_small and 0 < abs(reported) < 0.01):
        layout, crowded = ".2g", True
    space = " " if crowded else "\xa0"
    digits = ",.0f" if abs(reported) >= 1e4 else ",.5g" if abs(reported) >= 0.1 else ".3g"
    printed = number(reported, layout if layout == ".2g" else digits)
    paper = Markup("paper{}{}").format(space, printed)
    if np.isnan(ours.value):
        return paper
    shown = Markup("{}<br><strong>{}</strong>").format(paper, number(ours.value, layout))
    interval = f"{number(ours.low, layout)}\xa0to{space}{number(ours.high, layout)}" if ours.low < ours.high else ""
    gap = number(ours.value - reported, f"+{layout}") if differences and found.metric != "p_value" else ""
    return lines(shown, interval, gap)
