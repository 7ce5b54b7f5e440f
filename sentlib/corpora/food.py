"""Amazon Fine Food reviews in SNAP's ``key: value`` format."""

import re
from pathlib import Path

import pandas as pd

from sentlib.errors import InputError
from sentlib.tables import content

FIRST_KEY = b"product/productId:"
_FIELD = re.compile(rb"\nreview/(score|text): ?([^\n]*)")


def read_snap(path: Path) -> pd.DataFrame:
    """Read ``text`` and ``score``. The format is latin-1, and only LF ends a line: 0x85 occurs inside values."""
    data = content(path)
    fields = _FIELD.findall(data)
    records = data.count(b"\n" + FIRST_KEY) + 1
    if [key for key, _ in fields] != [b"score", b"text"] * records:
        raise InputError(
            f"{path.name} has {records:,} records, but not one score and one text in each. Is it cut short?"
        )
    values = [value.removesuffix(b"\r").decode("latin-1") for _, value in fields]
    return pd.DataFrame({"text": values[1::2], "score": values[::2]}, range(1, records + 1), dtype="str")
