"""Where a reproduction differs from its paper, and the fidelity that follows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from sentlib.runs.spec import Spec

Kind = Literal["guess", "departure", "stand-in", "guessed size", "changed method"]


@dataclass(frozen=True)
class Deviation:
    """``parameter`` names the notebook parameters that change it. ``touches`` says which specs it affects."""

    kind: Kind
    paper: str
    ours: str
    parameter: str
    touches: Callable[[Spec], bool]


def fidelity(deviations: Iterable[Deviation]) -> str:
    """The weakest label that any of the deviations calls for."""
    kinds = {deviation.kind for deviation in deviations}
    if kinds & {"guessed size", "changed method"}:
        return "reconstruction"
    return "stand-in" if "stand-in" in kinds else "as stated"
