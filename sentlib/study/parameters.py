"""Check a notebook's parameters, since papermill only warns of an unknown one and checks no type."""

import ast
import difflib
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from sentlib.errors import InputError, explain

INJECTED = "# Parameters\n"


class Common(BaseModel):
    """The parameters that every notebook has."""

    model_config = ConfigDict(strict=True)

    profile: Literal["recorded", "published", "quick"] = "recorded"
    data: str | None = None
    seeds: PositiveInt | Annotated[list[NonNegativeInt], Field(min_length=1)] | None = None
    train: Literal["missing", "never", "all"] = "missing"
    results: str | None = None
    workers: PositiveInt | Annotated[str, Field(pattern=r".+:\d+$")] | None = None


def passed(namespace: dict[str, Any]) -> set[str]:
    """The names in the cell that papermill injected, read from IPython's history."""
    cell = next((cell for cell in reversed(namespace.get("In", [])) if cell.startswith(INJECTED)), "")
    return {
        node.id for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


def annotated(namespace: dict[str, Any]) -> dict[str, str]:
    """Each annotated variable's annotation, read from IPython's history. From Python 3.14, a cell leaves no other."""
    found = {}
    for cell in namespace.get("In", []):
        with suppress(SyntaxError):
            for node in ast.parse(cell).body:
                if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
                    found[node.target.id] = ast.unparse(node.annotation)
    return found


def check(namespace: dict[str, Any]) -> Common:
    """Check a notebook's variables against the annotations in its parameters cell."""
    declared = annotated(namespace)
    for name in sorted(passed(namespace) - declared.keys()):
        close = difflib.get_close_matches(name, declared, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"This notebook takes {', '.join(declared)}."
        raise InputError(f"Unknown parameter {name}. {hint}")
    advice = "With -p, write True, False or None with a capital. Pass a list as -y 'name: [1, 2]'."
    try:
        common = Common(**{name: namespace[name] for name in Common.model_fields if name in namespace})
    except ValidationError as error:
        raise InputError(f"The parameter {explain(error)}. {advice}") from None
    for name in declared.keys() & namespace.keys() - Common.model_fields.keys():
        try:
            TypeAdapter(eval(declared[name], namespace)).validate_python(namespace[name], strict=True)
        except ValidationError as error:
            raise InputError(
                f"The parameter {name} is {namespace[name]!r}: {error.errors()[0]['msg']}. {advice}"
            ) from None
    return common
