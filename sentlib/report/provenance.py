"""The note beneath a result, which leads to the deviations, specs and commits behind it."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from sentlib.report.markup import link, show
from sentlib.runs.record import Facts
from sentlib.runs.spec import Spec

IN_BOOK = "SENTLIB_BOOK"


def sources(records: Collection[Facts], deviations: Mapping[str, str], root: str = "..") -> None:
    """Show, folded, the deviations that touch a result and the records behind it. Say if their setups differ.

    ``root`` leads from the page to the top of the book.
    """
    if not records:
        return
    setups = Counter(filter(None, map(_setup, records)))
    mixed = len(setups) > 1
    items = [Markup("<li><strong>{}.</strong> {}</li>").format(*item) for item in deviations.items()]
    for facts, name in zip(records, _names([facts.spec for facts in records]), strict=True):
        commit = facts.environment.get("commit")
        where = f"commit {commit[:8]}{commit[40:]}" if commit else "an installed copy"
        if mixed and (setup := _setup(facts)):
            where += f", {setup}"
        shown = link(name, f"{root}/records/{facts.key}.json") if os.environ.get(IN_BOOK) else f"{name} ({facts.key})"
        items.append(Markup("<li>{}, from {}</li>").format(shown, where))
    summary = f"Deviations here: {', '.join(deviations)}. " if deviations else ""
    summary += f"Specs and commits: {len(records)} run{'s' * (len(records) > 1)}."
    if mixed:
        summary += f" Setups differ: {', '.join(f'{count} {setup}' for setup, count in sorted(setups.items()))}."
    show(
        Markup('<details class="sl-sources"><summary>{}</summary><ul>{}</ul></details>').format(
            summary, Markup().join(items)
        )
    )


def _setup(facts: Facts) -> str:
    """A network's device and precision. Other models have no choice of either."""
    precision = facts.environment.get("precision")
    return f"on a {'GPU' if facts.on_gpu else 'CPU'} in {precision}" if precision else ""


def _names(specs: Sequence[Spec]) -> list[str]:
    """Name each spec, adding whatever else varies among the specs of its model."""
    choices = [_choices(spec) for spec in specs]
    first: dict[str, dict[str, Any]] = {}
    varied = {
        (spec.model.name, field)
        for spec, chosen in zip(specs, choices, strict=True)
        for field, value in chosen.items()
        if value != first.setdefault(spec.model.name, chosen).get(field)
    }
    return [
        ", ".join(
            [str(spec).removeprefix(spec.key).strip()]
            + [f"{field}={value}" for field, value in chosen.items() if (spec.model.name, field) in varied]
        )
        for spec, chosen in zip(specs, choices, strict=True)
    ]


def _choices(spec: Spec) -> dict[str, Any]:
    """What a spec's own short name leaves out."""
    chosen = {
        "corpus": spec.corpus.name,
        "corpus.words": spec.corpus.words,
        "vectors": " + ".join(map(str, spec.vectors)),
        "features": spec.features and " ".join(spec.features.columns) + " (cleaned)" * spec.features.cleaned,
        "features.liwc": spec.features and spec.features.liwc,
        "validation_scores": spec.validation_scores,
        "examples": len(spec.examples),
        "timed": spec.timed,
    }
    for part in ("text", "split", "training"):
        chosen |= {f"{part}.{field}": value for field, value in getattr(spec, part) or ()}
    return {field: value for field, value in chosen.items() if field not in ("split.fold", "training.layers")}
