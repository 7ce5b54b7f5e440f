"""Read word vectors from GloVe text, or word2vec text or binary, gzipped or not. Nothing is ever unpickled."""

import gzip
import io
import itertools
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sentlib import limits
from sentlib.errors import InputError
from sentlib.tables import reading

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

LONGEST_LINE = 2**20
LINES_AT_ONCE = 20_000


def read_vectors(path: str | Path) -> "KeyedVectors":
    """Read a file of word vectors. Of two vectors for one word, the first is kept.

    Raises
    ------
    InputError
        If the file is in no known format, is cut short, or holds a number that is not finite.
    """
    from gensim.models import KeyedVectors

    path = Path(path).expanduser()
    with reading(path):
        limits.check_size(path, limits.VECTOR_BYTES)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            first = file.readline(LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
            if first[:1] == b"\x80":
                raise InputError(f"{path.name} is a pickle, which could run code. Export it with save_word2vec_format.")
            header = re.fullmatch(rb"(\d+)[ \t]+(\d+)\s*", first)
            count, size = map(int, header.groups()) if header else (None, len(first.split()) - 1)
            if size < 1 or 4 * (count or 1) * size > limits.VECTOR_BYTES:
                raise InputError(f"{path.name} does not begin as a file of word vectors within the size limit does.")
            opening = file.readline(LONGEST_LINE) if header else first
            if count is not None and not _is_text(opening, size):
                # smart_open, under gensim, would take a relative name with a colon for a URL.
                loaded = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=True, unicode_errors="replace")
                words, matrix = loaded.index_to_key, loaded.vectors
            else:
                words, matrix = _text(path, itertools.chain([opening], file), size)
    if count not in (None, len(words)) or not words:
        raise InputError(f"{path.name} announces {count} vectors but holds {len(words)}.")
    if not np.isfinite(matrix).all():
        raise InputError(
            f"{path.name}: the vector of {words[np.isfinite(matrix).all(axis=1).argmin()]!r} is not finite."
        )
    rows = sorted({word: row for row, word in reversed(list(enumerate(words))) if word is not None}.values())
    vectors = KeyedVectors(size)
    vectors.vectors = matrix if len(rows) == len(words) else matrix[rows]
    vectors.index_to_key = [words[row] for row in rows]
    vectors.key_to_index = {word: row for row, word in enumerate(vectors.index_to_key)}
    return vectors


def _is_text(line: bytes, size: int) -> bool:
    return re.fullmatch(rb"[^\n]*?(?:[ \t]+[\w.+-]+){%d}\s*" % size, line) is not None


def _text(path: Path, lines: Any, size: int) -> tuple[list[str], Any]:
    """A word may hold spaces, as some in GloVe 840B do, which gensim's reader cannot take. So split from the right."""
    words: list[str] = []
    blocks = [np.zeros((0, size), np.float32)]
    while chunk := list(itertools.islice(lines, LINES_AT_ONCE)):
        numbers = []
        for line in filter(None, (line.rstrip().replace(b"\t", b" ") for line in chunk)):
            word = line.partition(b" ")[0] if line.count(b" ") == size else line.rsplit(None, size)[0]
            if b" " in word and re.fullmatch(rb"-?\d*\.\d+(e[-+]\d+)?", word.rpartition(b" ")[2]):
                raise InputError(
                    f"{path.name}: vector {len(words) + 1:,} has more than the {size} numbers of the first."
                )
            words.append(word.decode(errors="replace"))
            numbers.append(line[len(word) :])
        try:
            if numbers:
                blocks.append(
                    np.loadtxt(io.BytesIO(b"\n".join(numbers)), np.float32, comments=None).reshape(len(numbers), size)
                )
        except ValueError as error:
            raise InputError(f"{path.name}: each line should be a word and {size} numbers ({error}).") from None
    return words, np.concatenate(blocks)
