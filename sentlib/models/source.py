"""Identify a user's model by its code, so that editing it makes a new run."""

import ast
import dataclasses
import dis
import inspect
import sys
import sysconfig
import textwrap
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any

import joblib

from sentlib.values import digest


def source_fingerprint(builder: Callable[..., Any]) -> str:
    """Hash a function with the user's own functions, classes and values that it refers to.

    Comments and layout do not count.
    """
    return digest(*_describe(builder, set()))


def _describe(value: Any, seen: set[int]) -> Iterator[str]:
    if isinstance(value, staticmethod | classmethod | property):
        value = value.fget if isinstance(value, property) else value.__func__
    if isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _describe(item, seen)
    elif not (inspect.isclass(value) or inspect.isfunction(value) or inspect.ismodule(value)):
        yield joblib.hash(value)
    elif id(value) in seen or _is_installed(inspect.getmodule(value)):
        yield value.__name__
    else:
        seen.add(id(value))
        if inspect.isfunction(value):
            yield ast.dump(ast.parse(textwrap.dedent(inspect.getsource(value))))
            parts = [value.__defaults__, value.__kwdefaults__, [cell.cell_contents for cell in value.__closure__ or ()]]
            parts += [value.__globals__[name] for name in sorted(_names(value.__code__) & value.__globals__.keys())]
        else:
            members = {name: member for name, member in vars(value).items() if callable(member) or name[0] != "_"}
            members.pop("__annotate_func__", None)
            if dataclasses.is_dataclass(value):
                # Its generated methods have no source, so its fields stand for them.
                members = {name: member for name, member in members.items() if not _is_generated(member)}
                members["fields"] = [(field.name, field.default_factory) for field in dataclasses.fields(value)]
            parts = [getattr(value, "__bases__", ()), dict(sorted(members.items()))]
        yield from _describe(parts, seen)


def _is_generated(member: Any) -> bool:
    return inspect.isfunction(function := inspect.unwrap(member)) and function.__code__.co_filename == "<string>"


def _names(code: CodeType) -> set[str]:
    own = {step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return own.union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _is_installed(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    top = module.__name__.partition(".")[0]
    libraries = (sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))
    return (
        top == "sentlib" or top in sys.stdlib_module_names or str(getattr(module, "__file__", "")).startswith(libraries)
    )
