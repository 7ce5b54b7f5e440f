"""What a record says about the software and hardware behind it. It names no host and no path."""

import platform
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

LIBRARIES = ("sentlib", "numpy", "scipy", "numba", "scikit-learn", "scikit-learn-intelex", "gensim", "nltk", "keras")


@cache
def environment(backend: str = "") -> dict[str, Any]:
    """The commit, the libraries' versions and the processor."""
    import cpuinfo

    versions = {"python": platform.python_version()}
    for name in filter(None, (*LIBRARIES, backend)):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return {"commit": _commit(), "versions": versions, "processor": processor(cpuinfo.get_cpu_info())}


def processor(info: dict[str, Any]) -> str:
    """A processor in words. Virtual machines give several generations one brand name, so the numbers are added."""
    numbers = [f"{name} {info[name]}" for name in ("family", "model") if name in info]
    units = sorted({"avx2", "avx512f", "avx512_bf16", "amx_bf16", "asimd"} & set(info.get("flags", ())))
    return f"{info.get('brand_raw', platform.machine())} ({', '.join(numbers + units)})"


def _commit() -> str | None:
    """The library's commit, marked if its files have changed since. An installed copy has none."""

    def git(*arguments: str) -> str:
        package = Path(__file__).parents[1]
        return subprocess.run(
            ["git", "-C", package, *arguments], capture_output=True, text=True, check=True
        ).stdout.strip()

    try:
        git("ls-files", "--error-unmatch", "__init__.py")
        return git("rev-parse", "HEAD") + ("+changes" if git("status", "--porcelain", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return None


@contextmanager
def peak_memory() -> Iterator[list[float]]:
    """Sample this process's resident megabytes ten times a second, into the list that is yielded."""
    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss / 1e6]

    def watch() -> None:
        while not done.wait(0.1):
            samples.append(process.memory_info().rss / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()
        samples.append(process.memory_info().rss / 1e6)
