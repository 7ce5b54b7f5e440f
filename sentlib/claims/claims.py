"""A paper's claims, declared before its runs and judged from their records."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from sentlib import stats
from sentlib.claims import measures, verdicts
from sentlib.errors import InputError
from sentlib.runs.group import Runs, timed_on
from sentlib.runs.record import Record
from sentlib.stats import Estimate

# Our estimate, the verdict and a remark, given the corrected p-value if the claim is a comparison.
Judgement = tuple[Estimate, str, str]
ONE_CLASS = "A model here gives every review the same class."


@dataclass(frozen=True, eq=False)
class Claim:
    """``source`` names the paper's table or section. ``reported`` is in the claim's ``unit``."""

    text: str
    kind: str
    source: str
    reported: float | None
    unit: str
    runs: Sequence[Runs]
    judge: Callable[[float], Judgement]
    least_seeds: int = verdicts.LEAST_SEEDS

    @property
    def seeds(self) -> tuple[int, int]:
        """Recorded and declared seeds, counted on the runs that have the fewest."""
        counts = [(len(runs.by_seed), len(runs.grid)) for runs in self.seeded or self.runs]
        return min(counts) if all(runs.by_seed for runs in self.runs) else (0, min(counts)[1])

    @property
    def progress(self) -> str:
        """How many seeds are recorded, in words, or nothing once all are."""
        done, declared = self.seeds
        return f"{done} of {declared} seeds so far" if done != declared else ""

    @property
    def seeded(self) -> list[Runs]:
        """The runs that need several seeds: Keras models, and any others that were declared with several."""
        return [runs for runs in self.runs if runs.spec.model.kind == "network" or len(runs.grid) > 1]

    @property
    def collapsed(self) -> bool:
        """Whether a model of the claim gives all its test reviews one class, so that it has learnt nothing."""
        guesses = (runs.outcome().scores.argmax(axis=-1) for runs in self.runs if runs.spec.model.kind != "survey")
        return any((np.ptp(guess, axis=1) == 0).any() for guess in guesses)

    @property
    def ready(self) -> bool:
        """Whether there are enough records for a verdict."""
        return self.seeds[0] >= (self.least_seeds if self.seeded else 1)


@dataclass(frozen=True)
class Finding:
    """What became of a claim. Off the paper's corpus ``verdict`` is ``not judged``, and ``here`` says what was seen."""

    claim: Claim
    ours: Estimate = field(default_factory=lambda: Estimate(np.nan))
    verdict: str = verdicts.NOT_RUN
    detail: str = ""
    here: str = ""

    def __str__(self) -> str:
        if np.isnan(self.ours.value):
            return f"“{self.claim.text}”: {self.verdict}."
        layout = "+.2f" if self.claim.kind == "comparison" else ".2f"
        here = f" On this corpus: {self.here}." if self.here else ""
        so_far = self.claim.progress and f", on {self.claim.progress}"
        # The interval is not corrected, so it may exclude zero where the verdict does not.
        verdict = self.verdict
        if self.claim.kind == "comparison" and verdict == verdicts.INCONCLUSIVE and self.ours.p < verdicts.ALPHA:
            verdict += " after Holm’s correction"
        return f"“{self.claim.text}”: {verdict}, at {self.ours:{layout}} {self.claim.unit}{so_far}.{here}"


_HERE = {verdicts.REPRODUCED: "holds", verdicts.NOT_REPRODUCED: "does not hold"}


class Claims:
    """The claims of one paper. Its comparisons are one Holm family. Declaring a text again replaces that claim."""

    def __init__(self) -> None:
        self._claims: dict[str, Claim] = {}

    def __iter__(self) -> Iterator[Claim]:
        return iter(self._claims.values())

    def _add(self, claim: Claim) -> Claim:
        trainings = [runs.spec.training for runs in claim.runs if runs.spec.model.kind == "network"]
        if len({(training.layers, training.batching) for training in trainings}) > 1:
            raise InputError(f"The claim “{claim.text}” mixes layers or batching, which would confound it.")
        self._claims[claim.text] = claim
        return claim

    def level(
        self, text: str, runs: Runs, source: str, reported: float, test_size: int, metric: str = "accuracy"
    ) -> Claim:
        """Claim that ``runs`` reach ``reported`` percent, which the paper measured on ``test_size`` reviews."""

        def judge(_: float) -> Judgement:
            ours = measures.score(runs, metric)
            allowed = verdicts.tolerance(100 * stats.prediction_margin(measures.measured(runs, metric), test_size))
            return ours, verdicts.level(ours.value, reported, allowed), f"Tolerance ±{allowed:.2f}."

        return self._add(Claim(text, "level", source, reported, "percent", [runs], judge))

    def beats(
        self, text: str, a: Runs, b: Runs, source: str, reported: float | None = None, metric: str = "accuracy"
    ) -> Claim:
        """Claim that ``a`` scores higher than ``b``, in the paper by ``reported`` points."""

        def judge(p: float) -> Judgement:
            gap = measures.gap(a, b, metric)
            verdict = verdicts.comparison(gap, p)
            detail = f"Corrected p {'< 0.001' if p < 0.001 else f'= {p:.3f}'}."
            if verdict == verdicts.INCONCLUSIVE:
                detail += f" Smallest detectable gap {gap.detectable:.2f}, before correction."
            return gap, verdict, detail

        return self._add(Claim(text, "comparison", source, reported, "points", [a, b], judge))

    def faster(self, text: str, a: Runs, b: Runs, source: str, reported: float | None = None) -> Claim:
        """Claim that ``a`` trains in less time than ``b``, in the paper ``reported`` times as long."""

        def judge(_: float) -> Judgement:
            if not (a.spec.timed and b.spec.timed):
                return Estimate(np.nan), verdicts.INCONCLUSIVE, "The runs were not timed on their own."
            where, alike = timed_on(a, b)
            if not alike:
                return Estimate(np.nan), verdicts.INCONCLUSIVE, where
            ratio = stats.ratio(a.cost(), b.cost())
            return ratio, verdicts.side(ratio, 1, above=False), where

        return self._add(Claim(text, "cost", source, reported, "times as long", [a, b], judge))

    def grows(self, text: str, steps: dict[int, Runs], source: str) -> Claim:
        """Claim that accuracy rises with the keys of ``steps``. Each step is a run of its own, so one seed will do."""

        def judge(_: float) -> Judgement:
            rho = stats.spearman(list(steps), [measures.score(runs).value for runs in steps.values()])
            return rho, verdicts.side(rho, 0, above=True), f"{len(steps)} sizes."

        return self._add(Claim(text, "trend", source, None, "rank correlation", list(steps.values()), judge, 1))

    def statistic(self, text: str, runs: Runs, source: str, agrees: Callable[[Record], ArrayLike]) -> Claim:
        """Claim a test's outcome. ``agrees`` says, for each seeded sample, whether it matches the paper's.

        Leave out any sample on which the test has no result.
        """

        def judge(_: float) -> Judgement:
            outcomes = np.asarray(agrees(runs.records[0]))
            if not outcomes.size:
                return Estimate(np.nan), verdicts.INCONCLUSIVE, "The test had no result on any sample."
            return Estimate(100 * outcomes.mean()), verdicts.statistic(outcomes.mean()), f"{len(outcomes)} samples."

        return self._add(Claim(text, "statistic", source, None, "percent of samples that agree", [runs], judge))

    def findings(self, judged: bool = True) -> list[Finding]:
        """Judge every claim. A comparison that is not run yet stays in the Holm family, with a p-value of one."""
        family = [claim for claim in self._claims.values() if claim.kind == "comparison"]
        raw = [claim.judge(1)[0].p if claim.ready else 1 for claim in family]
        corrected = dict(zip(family, stats.holm(raw), strict=True)) if min(raw, default=1) < 1 else {}
        return [_find(claim, corrected.get(claim, 1), judged) for claim in self._claims.values()]


def _find(claim: Claim, p: float, judged: bool) -> Finding:
    done, _ = claim.seeds
    if not done or (judged and not claim.ready):
        return Finding(claim, detail=f"{done} of the {claim.least_seeds} seeds that a verdict needs." if done else "")
    ours, verdict, detail = claim.judge(p)
    warning = ONE_CLASS * claim.collapsed
    if not judged:
        seen = _HERE.get(verdict, verdict) if claim.ready else "too few seeds to tell"
        return Finding(claim, ours, verdicts.NOT_JUDGED, warning, "" if claim.kind == "level" or warning else seen)
    partial = claim.progress and f"{claim.progress}."
    return Finding(claim, ours, verdict, " ".join(filter(None, [detail, warning, partial])))
