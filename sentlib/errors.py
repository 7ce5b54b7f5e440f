"""The errors that users are meant to read."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file, parameter or table that cannot be used. The message names the cause."""


class DamagedRecordError(InputError):
    """A stored run record that cannot be trusted."""


class RunError(RuntimeError):
    """One or more runs failed or diverged."""


def explain(error: "ValidationError") -> str:
    """Put a validation error in one line that names each field."""
    problems: dict[str, str] = {}
    for problem in error.errors():
        name = str(problem["loc"][0]) if problem["loc"] else "value"
        message = "is unknown" if problem["type"] == "extra_forbidden" else f"is {problem['input']!r}: {problem['msg']}"
        problems.setdefault(name, f"{name} {message}")
    return "; ".join(problems.values())
