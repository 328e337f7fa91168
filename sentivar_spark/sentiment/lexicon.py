"""The lexicon scorer: SentiStrength's rule as Tan et al. describe it (section 3.2), on VADER's lexicon."""

from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa

from sentivar_spark.text.vocabulary import Encoded, WordList, post_of_token, size


@cache
def word_valences() -> dict[str, int]:
    """Each word's strength from -4 to 4: its raters' mean, rounded."""
    lines = files("vaderSentiment").joinpath("vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    # Numbers such as 143 are in it as pager codes.
    return {word: round(float(mean)) for word, mean, *_ in rows if not word.isdigit()}


def valences(words: pa.Array) -> np.ndarray:
    """The words' strengths, with 0 for those that the lexicon lacks."""
    known, strengths = _table()
    return strengths[known.places(words)]


def final_scores(posts: Encoded) -> np.ndarray:
    """Each post's strongest positive word plus its strongest negative one."""
    by_token = valences(posts.vocabulary)[posts.corpus.words]
    highest, lowest = np.zeros((2, size(posts.corpus)), np.int64)
    np.maximum.at(highest, post_of_token(posts.corpus), by_token)
    np.minimum.at(lowest, post_of_token(posts.corpus), by_token)
    return highest + lowest


@cache
def _table() -> tuple[WordList, np.ndarray]:
    return WordList(word_valences()), np.array([*word_valences().values(), 0])
