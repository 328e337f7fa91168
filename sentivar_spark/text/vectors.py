"""The shipped word vectors, by which texts with different words can still be alike in meaning."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.text.vocabulary import Encoded, WordList, incidence, renumber

DIMENSIONS = 256


class _Table(NamedTuple):
    words: WordList
    vectors: np.ndarray  # They are stored as bytes, and each row is multiplied by its scale.
    scales: np.ndarray


def text_vectors(posts: Encoded) -> np.ndarray:
    """Return the sum of each post's word vectors, scaled to length 1. It is all zeros if no word has a vector."""
    table = _table()
    rows = table.words.places(pc.utf8_ltrim(posts.vocabulary, "#"))
    used = np.unique(rows[rows >= 0])
    has_word = incidence(renumber(posts.corpus, np.where(rows < 0, -1, np.searchsorted(used, rows))), len(used))
    return _unit(has_word @ (table.vectors[used] * table.scales[used, None]))


def word_vectors(words: list[str]) -> np.ndarray:
    """Return each word's vector, scaled to length 1. It is all zeros for an unknown word."""
    table = _table()
    rows = table.words.places(pc.utf8_ltrim(pa.array(words, pa.string()), "#"))
    return _unit(table.vectors[rows].astype(np.float32) * (rows >= 0)[:, None])


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-9)[:, None]
    return vectors


@cache
def _table() -> _Table:
    with files(__package__).joinpath("vectors.npz").open("rb") as file, np.load(file) as arrays:
        return _Table(WordList(arrays["words"].tobytes().decode().split(" ")), arrays["vectors"], arrays["scales"])
