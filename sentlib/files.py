"""Where data is found, and where costly steps are kept."""

import hashlib
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from sentlib.errors import InputError


def cache_folder(name: str) -> Path:
    """A folder inside ``SENTLIB_CACHE``, or inside the user's cache."""
    folder = Path(os.environ.get("SENTLIB_CACHE") or user_cache_path("sentlib")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes ``path`` only once it is completely written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def cached(folder: str, name: str, write: Callable[[Path], object]) -> Path:
    """Return a cached file. One process writes it if it is missing, while the others wait."""
    path = cache_folder(folder) / name
    if not path.exists():
        with FileLock(cache_folder("locks") / f"{folder}-{name}"):
            if not path.exists():
                with whole(path) as scratch:
                    write(scratch)
    return path


def file_fingerprint(path: Path) -> str:
    """Hash a file's bytes."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def find(names: Sequence[str]) -> Path | None:
    """The first of ``names`` that exists in a folder listed in ``SENTLIB_DATA``."""
    folders = filter(None, os.environ.get("SENTLIB_DATA", "").split(os.pathsep))
    paths = (Path(folder).expanduser() / name for folder in folders for name in names)
    return next((path for path in paths if path.exists()), None)


def not_found(names: Sequence[str], why: str) -> InputError:
    """The error that says what to put where."""
    where = os.environ.get("SENTLIB_DATA") or "not set"
    return InputError(
        f"Could not find {names[0]}: {why}. Put {' or '.join(names)} in a folder, "
        f"and set SENTLIB_DATA to that folder (it is {where})."
    )


def fetch(names: Sequence[str], url: str | None, sha256: str | None = None) -> Path:
    """Find a file in ``SENTLIB_DATA``, or else download it into the cache."""
    import pooch

    if path := find(names):
        return path
    if url is None:
        raise not_found(names, "it has no download")
    try:
        return Path(pooch.retrieve(url, sha256, names[0], cache_folder("downloads"), progressbar=True))
    except OSError as error:
        raise not_found(names, f"downloading {url} failed ({type(error).__name__})") from None
    except ValueError:
        raise not_found(names, f"the download from {url} has the wrong checksum") from None
