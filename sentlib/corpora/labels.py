"""Turn labels, written as words, 0 and 1, or stars, into the names of classes."""

import re

import pandas as pd

from sentlib.errors import InputError
from sentlib.tables import tidy_cell

MOST_CLASSES = 50
NEGATIVE, NEUTRAL, POSITIVE = "negative", "neutral", "positive"
_SYNONYMS = {"neg": NEGATIVE, "false": NEGATIVE, "neu": NEUTRAL, "pos": POSITIVE, "true": POSITIVE}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "-"}
_NUMBER = re.compile(r"([+-]?\d+(?:[.,]\d+)?)(?: ?(?:/|out of) ?(5|10))?(?: ?stars?)?")


def classes(labels: pd.Series, are_stars: bool) -> pd.Series:
    """Each label's class, or a missing value where there is no label.

    >>> classes(pd.Series(["Positive", " positive", "NEG"]), False).tolist()
    ['positive', 'positive', 'negative']
    >>> classes(pd.Series(["1", "3.0", "4 stars"]), True).tolist()
    ['negative', 'neutral', 'positive']
    """
    tidy = {label: tidy_cell(label) for label in labels.unique()}
    tidy = {label: name for label, name in tidy.items() if name not in _MISSING}
    numbers = {label: match for label, name in tidy.items() if (match := _NUMBER.fullmatch(name))}
    if numbers and len(numbers) < len(tidy):
        word = next(label for label in tidy if label not in numbers)
        raise InputError(f"the labels mix numbers and words, such as {next(iter(numbers))!r} and {word[:60]!r}")
    if numbers:
        scale = max(int(match[2] or 0) for match in numbers.values())
        are_stars = are_stars or any(match[0] != match[1] for match in numbers.values())
        names = _of_numbers(
            {label: float(match[1].replace(",", ".")) for label, match in numbers.items()}, are_stars, scale
        )
    else:
        names = {label: _SYNONYMS.get(name, name) for label, name in tidy.items()}
    if len(set(names.values())) > MOST_CLASSES:
        raise InputError(f"there are {len(set(names.values())):,} different labels, and {MOST_CLASSES} is the limit")
    return labels.map(names).astype("str")


def _of_numbers(numbers: dict[str, float], are_stars: bool, scale: int) -> dict[str, str]:
    found = set(numbers.values())
    if not scale and (found <= {0, 1} or found <= {-1, 0, 1}):
        zero = NEUTRAL if -1 in found else NEGATIVE
        return {label: {-1.0: NEGATIVE, 0.0: zero, 1.0: POSITIVE}[number] for label, number in numbers.items()}
    if not are_stars and not (min(found) >= 1 and max(found) in (5, 10)):
        # 1 and 2, or 0 to 4, mean different things in different corpora, so they stay as they are.
        return {label: f"{number:g}" for label, number in numbers.items()}
    scale = scale or (5 if max(found) <= 5 else 10)
    if min(found) < 0.5 or max(found) > scale:
        raise InputError(f"stars run from 1 to 5 or from 1 to 10, but these run from {min(found):g} to {max(found):g}")
    low, high = (2.5, 3.5) if scale == 5 else (4, 7)
    return {label: NEGATIVE if n <= low else POSITIVE if n >= high else NEUTRAL for label, n in numbers.items()}
