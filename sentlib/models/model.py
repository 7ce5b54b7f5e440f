"""A model as a value in a spec, and the decorators that make one from a builder function."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, Literal

import cloudpickle
import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, JsonValue, ValidationError, create_model

from sentlib.errors import InputError, explain
from sentlib.models.source import source_fingerprint
from sentlib.values import Frozen

Builder = Callable[..., Any]
Kind = Literal["network", "estimator", "survey"]
Reads = Literal["tokens", "means", "text"]
_PACKAGED: dict[str, "Architecture"] = {}


@dataclass(frozen=True)
class Task:
    """What a builder is told.

    Attributes
    ----------
    width
        The most tokens in a review, or the number of columns in a review's vector.
    embedding
        One row for each token number. Row 0 is padding and row 1 the unknown word; both are zero.
    fast
        Whether the layers in :mod:`sentlib.models.layers` may use their CPU kernels.
    mask
        Whether those layers skip padding.
    """

    classes: int
    seed: int
    width: int
    embedding: NDArray[np.float32]
    fast: bool = False
    mask: bool = True


class Model(Frozen):
    """An architecture with the settings that differ from its defaults.

    A packaged model is identified by ``revision``. Any other is identified by ``source``, a hash of its code.
    """

    name: str
    kind: Kind
    reads: Reads
    revision: int = 0
    source: str | None = None
    settings: dict[str, JsonValue] = Field(default={})
    pickled: bytes | None = Field(default=None, exclude=True, repr=False)

    @property
    def architecture(self) -> "Architecture":
        """The builder behind this value."""
        if self.pickled:
            found: Architecture = cloudpickle.loads(self.pickled)
            return found
        if self.source or self.name not in packaged():
            raise InputError(f"The model {self.name} is defined in a notebook, so only that notebook can train it.")
        found = packaged()[self.name]
        if found.revision != self.revision:
            raise InputError(f"{self.name} is now at revision {found.revision}; the spec asks for {self.revision}.")
        return found

    def build(self, task: Any) -> Any:
        """Call the builder."""
        return self.architecture.builder(task, **self.settings)

    def but(self, **settings: Any) -> "Model":
        """Return the same architecture with some settings changed."""
        return self.architecture.configure(**{**self.settings, **settings})


@dataclass(frozen=True)
class Architecture:
    """A builder, with ``pace``: a first guess at its core-seconds for 1,000 reviews and one epoch."""

    builder: Builder
    kind: Kind
    reads: Reads
    revision: int
    pace: float

    def resolve(self, **settings: Any) -> Any:
        """Check settings against the builder's signature, and fill in its defaults."""
        fields: dict[str, Any] = {
            p.name: (Any if p.annotation is p.empty else p.annotation, ... if p.default is p.empty else p.default)
            for p in list(inspect.signature(self.builder).parameters.values())[1:]
        }
        try:
            return create_model("Settings", __config__=ConfigDict(extra="forbid"), **fields)(**settings)
        except ValidationError as error:
            raise InputError(f"{self.builder.__name__}: {explain(error)}") from None

    def configure(self, **settings: Any) -> Model:
        """Make the value that stands in a spec."""
        changed = self.resolve(**settings).model_dump(mode="json", exclude_defaults=True)
        own = (
            {"source": source_fingerprint(self.builder), "pickled": cloudpickle.dumps(self)}
            if not self.revision
            else {}
        )
        name = self.builder.__name__
        return Model(name=name, kind=self.kind, reads=self.reads, revision=self.revision, settings=changed, **own)


def architecture(
    kind: Kind, reads: Reads, revision: int = 0, pace: float = 2.0
) -> Callable[[Builder], Callable[..., Model]]:
    """Turn ``builder(task, **settings)`` into a function from settings to a :class:`Model`.

    Only the package's own builders give a ``revision``. Raise it when a builder's behaviour changes.
    """

    def decorate(builder: Builder) -> Callable[..., Model]:
        made = Architecture(builder, kind, reads, revision, pace)
        if revision:
            _PACKAGED[builder.__name__] = made

        @wraps(builder)
        def configure(**settings: Any) -> Model:
            return made.configure(**settings)

        return configure

    return decorate


def network(builder: Builder) -> Callable[..., Model]:
    """Declare your own Keras model. It takes padded token numbers and returns probabilities."""
    return architecture("network", "tokens")(builder)


def estimator(builder: Builder) -> Callable[..., Model]:
    """Declare your own scikit-learn classifier or pipeline. It takes a list of texts."""
    return architecture("estimator", "text")(builder)


@cache
def packaged() -> dict[str, Architecture]:
    """Every architecture in the package, by name."""
    zoo = importlib.import_module("sentlib.models.zoo")
    for module in pkgutil.iter_modules(zoo.__path__):
        importlib.import_module(f"{zoo.__name__}.{module.name}")
    return _PACKAGED
