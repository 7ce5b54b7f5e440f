"""Word lists for the features: open stand-ins, or a licence holder's LIWC files."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

import pandas as pd

from sentlib.errors import InputError
from sentlib.tables import content, read_table, reading
from sentlib.text.recipes import STOP_WORDS

# From a word to the features that it counts towards.
Lexicon = Callable[[str], set[str]]
# LIWC2015's name first, then LIWC-22's.
LIWC_NAMES = {
    "PE": ("posemo", "emo_pos"),
    "NE": ("negemo", "emo_neg"),
    "Ang": ("anger", "emo_anger"),
    "Sad": ("sad", "emo_sad"),
    "Adv": ("adverb",),
    "Adj": ("adj",),
}
LIWC_SUMMARIES = {"Clout": ("clout",), "Dic": ("dic",), "WC": ("wc",)}


def _packaged(package: str, name: str) -> str:
    """Read a package's data without importing it."""
    return Path(str(metadata.distribution(package).locate_file(name))).read_text(encoding="utf-8")


@cache
def open_lexicon() -> Lexicon:
    """VADER for emotion's sign, NRC for anger and sadness, and TextBlob's tags for adjectives and adverbs.

    ``Dic`` counts the words that are stop words or in either emotion list.
    """
    words: dict[str, set[str]] = {word: {"Dic"} for word in STOP_WORDS}
    for line in _packaged("vaderSentiment", "vaderSentiment/vader_lexicon.txt").strip().split("\n"):
        word, valence = line.split("\t")[:2]
        words.setdefault(word, set()).update({"Dic", "PE" if float(valence) > 0 else "NE"})
    for word, emotions in json.loads(_packaged("nrclex", "nrclex/data/nrc_en.json")).items():
        words.setdefault(word, set()).update(
            {"Dic"}, ({"anger": "Ang", "sadness": "Sad"}.get(e, "Dic") for e in emotions)
        )
    for word, tag in re.findall(
        r"^([a-z']+) (JJ|RB)", _packaged("textblob", "textblob/en/en-lexicon.txt"), re.MULTILINE
    ):
        words.setdefault(word, set()).add("Adj" if tag == "JJ" else "Adv")
    return lambda word: words.get(word, set())


def read_dic(path: Path) -> Lexicon:
    """Read a LIWC dictionary. A word matches its own entry, or else the longest stem that ends in ``*``.

    Entries of several words, and the conditions of LIWC2007, are skipped.
    """
    with reading(path):
        sections = re.split(r"(?m)^\s*%\s*$", content(path).decode("utf-8-sig").casefold())
    if len(sections) != 3:
        raise InputError(f"{path.name} is not a LIWC dictionary: its categories should stand between two lines of %.")
    numbers = {name: number for number, name in re.findall(r"(?m)^\s*(\d+)\s+(\w+)", sections[1])}
    features = {numbers[name]: feature for feature, name in _match(path, LIWC_NAMES, list(numbers)).items()}
    entries = {}
    for entry, listed in re.findall(r"(?m)^[ \t]*(\S+)((?:[ \t]+\d+)+)\s*$", sections[2]):
        entries[entry] = {"Dic", *(features[number] for number in listed.split() if number in features)}

    def look_up(word: str) -> set[str]:
        stems = (f"{word[:end]}*" for end in range(min(len(word), 50), 0, -1))
        return next((entries[entry] for entry in (word, *stems) if entry in entries), set())

    return look_up


def read_output(path: Path, texts: Sequence[str]) -> pd.DataFrame:
    """Look texts up in LIWC's CSV output, which must have kept the column of texts."""
    table = read_table(path, lambda names: {"wc", "clout"} <= set(names), "LIWC's columns WC and Clout")
    columns = _match(path, LIWC_NAMES | LIWC_SUMMARIES, list(table))
    source = max(table, key=lambda name: table[name].str.len().sum())
    table = table.set_axis([" ".join(text.split()) for text in table[source]])
    rows = table[~table.index.duplicated()].reindex([" ".join(text.split()) for text in texts])
    if missing := rows[source].isna().sum():
        raise InputError(
            f"{path.name} lacks {missing:,} of the {len(texts):,} texts. Keep the text column when exporting."
        )
    with reading(path):
        return pd.DataFrame(
            {
                f: rows[name].str.replace(",", ".").replace("", "0").astype(float).to_numpy()
                for f, name in columns.items()
            }
        )


def _match(path: Path, wanted: dict[str, tuple[str, ...]], present: list[str]) -> dict[str, str]:
    found = {feature: next((name for name in names if name in present), "") for feature, names in wanted.items()}
    if absent := [" or ".join(wanted[feature]) for feature, name in found.items() if not name]:
        raise InputError(f"{path.name} lacks the LIWC categories {', '.join(absent)}.")
    return found
