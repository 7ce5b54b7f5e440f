"""Frozen values whose hash names a record or a cache entry."""

import hashlib
import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


def digest(*parts: Any) -> str:
    """Hash JSON values to 16 hexadecimal digits.

    >>> digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1})
    True
    """
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


class Frozen(BaseModel):
    """An immutable value, identified by the fields that differ from their defaults.

    A new optional field therefore changes no key, and a released default must never change.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    @property
    def key(self) -> str:
        """The value's hash."""
        return digest(self.model_dump(mode="json", exclude_defaults=True))

    def but(self, **changes: Any) -> Self:
        """Return a validated copy with some fields replaced."""
        return type(self)(**{**dict(self), **changes})
