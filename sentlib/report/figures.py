"""Figures in one style: Okabe and Ito's colour-blind-safe palette, with a marker for each colour."""

import base64
import io
import textwrap
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from sentlib.report.markup import say, show
from sentlib.runs.group import Runs
from sentlib.stats import Estimate

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777"]
MARKERS = list("os^Dv<>P")
AXES = {"accuracy": "Accuracy (%)", "loss": "Loss, with any L2 penalty", "f1": "F1 (%)"}
# Widths in inches. Shrunk to a phone, the wide one would have letters too small to read.
WIDE, NARROW = 7, 4.4
PARTS = {"train": "Training data", "validation": "Validation data", "test": "Test data"}


def canvas(rows: int = 1, columns: int = 1, height: float = 3.2, **shared: Any) -> tuple[Any, Any]:
    """A figure and its axes, in the book's style."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    style: Any = {
        "axes.prop_cycle": cycler(color=COLOURS, marker=MARKERS),
        **{"axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 10, "axes.axisbelow": True},
        **{"axes.grid": True, "grid.color": "#e8e8e8", "font.size": 9.5, "legend.frameon": False},
        **{"lines.markersize": 4, "text.parse_math": False},
    }
    matplotlib.rcParams.update(style)
    made = Figure((WIDE, height), layout="constrained")
    return made, made.subplots(rows, columns, **shared)


def figure(made: Any, caption: str, alt: str = "") -> None:
    """Show a figure. ``alt`` describes it for those who cannot see it, and defaults to the caption."""
    images = Markup('<img src="{}" alt="{}">').format(_picture(made, made.get_figwidth()), alt or caption)
    # A crowded figure keeps its width on a phone, and scrolls.
    crowded = len(made.axes) > 4 or any(axis.texts for axis in made.axes)
    if made.get_figwidth() > NARROW and not crowded:
        images = Markup('<source media="(max-width: 600px)" srcset="{}">').format(_picture(made, NARROW)) + images
    html = '<figure class="sl-figure{}"><picture>{}</picture><figcaption>{}</figcaption></figure>'
    show(Markup(html).format(" sl-crowded" if crowded else "", images, caption))


def _picture(made: Any, width: float) -> str:
    """A figure drawn at some width, as a data address. A narrow one is widened to hold its legend and labels."""
    picture, own = io.BytesIO(), made.get_figwidth()
    made.set_figwidth(width)
    fit = "tight" if width <= NARROW else None
    made.savefig(picture, format="png", dpi=910 / width, facecolor="white", bbox_inches=fit)
    made.set_figwidth(own)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"


def diagram(steps: Sequence[str], caption: str) -> None:
    """Show a model as a chain of boxes."""
    boxes = Markup().join(Markup("<li>{}</li>").format(step) for step in steps)
    show(
        Markup('<figure class="sl-figure"><ol class="sl-diagram">{}</ol><figcaption>{}</figcaption></figure>').format(
            boxes, caption
        )
    )


def curves(
    groups: Mapping[str, Runs], caption: str, metric: str = "accuracy", parts: Sequence[str] = ("train", "validation")
) -> None:
    """Show learning curves: the mean over runs, in a band from the lowest run to the highest."""
    recorded = {name: runs for name, runs in groups.items() if runs.records}
    if not recorded:
        say(f"Not run yet: {caption}")
        return
    made, axes = canvas(1, len(parts), sharey=True, squeeze=False)
    for axis, part in zip(axes[0], parts, strict=True):
        for name, runs in recorded.items():
            values = runs.history(part, metric)
            epochs = np.arange(1, values.shape[1] + 1)
            (line,) = axis.plot(epochs, np.nanmean(values, axis=0), label=name)
            axis.fill_between(
                epochs, np.nanmin(values, axis=0), np.nanmax(values, axis=0), color=line.get_color(), alpha=0.15, lw=0
            )
        axis.set(title=PARTS[part], xlabel="Epoch")
        axis.xaxis.get_major_locator().set_params(integer=True)
    axes[0, 0].set_ylabel(AXES[metric])
    made.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=min(3, len(recorded)))
    absent = [name for name in groups if name not in recorded]
    caption += " Lines are means over runs, and bands span them." + (
        f" Not run yet: {', '.join(absent)}." if absent else ""
    )
    figure(made, caption, f"Line chart of {metric} by epoch for {', '.join(recorded)}.")


def intervals(
    ours: Mapping[str, Estimate],
    label: str,
    caption: str,
    reported: Mapping[str, float] | None = None,
    narrow: bool = False,
) -> None:
    """Show estimates with their intervals, a row for each, and the reported values beside them.

    A ``narrow`` figure suits half a page.
    """
    names = ["\n".join(textwrap.fill(line, 26) for line in name.splitlines()) for name in ours]
    made, axis = canvas(height=1.15 + (0.3 + 0.12 * max(name.count("\n") for name in names)) * len(ours))
    made.set_figwidth(NARROW if narrow else WIDE)
    rows, values = np.arange(len(ours)), np.array([[e.value, e.low, e.high] for e in ours.values()])
    axis.errorbar(
        values[:, 0],
        rows,
        xerr=abs(values[:, 1:] - values[:, :1]).T,
        fmt="o",
        capsize=3,
        label="Ours, with 95% interval",
    )
    if reported:
        axis.plot([reported.get(name, np.nan) for name in ours], rows, "D", color=COLOURS[1], label="Reported")
        made.legend(loc="outside upper right", ncols=2)
    axis.set_yticks(rows, names)
    axis.set(xlabel=label, ylim=(len(ours) - 0.5, -0.5))
    described = "; ".join(f"{name}: {e.value:.2f}" for name, e in ours.items() if np.isfinite(e.value))
    figure(made, caption, f"Dot plot. {label}. {described}")


def dots(groups: Mapping[str, Collection[float]], label: str, caption: str) -> None:
    """Show every value of each group as a dot, a row for each group, with a bar at its mean."""
    made, axis = canvas(height=0.9 + 0.45 * len(groups))
    for row, values in enumerate(groups.values()):
        heights = row + 0.07 * (np.arange(len(values)) % 5 - 2)
        axis.plot(sorted(values), heights, linestyle="", markersize=5, alpha=0.8)
        axis.vlines(np.mean(list(values)), row - 0.33, row + 0.33, color="black")
    axis.set_yticks(range(len(groups)), [textwrap.fill(name, 24) for name in groups])
    axis.set(xlabel=label, ylim=(len(groups) - 0.5, -0.5))
    described = "; ".join(f"{name}: {min(values):.2f} to {max(values):.2f}" for name, values in groups.items())
    figure(made, f"{caption} A bar marks each row’s mean.", f"Dot plot. {label}. {described}")


def tensorboard(groups: Mapping[str, Runs], folder: str) -> None:
    """Write each run's recorded history as a TensorBoard log."""
    from tensorboard.summary import Writer

    for name, runs in groups.items():
        for record in runs.records:
            writer = Writer(str(Path(folder) / name.replace("/", "-") / record.facts.key))
            for step, epoch in enumerate(record.facts.epochs, 1):
                for part in (part for part in PARTS if getattr(epoch, part)):
                    for metric in ("accuracy", "loss"):
                        writer.add_scalar(f"{part}/{metric}", epoch.value(part, metric), step)
            writer.close()
