"""Escaped HTML for notebooks, and CSV files that are safe to open in a spreadsheet."""

from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from sentlib.stats import Estimate

NOTHING = "–"


def show(html: Markup) -> None:
    """Display markup."""
    from IPython.display import display

    display({"text/html": str(html), "text/plain": html.striptags()[:300]}, raw=True)


def say(*sentences: object) -> None:
    """Show a paragraph, unless it is empty."""
    if text := " ".join(map(str, sentences)).strip():
        show(Markup("<p>{}</p>").format(text))


def points(sentences: list[str]) -> None:
    """Show a bulleted list."""
    show(Markup("<ul>{}</ul>").format(Markup().join(Markup("<li>{}</li>").format(line) for line in sentences)))


def notice(text: str) -> None:
    """Show a paragraph that must not be missed."""
    show(Markup('<p class="sl-notice"><strong>Note.</strong> {}</p>').format(text))


def link(text: object, address: str) -> Markup:
    """A link within the book."""
    return Markup('<a href="{}">{}</a>').format(address, text)


def lines(first: object, *smaller: object) -> Markup:
    """A cell with further lines in small print."""
    return Markup("<br>").join([escape(first), *(Markup("<small>{}</small>").format(line) for line in smaller if line)])


def number(value: float, layout: str = ",.2f") -> str:
    """A number with a true minus sign, or a dash if there is none.

    >>> number(-0.5, "+.1f"), number(float("nan"))
    ('−0.5', '–')
    """
    return format(value, layout).replace("-", "−") if np.isfinite(value) else NOTHING


def cell(value: Any, layout: str = ",.2f") -> Markup:
    """Format a value. An estimate's interval goes under it."""
    if isinstance(value, Estimate):
        interval = (
            f"{number(value.low, layout)}\xa0to\xa0{number(value.high, layout)}" if np.isfinite(value.low) else ""
        )
        return lines(number(value.value, layout), interval)
    if isinstance(value, Real):
        return escape(number(float(value), ",.0f" if isinstance(value, Integral) else layout))
    return escape(NOTHING if value is None or value is pd.NA else value)


def table(rows: Any, caption: str, layout: str = ",.2f", folded: bool = False) -> None:
    """Show a DataFrame, or a list of dictionaries. A ``folded`` table opens when its caption is clicked."""
    # A list stays a list, since pandas would turn markup into plain strings.
    rows = rows if isinstance(rows, list) else pd.DataFrame(rows).to_dict("records")
    if not rows:
        return
    names = list(dict.fromkeys(name for row in rows for name in row))
    head = Markup().join(Markup('<th scope="col">{}</th>').format(name) for name in names)
    box = Markup('<td data-column="{}"><div>{}</div></td>')
    cells = [[cell(row.get(name), layout) for name in names] for row in rows]
    body = Markup().join(Markup("<tr>{}</tr>").format(Markup().join(map(box.format, names, row))) for row in cells)
    # A few short figures fit across a phone. In any other table, each row becomes a card there.
    fits = len(names) <= 5 and all(len(value) <= 6 for row in cells for value in row[1:])
    kind = "sl-table" if fits else "sl-table sl-cards"
    grid = Markup("<thead><tr>{}</tr></thead><tbody>{}</tbody>").format(head, body)
    wrapper = '<div class="{0}"><table><caption>{1}</caption>{2}</table></div>'
    if folded:
        wrapper = (
            '<details class="sl-sources"><summary>{1}</summary><div class="{0}"><table>{2}</table></div></details>'
        )
    show(Markup(wrapper).format(kind, caption, grid))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table. Text that a spreadsheet would take for a formula gets an apostrophe in front."""

    def defuse(value: Any) -> Any:
        risky = isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@")
        return f"'{value}" if risky and np.isnan(pd.to_numeric(value, errors="coerce")) else value

    frame.map(defuse).to_csv(path, index=False, float_format="%.6g")
