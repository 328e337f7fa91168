"""Posts encoded as word numbers, so that each distinct word is looked up only once for a whole batch."""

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
    """Encoded posts are a corpus of word numbers, together with the vocabulary that those numbers index."""

    vocabulary: pa.Array
    corpus: Corpus


def encode(token_lists: pa.Array) -> Encoded:
    """Encode an Arrow array of token lists, numbering the words in order of first use."""
    words = token_lists.flatten().dictionary_encode()
    lengths = pc.list_value_length(token_lists).fill_null(0).to_numpy()
    return Encoded(words.dictionary, Corpus(words.indices.to_numpy().astype(np.uint32), _starts(lengths)))


def encode_collections(*collections: TokenLists) -> tuple[list[str], list[Corpus]]:
    """Encode several collections of token lists. Return their shared vocabulary, and a corpus for each collection."""
    posts = [post for collection in collections for post in collection]
    if any(isinstance(post, str) for post in posts):
        raise TypeError("Each post must be a list of tokens, not a string.")
    vocabulary, corpus = encode(pa.array(posts, pa.large_list(pa.string())))
    edges = _starts([len(collection) for collection in collections])
    return vocabulary.to_pylist(), [take(corpus, np.arange(*edges[at : at + 2])) for at in range(len(collections))]


class WordList:
    """A word list indexes distinct words by their hashes, so that whole arrays of words can be looked up quickly."""

    def __init__(self, words: pa.Array | Iterable[str]) -> None:
        self.words = words if isinstance(words, pa.Array) else pa.array(list(words), pa.large_string())
        self._index = pd.Index(hashes(self.words))

    def places(self, words: pa.Array) -> np.ndarray:
        """Return each word's index in this list, or -1 if it is absent."""
        return self._index.get_indexer(hashes(words))

    def has(self, words: pa.Array) -> np.ndarray:
        """Return whether each word is in this list."""
        return self.places(words) >= 0


def size(corpus: Corpus) -> int:
    """Return the number of posts in a corpus."""
    return len(corpus.starts) - 1


def post_of_token(corpus: Corpus) -> np.ndarray:
    """Return the index of the post that each token belongs to."""
    return np.repeat(np.arange(size(corpus)), np.diff(corpus.starts))


def sum_by_post(corpus: Corpus, by_word: np.ndarray) -> np.ndarray:
    """Return each post's sum of `by_word` over its tokens. `by_word` has an integer or a boolean for each word."""
    return np.diff(_starts(by_word[corpus.words])[corpus.starts])


def keep_tokens(corpus: Corpus, kept: np.ndarray) -> Corpus:
    """Return the corpus with only the tokens in the mask `kept`. Posts that become empty remain."""
    return Corpus(corpus.words[kept], _starts(kept)[corpus.starts])


def renumber(corpus: Corpus, numbers: np.ndarray) -> Corpus:
    """Return the corpus with each word `w` renumbered to `numbers[w]`, or dropped if that is -1."""
    kept = keep_tokens(corpus, (numbers >= 0)[corpus.words])
    return Corpus(numbers.astype(np.uint32)[kept.words], kept.starts)


def incidence(corpus: Corpus, words: int) -> sparse.csr_array:
    """Return a sparse matrix of shape (posts, words) that is 1 where the post contains the word."""
    ones = np.ones(len(corpus.words), np.float32)
    matrix = sparse.csr_array((ones, corpus.words.astype(np.int64), corpus.starts.copy()), (size(corpus), words))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def _starts(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Return the cumulative sum of `lengths`, with a zero in front."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
