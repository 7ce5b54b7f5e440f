"""The statistics of recorded runs, in percent (loss and MCC as they are)."""

import numpy as np

from sentlib import stats
from sentlib.errors import InputError
from sentlib.runs.group import Outcome, Runs

Source = Runs | Outcome
# The metrics that are not percentages, with their ranges. With few seeds, Student's t can reach past a range.
NOT_PERCENT = {"loss": (0, np.inf), "mcc": (-1, 1)}


def unit(metric: str) -> int:
    """What a fraction is multiplied by."""
    return 1 if metric in NOT_PERCENT else 100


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
        found = stats.mean(source.history(part, name)[np.arange(len(source.epochs)), source.epochs - 1])
    else:
        name = metric.removeprefix("test_")
        found = stats.estimate(measured(source, name)).times(unit(name))
    return found.within(*NOT_PERCENT.get(name, (0, 100)))


def gap(a: Source, b: Source, metric: str = "accuracy") -> stats.Estimate:
    """``a`` minus ``b``, on the test reviews that both share."""
    if isinstance(a, Runs) and isinstance(b, Runs) and a.spec.corpus.key != b.spec.corpus.key:
        raise InputError("Runs on different corpora cannot be paired.")
    if isinstance(a, Runs) and isinstance(b, Runs) and a.specs == b.specs:
        return stats.estimate(measured(a, metric) - measured(b, metric)).times(unit(metric))
    a, b = _outcome(a), _outcome(b)
    if not len(shared := a.rows[np.isin(a.rows, b.rows)]):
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
