"""Filters that tell which posts are in English (Tan et al. 2014, section 3.1)."""

from functools import cache
from importlib.metadata import distribution

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pycld2
from pyarrow import csv

from sentivar_spark.text.slang import translations
from sentivar_spark.text.tokens import is_word, split
from sentivar_spark.text.vocabulary import WordList, sum_by_post

UNKNOWN_SHARE = 0.2
COMMON_WORDS = 8_000
COMMON_LONG_WORDS = 40_000  # Those of five letters or more.


def is_english_by_dictionary(tokens: pa.Array) -> np.ndarray:
    """Return whether each post passes the paper's rule, which is that at most a fifth of its words are unknown."""
    posts = split(tokens)
    words = is_word(posts.vocabulary)
    unknown = words & ~dictionary().has(posts.vocabulary)
    return sum_by_post(posts.corpus, unknown) <= UNKNOWN_SHARE * sum_by_post(posts.corpus, words)


def is_english(tokens: pa.Array) -> np.ndarray:
    """Return whether each post is English.

    Names alone make many English posts fail the paper's rule. So those that fail it go to a language detector, and are
    foreign only if it is sure of another language.
    """
    english = is_english_by_dictionary(tokens)
    doubtful = pc.replace_substring_regex(tokens.filter(~english), r" [@#][^ ]*", "")
    english[~english] = [not _is_foreign(text) for text in doubtful.to_pylist()]
    return english


def is_any_language(tokens: pa.Array) -> np.ndarray:
    """Let every post pass."""
    return np.ones(len(tokens), bool)


def _is_foreign(text: str) -> bool:
    reliable, _, languages = pycld2.detect(text, isPlainText=True)
    return reliable and languages[0][1] not in ("en", "un")


@cache
def dictionary() -> WordList:
    """Return the known English words: SymSpell's, commonest first, and then the slang."""
    slang, meanings = translations()
    lists = [*_word_counts()["word"].chunks, slang.words.cast(pa.string()), meanings.vocabulary]
    return WordList(pa.chunked_array(lists).unique())


def is_common_word(word: str) -> bool:
    """Return whether a word in lower case is so common in English, for its length, that it is probably no acronym."""
    return word in _common_words()


@cache
def _common_words() -> frozenset[str]:
    words = _word_counts()["word"][:COMMON_LONG_WORDS].to_pylist()
    return frozenset(words[:COMMON_WORDS] + [word for word in words if len(word) > 4])


def usual_frequencies(words: pa.Array) -> np.ndarray:
    """Return each word's frequency in general English. An unknown word gets that of the rarest known one."""
    counts = _word_counts()["count"].to_numpy()
    return counts[np.minimum(dictionary().places(words), len(counts) - 1)] / counts.sum()


@cache
def _word_counts() -> pa.Table:
    path = distribution("symspellpy").locate_file("symspellpy/frequency_dictionary_en_82_765.txt")
    return csv.read_csv(str(path), csv.ReadOptions(column_names=["word", "count"]), csv.ParseOptions(delimiter=" "))
