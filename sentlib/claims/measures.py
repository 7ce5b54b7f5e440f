"""The statistics of recorded runs, in percent (loss and MCC as they are)."""

import numpy as np

from sentlib import stats
from sentlib.errors import InputError
from sentlib.runs.group import Outcome, Runs

Source = Runs | Outcome


def unit(metric: str) -> int:
    """What a fraction is multiplied by."""
    return 1 if metric in ("loss", "mcc") else 100


def _outcome(source: Source) -> Outcome:
    return source.outcome() if isinstance(source, Runs) else source


def measured(source: Source, metric: str = "accuracy") -> stats.Measured:
    """A metric for each seed, as a fraction."""
    outcome = _outcome(source)
    return stats.measure(outcome.labels, outcome.scores, metric)


def score(source: Source, metric: str = "accuracy") -> stats.Estimate:
    """A test score with its interval. ``train_accuracy`` and ``validation_accuracy`` vary over records only."""
    part, _, name = metric.partition("_")
    if part in ("train", "validation") and isinstance(source, Runs):
        return stats.mean(
            [row[epoch - 1] for row, epoch in zip(source.history(part, name), source.epochs, strict=True)]
        )
    metric = metric.removeprefix("test_")
    return stats.estimate(measured(source, metric)).times(unit(metric))


def gap(a: Source, b: Source, metric: str = "accuracy") -> stats.Estimate:
    """``a`` minus ``b``, on the test reviews that both share."""
    if isinstance(a, Runs) and isinstance(b, Runs) and a.spec.corpus.key != b.spec.corpus.key:
        raise InputError("Runs on different corpora cannot be paired.")
    if isinstance(a, Runs) and isinstance(b, Runs) and a.specs == b.specs:
        return stats.estimate(measured(a, metric) - measured(b, metric)).times(unit(metric))
    a, b = _outcome(a), _outcome(b)
    if not len(shared := np.intersect1d(a.rows, b.rows)):
        raise InputError("These runs share no test review, so they cannot be paired.")
    return stats.difference(measured(a.on(shared), metric), measured(b.on(shared), metric)).times(unit(metric))


def unseen(runs: Runs, facts: Runs) -> Outcome:
    """The outcome on the test reviews whose text occurs nowhere outside their fold. ``facts`` is a ``review_facts``."""
    texts = facts.records[0].extra("text")
    tested = [record.rows() for record in runs.by_seed[0]]
    return runs.outcome().on(np.concatenate([rows[~np.isin(texts[rows], np.delete(texts, rows))] for rows in tested]))


def worth_of_repeats(runs: Runs, facts: Runs) -> stats.Estimate:
    """Accuracy on all test reviews, less that on the unseen ones."""
    whole, part = runs.outcome(), unseen(runs, facts)
    return stats.estimate(measured(whole) - measured(part).among(np.isin(whole.rows, part.rows))).times(100)
