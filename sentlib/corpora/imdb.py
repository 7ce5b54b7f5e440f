"""The Large Movie Review Dataset, from its archive or an unpacked folder."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from sentlib import limits
from sentlib.errors import InputError

REVIEW = re.compile(r"(?:^|/)(train|test)/(neg|pos|unsup)/(\d+)_(\d+)\.txt$")
FILMS = re.compile(r"(?:^|/)(train|test)/urls_(neg|pos|unsup)\.txt$")
LABELS = {"neg": "negative", "pos": "positive", "unsup": None}


def read_imdb(path: Path) -> pd.DataFrame:
    """Read ``text, label, split, stars, film``. Rows of ``unsup`` come last and have no label.

    The order is train before test, negative before positive, then by ID, whatever the container.
    """
    reviews, films = [], {}
    for name, content in _folder(path) if path.is_dir() else _archive(path):
        if match := REVIEW.search(name):
            split, kind, number, stars = match.groups()
            reviews.append((split, kind, int(number), int(stars), content.decode()))
        elif match := FILMS.search(name):
            for number, url in enumerate(content.decode().split("\n")):
                films[*match.groups(), number] = next(iter(re.findall(r"tt\d+", url)), None)
    if not reviews:
        raise InputError(f"{path.name} has no reviews laid out as aclImdb's are: train/pos/ID_STARS.txt and so on.")
    reviews.sort(key=lambda row: (row[1] == "unsup", row[0] == "test", row[1], row[2]))
    rows = [
        (text, LABELS[kind], split, stars, films.get((split, kind, number)))
        for split, kind, number, stars, text in reviews
    ]
    return pd.DataFrame(rows, columns=["text", "label", "split", "stars", "film"])


def _folder(path: Path) -> Iterator[tuple[str, bytes]]:
    for file in path.rglob("*.txt"):
        limits.check_expansion(file, file.stat().st_size, limits.ALWAYS_ALLOWED_BYTES)
        yield file.relative_to(path).as_posix(), file.read_bytes()


def _archive(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield members from memory: nothing is unpacked, so no name can point outside a folder."""
    allowed = limits.allowance(path, limits.CORPUS_BYTES)
    with tarfile.open(path) as archive:
        for count, member in enumerate(archive, 1):
            limits.check_expansion(path, member.offset_data + member.size, allowed)
            if count > limits.ARCHIVE_MEMBERS:
                raise InputError(f"{path.name} is over the limit of {limits.ARCHIVE_MEMBERS:,} members.")
            if member.isfile() and member.name.endswith(".txt") and (file := archive.extractfile(member)):
                yield member.name, file.read()
