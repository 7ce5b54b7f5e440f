"""The papers' cleaning recipes.

Characters are mapped for the whole corpus in one pass. Everything else is decided once for each distinct word.
"""

import string
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import PositiveInt, model_validator

from sentlib.text.tokens import Tokens
from sentlib.values import Frozen

STOP_WORDS = frozenset(files("sentlib.text").joinpath("stopwords.txt").read_text(encoding="utf-8").splitlines()[1:])
# What is left of "didn't" and its like once the apostrophe has become a space.
NEGATIONS = frozenset({"not", "ain", *(word[:-2] for word in STOP_WORDS if word.endswith("n't"))})
MARKUP = r"</?[A-Za-z][^<>]*>"
ADDRESSES = r"(?:https?://|www\.)[^\s<]+|[\w.+-]+@[\w-]+\.[\w.]+"


@dataclass(frozen=True)
class Recipe:
    """Lower-case the text, cut out ``remove``, and keep the runs of ``characters`` as words.

    Raise ``revision`` whenever a recipe's output changes: it is part of every key that uses the recipe.
    """

    revision: int = 1
    remove: str | None = None
    characters: str = string.ascii_lowercase
    shortest: int = 1
    stop_words: frozenset[str] = STOP_WORDS
    stem: bool = False
    once: bool = False

    def __call__(self, texts: Iterable[str]) -> Tokens:
        """Clean and tokenize.

        >>> RECIPES["gloword"](["Not a BAD film!<br />10/10"]).lists()
        [['bad', 'film', 'br']]
        """
        column = pa.chunked_array([pa.array(texts, pa.large_string())]).combine_chunks()
        if self.remove:
            column = pc.replace_substring_regex(column, self.remove, " ")
        tokens = Tokens.split(self._blank_other_characters(column))
        words = [word.strip("'") for word in tokens.words]
        kept = [word if len(word) >= self.shortest and word not in self.stop_words else None for word in words]
        if self.stem:
            from nltk.stem import PorterStemmer

            stem = PorterStemmer().stem
            kept = [word and stem(word) for word in kept]
        tokens = tokens.rewrite(kept)
        return _first_uses(tokens) if self.once else tokens

    def _blank_other_characters(self, column: pa.Array) -> pa.Array:
        table = bytes(
            ord(char.lower()) if char.isascii() and char.lower() in self.characters else 32
            for char in map(chr, range(256))
        )
        validity, offsets, content = column.buffers()
        mapped = pa.py_buffer((content or pa.py_buffer(b"")).to_pybytes().translate(table))
        return pa.Array.from_buffers(column.type, len(column), [validity, offsets, mapped], offset=column.offset)


def _first_uses(tokens: Tokens) -> Tokens:
    _, first = np.unique(tokens.owners.astype(np.int64) * len(tokens.words) + tokens.ids, return_index=True)
    keep = np.zeros(len(tokens.ids), dtype=bool)
    keep[first] = True
    return tokens.where(keep)


_LETTERS = Recipe(remove=f"{MARKUP}|{ADDRESSES}")
_WORDS = Recipe(remove=MARKUP, characters=string.ascii_lowercase + string.digits + "'", stop_words=frozenset())
RECIPES = {
    "gloword": Recipe(shortest=2),
    "gloword+not": Recipe(shortest=2, stop_words=STOP_WORDS - NEGATIONS),
    "letters": _LETTERS,
    "letters+stop": replace(_LETTERS, stop_words=frozenset()),
    "stems": replace(_LETTERS, stem=True),
    "distinct stems": replace(_LETTERS, stem=True, once=True),
    "alphanumeric": Recipe(characters=string.ascii_lowercase + string.digits),
    "words": _WORDS,
}


class Text(Frozen):
    """How a run prepares text.

    Attributes
    ----------
    recipe
        A name in ``RECIPES``.
    max_tokens
        A network reads this many tokens from the start of each review.
    max_words
        Keep only this many of the commonest training words.
    """

    recipe: str
    revision: int
    max_tokens: PositiveInt = 200
    max_words: PositiveInt | None = None

    def __init__(self, recipe: str, **fields: Any) -> None:
        revision = RECIPES[recipe].revision if recipe in RECIPES else 0
        super().__init__(**{"recipe": recipe, "revision": revision, **fields})

    @model_validator(mode="after")
    def _known(self) -> "Text":
        if self.recipe not in RECIPES:
            raise ValueError(f"unknown recipe {self.recipe!r}; choose from {', '.join(RECIPES)}")
        return self

    def but(self, **changes: Any) -> "Text":
        """Return a copy with some fields replaced. Another recipe brings its own revision."""
        return Text(**{"recipe": self.recipe, "max_tokens": self.max_tokens, "max_words": self.max_words, **changes})
