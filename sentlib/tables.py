"""Read a table as people save it: CSV, TSV, JSON Lines, Parquet or xlsx, gzipped or not."""

import csv
import gzip
import io
import itertools
import json
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from sentlib import limits
from sentlib.errors import InputError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30
IsHeader = Callable[[list[str]], bool]


def plain(name: object) -> str:
    """A column's name without case, padding or punctuation.

    >>> plain(" Review Text "), plain("F1-score")
    ('review_text', 'f1_score')
    """
    return re.sub(r"[\W_]+", "_", str(name).casefold()).strip("_")


def tidy_cell(cell: str) -> str:
    """A label or a number in lower case, with ordinary letters, spaces and signs, and no full stop after it.

    >>> tidy_cell(" Very  Good. "), tidy_cell("−1")
    ('very good', '-1')
    """
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().replace("−", "-").split()).removesuffix(".")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the errors of a damaged or mislabelled file into a message that names it."""
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8).") from None
    except (OSError, EOFError, ValueError, KeyError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"{path.name} cannot be read: {error}") from None


def content(path: Path) -> bytes:
    """A file's bytes, unzipped if its name ends in ``.gz``, within the limits on size."""
    allowed = limits.allowance(path, limits.CORPUS_BYTES)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with gzip.open(path) as file:
        data = file.read(allowed + 1)
    limits.check_expansion(path, len(data), allowed)
    return data


def read_table(path: Path, is_header: IsHeader, wanted: str) -> pd.DataFrame:
    """Return every cell as text, under :func:`plain` column names and without empty rows or repeated headers.

    The header is the first row whose names pass ``is_header``, so a title may stand above it. ``wanted`` describes
    that header, for the error. The index counts rows as a spreadsheet does.
    """
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    with reading(path):
        data = content(path)
        if kind in (".parquet", ".jsonl", ".ndjson"):
            frame = _parquet(path, data) if kind == ".parquet" else _json_lines(path, data)
            rows = [list(frame), *frame.astype("str").fillna("").to_numpy().tolist()]
        elif kind == ".xlsx":
            rows = _sheet(path, data, is_header)
        elif kind in (".xls", ".ods", ".json", ".zip"):
            raise InputError(f"{path.name}: {kind} files are not read. Use CSV, TSV, JSON Lines, Parquet or xlsx.")
        else:
            rows = _delimited(path, data.decode("utf-8-sig"), is_header)
    start = _header(rows, is_header)
    if start is None:
        first = next((row for row in rows if any(row)), [])
        raise InputError(f"{path.name} has no header row with {wanted}. Its first row is {str(first)[:200]}.")
    names, body = [plain(name) for name in rows[start]], {}
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if any(cell.strip() for cell in row[len(names) :]):
            raise InputError(
                f"{path.name}, row {number}, has more cells than the header. Is a separator left unquoted?"
            )
        if any(cell.strip() for cell in row) and row != rows[start]:
            body[number] = row[: len(names)] + [""] * (len(names) - len(row))
    if repeated := {name for name in names if name and names.count(name) > 1}:
        raise InputError(f"{path.name} has more than one column named {min(repeated)}.")
    names = [name or f"column_{place}" for place, name in enumerate(names, 1)]
    return pd.DataFrame(list(body.values()), list(body), names, dtype="str")


def _header(rows: Sequence[Sequence[str]], is_header: IsHeader) -> int | None:
    return next(
        (place for place, row in enumerate(rows[:HEADER_WITHIN]) if is_header([plain(cell) for cell in row])), None
    )


def _delimited(path: Path, text: str, is_header: IsHeader) -> list[list[str]]:
    """The separator is the one under which some early line is a header."""
    csv.field_size_limit(limits.CORPUS_BYTES - 1)
    lines = list(itertools.islice(io.StringIO(text[: 2**20], newline=""), HEADER_WITHIN))
    starts = {
        sep: _header([next(csv.reader([line], delimiter=sep, skipinitialspace=True), []) for line in lines], is_header)
        for sep in SEPARATORS
    }
    found = {separator: start for separator, start in starts.items() if start is not None}
    if not found:
        return [[line.strip()] for line in lines]
    separator = min(found, key=lambda separator: (found[separator], -lines[found[separator]].count(separator)))
    above = lines[: found[separator]]
    body = text[sum(map(len, above)) :]
    padded = separator != "\t" and f"{separator} " in lines[len(above)]
    reader = csv.reader(io.StringIO(body, newline=""), delimiter=separator, strict=True, skipinitialspace=padded)
    try:
        rows = list(reader)
    except csv.Error as error:
        if separator != "\t":
            raise InputError(
                f"{path.name}, line {len(above) + reader.line_num}: a quotation mark is misplaced ({error})."
            ) from None
        # Tab-separated files are often written with no quoting at all.
        rows = list(csv.reader(io.StringIO(body, newline=""), delimiter="\t", quoting=csv.QUOTE_NONE))
    return [[] for _ in above] + rows


def _sheet(path: Path, data: bytes, is_header: IsHeader) -> list[list[str]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        expanded = sum(member.file_size for member in archive.infolist())
    limits.check_expansion(path, expanded, limits.allowance(path, limits.CORPUS_BYTES))
    book = pd.read_excel(
        io.BytesIO(data), sheet_name=None, header=None, dtype="str", na_filter=False, engine="openpyxl"
    )
    sheets = {name: sheet.fillna("").to_numpy().tolist() for name, sheet in book.items()}
    fitting = [name for name, rows in sheets.items() if _header(rows, is_header) is not None]
    if len(fitting) > 1:
        raise InputError(f"{path.name} has several sheets that fit: {', '.join(fitting)}. Save one of them alone.")
    rows: list[list[str]] = sheets[fitting[0] if fitting else next(iter(sheets))]
    return rows


def _parquet(path: Path, data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
    expanded = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    limits.check_expansion(path, expanded, limits.allowance(path, limits.CORPUS_BYTES))
    frame: pd.DataFrame = file.read().to_pandas()
    return frame


def _json_lines(path: Path, data: bytes) -> pd.DataFrame:
    records: list[dict[str, Any]] = []
    for number, line in enumerate(data.decode("utf-8-sig").split("\n"), 1):
        if line.strip():
            try:
                records.append({plain(name): value for name, value in json.loads(line).items()})
            except (ValueError, AttributeError):
                raise InputError(f"{path.name}, line {number}, is not a JSON object.") from None
    return pd.DataFrame(records, dtype=object)
