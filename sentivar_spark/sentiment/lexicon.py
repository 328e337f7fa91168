"""The lexicon scorer: SentiStrength's rule as Tan et al. describe it (section 3.2), on VADER's lexicon."""

from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa

from sentivar_spark.text.vocabulary import Encoded, WordList, post_of_token, size


@cache
def word_valences() -> dict[str, int]:
    """Return each word's valence, from -4 to 4, which is the mean rating in VADER's lexicon, rounded."""
    lines = files("vaderSentiment").joinpath("vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    # The lexicon rates numbers such as 143 as pager codes, which they seldom are in posts.
    return {word: round(float(mean)) for word, mean, *_ in rows if not word.isdigit()}


def valences(words: pa.Array) -> np.ndarray:
    """Return the valence of each word, or 0 if the lexicon lacks it."""
    known, strengths = _table()
    return strengths[known.places(words)]


def final_scores(posts: Encoded) -> np.ndarray:
    """Return each post's score: the valence of its most positive word plus that of its most negative word."""
    by_token = valences(posts.vocabulary)[posts.corpus.words]
    highest, lowest = np.zeros((2, size(posts.corpus)), np.int64)
    np.maximum.at(highest, post_of_token(posts.corpus), by_token)
    np.minimum.at(lowest, post_of_token(posts.corpus), by_token)
    return highest + lowest


@cache
def _table() -> tuple[WordList, np.ndarray]:
    """Return the lexicon's words and their valences. A last valence of 0 serves unknown words, whose index is -1."""
    return WordList(word_valences()), np.array([*word_valences().values(), 0])
