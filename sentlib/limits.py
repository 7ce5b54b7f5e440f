"""Limits on input, each well above the largest real corpus or vector set."""

import gzip
from pathlib import Path

from sentlib.errors import InputError

GIB = 2**30
CORPUS_BYTES = 2 * GIB
VECTOR_BYTES = 16 * GIB
REVIEW_CHARACTERS = 200_000
ARCHIVE_MEMBERS = 1_000_000
EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 2**25


def allowance(path: Path, limit: int) -> int:
    """Refuse a missing or oversized file, and return how many bytes it may expand to."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path.name} is empty.")
    if size > limit:
        raise InputError(f"{path.name} is over the limit of {limit / GIB:g} GiB.")
    return min(limit, max(ALWAYS_ALLOWED_BYTES, EXPANSION * size))


def check_expansion(path: Path, expanded: int, allowed: int) -> None:
    """Refuse an archive that has grown past its allowance."""
    if expanded > allowed:
        raise InputError(
            f"{path.name} expands to more than {allowed / 2**20:,.0f} MiB, the limit for an archive of its size."
        )


def check_size(path: Path, limit: int) -> None:
    """Refuse a plain or gzipped file whose content is past the limit, without holding it in memory."""
    allowed = allowance(path, limit)
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as file:
            check_expansion(path, file.seek(allowed + 1), allowed)
