"""Read a corpus from any of the forms in which people keep one."""

import gzip
import sys
from pathlib import Path

import pandas as pd

from sentlib import limits
from sentlib.corpora import food, labels
from sentlib.corpora.imdb import read_imdb
from sentlib.errors import InputError
from sentlib.tables import plain, read_table, reading

TEXTS = [
    "text",
    "review",
    "review_text",
    "reviewtext",
    "review_body",
    "reviews",
    "content",
    "body",
    "comment",
    "sentence",
]
LABELS = ["label", "labels", "sentiment", "polarity", "class", "target"]
STARS = ["stars", "star_rating", "rating", "score", "overall"]


def read_reviews(path: str | Path, text: str | None = None, label: str | None = None) -> pd.DataFrame:
    """Read labelled reviews, in the file's order.

    Parameters
    ----------
    path
        CSV, TSV, JSON Lines, Parquet or xlsx, gzipped or not; an aclImdb folder or archive; or SNAP's Fine Food file.
    text, label
        The columns to use, if they have unusual names.

    Returns
    -------
    DataFrame
        ``text`` and ``label``, and for aclImdb also ``split``, ``stars`` and ``film``. Rows that lack a text or a
        label are dropped, and counted on standard error.

    Raises
    ------
    InputError
        If the file cannot be used. The message names the cause.
    """
    return read_all(Path(path).expanduser(), text, label).dropna(subset="label").reset_index(drop=True)


def read_all(path: Path, text: str | None = None, label: str | None = None) -> pd.DataFrame:
    """Like :func:`read_reviews`, but keep aclImdb's unlabelled reviews."""
    with reading(path):
        if path.is_dir() or path.name.lower().endswith((".tar", ".tar.gz", ".tgz")):
            rows = read_imdb(path)
        else:
            rows = _from_table(path, text, label)
    found = rows.label.dropna().unique()
    if len(found) < 2:
        raise InputError(f"{path.name} has {f'one class only, {found[0]!r}' if len(found) else 'no labelled review'}.")
    if (lengths := rows.text.str.len()).max() > limits.REVIEW_CHARACTERS:
        raise InputError(
            f"{path.name}, row {lengths.idxmax()}: the review has {lengths.max():,} characters, "
            f"and {limits.REVIEW_CHARACTERS:,} is the limit."
        )
    if (share := rows.text.str.contains("[A-Za-z]{2}").mean()) < 0.5:
        raise InputError(
            f"{path.name}: the cleaning recipes are for English and keep the letters a to z, "
            f"so they would empty {1 - share:.0%} of these reviews."
        )
    return rows.reset_index(drop=True)


def _from_table(path: Path, text: str | None, label: str | None) -> pd.DataFrame:
    limits.allowance(path, limits.CORPUS_BYTES)
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        is_snap = file.read(len(food.FIRST_KEY)) == food.FIRST_KEY
    texts, tiers = [plain(text)] if text else TEXTS, [[plain(label)]] if label else [LABELS, STARS]
    any_label = [name for tier in tiers for name in tier]

    def is_header(names: list[str]) -> bool:
        return bool(set(names) & set(texts) and set(names) & set(any_label))

    wanted = f"a text column ({', '.join(texts)}) and a label column ({', '.join(any_label)})"
    table = food.read_snap(path) if is_snap else read_table(path, is_header, wanted)
    text, label = _column(path, table, [texts], "text"), _column(path, table, tiers, "label")
    written = table[text].str.strip() != ""
    try:
        names = labels.classes(table[label][written], are_stars=label in STARS).dropna()
    except InputError as error:
        raise InputError(f"{path.name}, column {label}: {error}.") from None
    if len(names) < len(table):
        counts = f"{(~written).sum():,} with no text and {written.sum() - len(names):,} with no label"
        print(f"{path.name}: dropped {len(table) - len(names):,} of {len(table):,} rows, {counts}.", file=sys.stderr)
    return pd.DataFrame({"text": table[text][names.index], "label": names})


def _column(path: Path, table: pd.DataFrame, tiers: list[list[str]], role: str) -> str:
    found = next(filter(None, ([name for name in tier if name in table] for tier in tiers)), [])
    if len(found) == 1 or role in found:
        return found[0]
    raise InputError(
        f"{path.name}: the {role} column could be {' or '.join(found or table.columns)}. "
        f"Name the right one {role!r} in the file, or pass {role}= to read_reviews."
    )
