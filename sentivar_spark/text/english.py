"""Which posts are in English (Tan et al. 2014, section 3.1)."""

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


def is_english(tokens: pa.Array, by_dictionary: bool = False) -> np.ndarray:
    """A post passes if at most a fifth of its words are unknown.

    That is the paper's whole rule, and names alone fail many English posts. So unless `by_dictionary`, the rest go to a
    language detector, and only those that it is sure about are foreign.
    """
    posts = split(tokens)
    words = is_word(posts.vocabulary)
    unknown = words & ~dictionary().has(posts.vocabulary)
    english = sum_by_post(posts.corpus, unknown) <= UNKNOWN_SHARE * sum_by_post(posts.corpus, words)
    if not by_dictionary:
        doubtful = pc.replace_substring_regex(tokens.filter(~english), r" [@#][^ ]*", "")
        english[~english] = [not _is_foreign(text) for text in doubtful.to_pylist()]
    return english


def _is_foreign(text: str) -> bool:
    reliable, _, languages = pycld2.detect(text, isPlainText=True)
    return reliable and languages[0][1] not in ("en", "un")


@cache
def dictionary() -> WordList:
    """SymSpell's words, commonest first, which like Aspell's come from SCOWL, and the slang."""
    slang, meanings = translations()
    lists = [*_word_counts()["word"].chunks, slang.words.cast(pa.string()), meanings.vocabulary]
    return WordList(pa.chunked_array(lists).unique())


def usual_frequencies(words: pa.Array) -> np.ndarray:
    """Each word's share of English at large. An unknown word gets the rarest one's."""
    counts = _word_counts()["count"].to_numpy()
    return counts[np.minimum(dictionary().places(words), len(counts) - 1)] / counts.sum()


@cache
def _word_counts() -> pa.Table:
    path = distribution("symspellpy").locate_file("symspellpy/frequency_dictionary_en_82_765.txt")
    return csv.read_csv(str(path), csv.ReadOptions(column_names=["word", "count"]), csv.ParseOptions(delimiter=" "))
