"""Tokens as numbers, so that whatever is known about a word is looked up once for a whole batch."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sentivar_kernels.corpus import Corpus, take
from sentivar_spark.text.strings import hashes

TokenLists = Sequence[Sequence[str]]


class Encoded(NamedTuple):
    vocabulary: pa.Array
    corpus: Corpus


def encode(token_lists: pa.Array) -> Encoded:
    """Number the words of an Arrow array of token lists in order of first use."""
    words = token_lists.flatten().dictionary_encode()
    lengths = pc.list_value_length(token_lists).fill_null(0).to_numpy()
    return Encoded(words.dictionary, Corpus(words.indices.to_numpy().astype(np.uint32), _starts(lengths)))


def encode_collections(*collections: TokenLists) -> tuple[list[str], list[Corpus]]:
    """Several collections of token lists, over one vocabulary."""
    posts = [post for collection in collections for post in collection]
    if any(isinstance(post, str) for post in posts):
        raise TypeError("Each post must be a list of tokens, not a string.")
    vocabulary, corpus = encode(pa.array(posts, pa.large_list(pa.string())))
    edges = _starts([len(collection) for collection in collections])
    return vocabulary.to_pylist(), [take(corpus, np.arange(*edges[at : at + 2])) for at in range(len(collections))]


class WordList:
    """Different words, ready to be looked up by their hashes in batch after batch."""

    def __init__(self, words: pa.Array | Iterable[str]) -> None:
        self.words = words if isinstance(words, pa.Array) else pa.array(list(words), pa.large_string())
        self._index = pd.Index(hashes(self.words))

    def places(self, words: pa.Array) -> np.ndarray:
        """Each word's place in this list, or -1."""
        return self._index.get_indexer(hashes(words))

    def has(self, words: pa.Array) -> np.ndarray:
        return self.places(words) >= 0


def size(corpus: Corpus) -> int:
    """The number of posts."""
    return len(corpus.starts) - 1


def post_of_token(corpus: Corpus) -> np.ndarray:
    return np.repeat(np.arange(size(corpus)), np.diff(corpus.starts))


def sum_by_post(corpus: Corpus, by_word: np.ndarray) -> np.ndarray:
    """Each post's sum of a whole number, or a flag, that is given for each word."""
    return np.diff(_starts(by_word[corpus.words])[corpus.starts])


def keep_tokens(corpus: Corpus, kept: np.ndarray) -> Corpus:
    return Corpus(corpus.words[kept], _starts(kept)[corpus.starts])


def renumber(corpus: Corpus, numbers: np.ndarray) -> Corpus:
    """Give each word its new number, and leave out those whose number is -1."""
    kept = keep_tokens(corpus, (numbers >= 0)[corpus.words])
    return Corpus(numbers.astype(np.uint32)[kept.words], kept.starts)


def incidence(corpus: Corpus, words: int) -> sparse.csr_array:
    """Post × word: 1 where the post has the word."""
    ones = np.ones(len(corpus.words), np.float32)
    matrix = sparse.csr_array((ones, corpus.words.astype(np.int64), corpus.starts.copy()), (size(corpus), words))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def _starts(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
