"""Show sentences, tables and figures in a notebook. Nothing here computes a result, and all text is escaped."""

from sentlib.report.figures import canvas, curves, diagram, dots, figure, intervals, tensorboard
from sentlib.report.markup import notice, points, say, table
from sentlib.report.provenance import sources
from sentlib.report.results import SCORECARD, comparison, scorecard

__all__ = [
    "SCORECARD",
    "canvas",
    "comparison",
    "curves",
    "diagram",
    "dots",
    "figure",
    "intervals",
    "notice",
    "points",
    "say",
    "scorecard",
    "sources",
    "table",
    "tensorboard",
]
