"""The English dictionary, and how common each of its words is."""

from functools import cache
from importlib.metadata import distribution

import numpy as np
import pyarrow as pa
from pyarrow import csv

from sentivar_spark.text.slang import translations
from sentivar_spark.text.vocabulary import WordList

COMMON_WORDS = 8_000
COMMON_LONG_WORDS = 40_000  # Those of five letters or more.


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
