import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentlib.text.recipes import RECIPES, STOP_WORDS

SAMPLE = "I didn't LOVE it, not a bit!<br /><br />Loving cafés: 3/10, see http://a.b/c or me@x.org, love"
# If one of these changes, raise that recipe's revision too: stored records were made with the old behaviour.
GOLDEN = {
    ("gloword", 1): "love bit br br loving caf see http org love",
    ("gloword+not", 1): "didn love not bit br br loving caf see http org love",
    ("letters", 1): "love bit loving caf see love",
    ("letters+stop", 1): "i didn t love it not a bit loving caf s see or love",
    ("stems", 1): "love bit love caf see love",
    ("distinct stems", 1): "love bit caf see",
    ("alphanumeric", 1): "love bit br br loving caf 3 10 see http b c x org love",
    ("words", 1): "i didn't love it not a bit loving caf s 3 10 see http a b c or me x org love",
}


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_changes_only_with_its_revision(name):
    assert RECIPES[name](["", SAMPLE, "!"]).lists() == [[], GOLDEN[name, RECIPES[name].revision].split(), []]


@given(st.lists(st.text(st.sampled_from(list("abiT hes'.1é\n\x85İK"))), min_size=1))
def test_glowords_recipe_is_the_papers_steps(texts):
    def stepwise(text):
        text = re.sub(r"\b[a-zA-Z]\b", " ", re.sub("[^a-zA-Z]", " ", text))
        return [word for word in text.lower().split() if word not in STOP_WORDS]

    assert RECIPES["gloword"](texts).lists() == list(map(stepwise, texts))


def test_encoding_knows_training_words_only_and_cuts_at_the_end():
    tokens = RECIPES["words"](["b b a c", "new b", ""])
    assert tokens.vocabulary(np.array([0]), 2) == ["b", "a"]
    assert tokens.encode(["b", "a"], 3).tolist() == [[2, 2, 3], [1, 2, 0], [1, 0, 0]]
