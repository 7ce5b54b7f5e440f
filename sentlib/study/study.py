"""The object at the centre of a notebook."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from sentlib import layout, report
from sentlib.claims.claims import Claim, Claims, Finding
from sentlib.claims.deviations import Deviation, Kind, fidelity
from sentlib.claims.measures import gap, score
from sentlib.reported import read_reported
from sentlib.runs.group import Runs
from sentlib.runs.record import Pick, Record
from sentlib.runs.spec import Spec
from sentlib.runs.store import Store
from sentlib.study import parameters
from sentlib.study.setting import Setting
from sentlib.study.sheet import Sheet


class Study:
    """One notebook's runs, claims and deviations.

    Parameters
    ----------
    name
        The notebook's name, which is also that of its file in ``notebooks/reported``.
    namespace
        The notebook's ``globals()``. Its parameters are checked at once.
    corpus
        The corpus that the paper studied.
    quick
        Values that parameters take under the ``quick`` profile, unless papermill was given them.

    Attributes
    ----------
    claim : Claims
        Declares claims: ``study.claim.level(...)``, ``.beats``, ``.faster``, ``.grows`` and ``.statistic``.
    paper : Sheet
        The reported numbers: ``study.paper("7", "GloWord_biGRU")``.
    setting : Setting
        What the profile chose, and its vectors: ``study.setting.glove(300)``.
    shared : dict
        Rows that the book's other pages take from this chapter.
    """

    latest: ClassVar["Study"]

    def __init__(
        self, name: str, namespace: dict[str, Any], corpus: str = "imdb", quick: Mapping[str, Any] | None = None
    ) -> None:
        self.name, self.setting = name, Setting(parameters.check(namespace), corpus)
        if self.setting.quick:
            namespace |= {key: value for key, value in (quick or {}).items() if key not in parameters.passed(namespace)}
        self.corpus, self.judged = self.setting.corpus, self.setting.judged
        self.store = Store(self.setting.results)
        self.claim, self.paper = Claims(), Sheet(read_reported(layout.root(), name))
        self.shared: dict[str, list[dict[str, Any]]] = {}
        self.specs: dict[str, Spec] = {}
        self._deviations: dict[str, Deviation] = {}
        self._seeds: dict[str, int] = {}
        self._records: dict[str, Record] = {}
        self._findings: list[Finding] = []
        self._judged_on: tuple[list[Claim], int] | None = None
        Study.latest = self
        if not self.judged:
            report.notice(f"{self.label} No paper is judged by these runs, and they are kept apart from the study's.")

    @property
    def label(self) -> str:
        """A sentence that says what is being run on."""
        size = "with small models and self-trained vectors" if self.setting.quick else "at full size"
        name = self.corpus.path.name if self.corpus.path else self.corpus.name
        remark = f" {self.corpus.remark}" if self.corpus.remark else ""
        return f"Profile {self.setting.parameters.profile}: {self.corpus.rows:,} reviews of {name}, {size}.{remark}"

    def runs(self, spec: Spec, seeds: int = 1, pick: Pick = "last") -> Runs:
        """Declare a spec's runs, over all folds if its split has folds. ``pick`` is the epoch rule.

        With one seed, a spec that was declared before keeps the seeds that it was given then.
        """
        spec = self.setting.adapt(spec)
        seeds = self._seeds[spec.key] = seeds if seeds > 1 else self._seeds.get(spec.key, 1)
        folds = range(spec.split.folds) if spec.split.kind in ("folds", "by_film") else [0]
        grid = [[spec.but(seed=spec.seed + seed, fold=fold) for fold in folds] for seed in self.setting.seeds(seeds)]
        declared = Runs(grid, self.record, pick)
        self.specs |= {spec.key: spec for spec in declared.specs}
        return declared

    def deviation(
        self, kind: Kind, paper: str, ours: str, parameter: str = "", touches: Callable[[Spec], bool] = bool
    ) -> None:
        """Note what the paper says, what is done here, and the parameters that change it."""
        self._deviations[paper] = Deviation(TypeAdapter(Kind).validate_python(kind), paper, ours, parameter, touches)

    def common_deviations(self) -> None:
        """Note the two departures that every network over tokens makes, which ``mask`` and ``batching`` undo."""

        def padded(spec: Spec) -> bool:
            return spec.model.reads == "tokens" and spec.training.mask

        self.deviation(
            "departure",
            "Padding is not mentioned.",
            "It is masked, so no prediction depends on its batch.",
            "mask",
            padded,
        )
        self.deviation(
            "departure",
            "Batches are described by their size alone.",
            "Each holds reviews of like length.",
            "batching",
            lambda spec: padded(spec) and spec.training.batching == "length",
        )

    def show_epoch_rule(self, runs: Runs, name: str = "the headline model") -> None:
        """Say what the runs' epoch rule is worth against the other one: the last epoch, or validation's choice."""
        if runs.by_seed:
            other = runs.at("last" if runs.pick == "validation" else "validation")
            rules = {
                "last": "the last epoch",
                "validation": "the best epoch on validation data",
                "test": "the best epoch on test data",
                "test_f1": "the best epoch for F1 on test data",
            }
            against = (
                f"In every run that is also {rules[other.pick]}."
                if list(runs.epochs) == list(other.epochs)
                else f"At {rules[other.pick]} it is {score(other):.2f}. "
                f"Run for run, the first rule differs from the second by {gap(runs, other):+.2f} points."
            )
            report.say(f"At {rules[runs.pick]}, the accuracy of {name} is {score(runs):.2f}.", against)

    def train(self, *only: Runs) -> None:
        """Train the declared runs that have no record, or only the given ones, as the parameter ``train`` allows."""
        given, trained = self.setting.parameters, 0
        specs = [spec for runs in only for spec in runs.specs] or self.specs.values()
        self._records.clear()
        self._judged_on = None
        if given.train != "never":
            from sentlib.runs.schedule import run

            trained = run(specs, self.store, given.workers, again=given.train == "all")
        elif only:
            return
        done = sum(self.record(spec) is not None for spec in self.specs.values())
        just_now = "" if given.train == "never" else f" {trained} were trained just now."
        (report.say if done == len(self.specs) else report.notice)(
            f"Runs with a record in this chapter: {done} of {len(self.specs)}.{just_now}"
        )

    def record(self, spec: Spec) -> Record | None:
        """A spec's record, if it has one."""
        key = spec.key
        if key not in self._records and key in self.store:
            self._records[key] = self.store.load(key)
        return self._records.get(key)

    def has(self, *groups: Runs) -> bool:
        """Whether each group has a complete seed. If not, say so in the chapter."""
        if missing := sum(not runs.by_seed for runs in groups):
            report.say(
                f"Not run yet: {missing} of the {len(groups)} configurations needed here."
                if len(groups) > 1
                else "Not run yet."
            )
        return not missing

    def finding(self, claim: Claim) -> Finding:
        """What became of a claim. As a string, it is a sentence with the verdict and the number."""
        return next(finding for finding in self._judge() if finding.claim.text == claim.text)

    def _judge(self) -> list[Finding]:
        """Every claim's finding, worked out again whenever the claims or the records have changed."""
        state = list(self.claim), sum(key in self.store for key in self.specs)
        if state != self._judged_on:
            self._findings, self._judged_on = self.claim.findings(self.judged), state
        return self._findings

    def _touching(self, groups: Iterable[Runs]) -> dict[str, Deviation]:
        specs = [runs.spec for runs in groups]
        numbered = {f"D{number}": deviation for number, deviation in enumerate(self._deviations.values(), 1)}
        return {name: deviation for name, deviation in numbered.items() if any(map(deviation.touches, specs))}

    def scorecard(self) -> pd.DataFrame:
        """A row for each claim."""
        rows = []
        for finding in self._judge():
            claim, ours, touching = finding.claim, finding.ours, self._touching(finding.claim.runs)
            rows.append(
                {"paper": self.name, "claim": claim.text, "kind": claim.kind}
                | {"reported": np.nan if claim.reported is None else claim.reported}
                | {
                    "ours": ours.value,
                    "low": ours.low,
                    "high": ours.high,
                    "runs": sum(len(r.records) for r in claim.runs),
                }
                | {"verdict": finding.verdict, "fidelity": fidelity(touching.values()), "unit": claim.unit}
                | {"source": claim.source, "detail": finding.detail.strip(), "here": finding.here}
                | {"deviations": " ".join(touching), "corpus": claim.runs[0].spec.corpus.name}
            )
        return pd.DataFrame(rows, columns=report.SCORECARD)

    def deviation_table(self) -> pd.DataFrame:
        """A row for each deviation."""
        rows = [(f"D{n}", d.kind, d.paper, d.ours, d.parameter) for n, d in enumerate(self._deviations.values(), 1)]
        return pd.DataFrame(rows, columns=["No.", "Kind", "The paper", "Here", "Parameter"])

    def show_verdicts(self) -> None:
        """Show every claim with its verdict."""
        report.scorecard(self.scorecard())
        self.show_sources(*(runs for claim in self.claim for runs in claim.runs))

    def show_deviations(self) -> None:
        """Show the table of deviations."""
        report.table(self.deviation_table(), "Where this reproduction differs from the paper, or fills a gap in it.")

    def show_table(self, table: str, caption: str, rows: Mapping[str, Runs] | None = None, **filling: Any) -> None:
        """Show one of the paper's tables beside ours, first filling in the scores of ``rows``."""
        self.paper.fill(table, rows or {}, **filling)
        frame = self.paper.frame()
        report.comparison(frame[frame.table == table], caption, differences=self.judged)
        self.show_sources(*self.paper.runs(table))

    def show_sources(self, *groups: Runs) -> None:
        """Show the deviations that touch some runs, and the records and commits behind them."""
        recorded = [runs for runs in groups if runs.by_seed]
        records = {record.facts.key: record.facts for runs in recorded for record in runs.records}
        report.sources(
            records.values(), {name: f"{d.paper} Here: {d.ours}" for name, d in self._touching(recorded).items()}
        )
