"""The shipped model of English grammar, which tells which runs of words can stand alone and which words take capitals.

It is a small convolutional network that was taught by a dependency parser. `training.grammar` builds it.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

LONGEST_SPAN = 12  # The most words in a run that is judged.
REACHES = (1, 1, 2, 4)  # How far away the two neighbours are that each layer adds to a word.
GAP = max(REACHES)  # The empty places around each passage, which keep it from seeing the next.
FRAGMENT, CLAUSE, NOUN_PHRASE, COMMAND = range(4)
LOWER, CAPITALISED, UPPER = range(3)


class Reading(NamedTuple):
    """What the model makes of some passages, whose words are numbered in one sequence."""

    starts: np.ndarray
    """For each word, what it tells about a span that starts with it."""
    ends: np.ndarray
    """For each word, what it tells about a span that ends with it."""
    cases: np.ndarray
    """Each word's probability of being `LOWER`, `CAPITALISED` and `UPPER` in the middle of a plain sentence."""

    def kinds(self, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        """Return each span's probability of being a `FRAGMENT`, a `CLAUSE`, a `NOUN_PHRASE` and a `COMMAND`."""
        weights = _weights()
        hidden = np.maximum(self.starts[firsts] + self.ends[lasts] + weights["lengths"][lasts - firsts], 0)
        return softmax(weights["kinds"] @ hidden.T + weights["kinds_bias"][:, None], axis=0).T


def read(passages: Sequence[Sequence[str]]) -> Reading:
    """Run the model over the words of some passages."""
    weights = _weights()
    rows = np.array([_rows(word) for words in passages for word in words], np.int64).reshape(-1, 4)
    places = np.arange(len(rows)) + GAP * np.repeat(np.arange(1, len(passages) + 1), list(map(len, passages)))
    embedded = (weights["embeddings"][rows] * weights["scales"][rows, None]).sum(axis=1)
    padded = np.zeros((len(rows) + GAP * (len(passages) + 1), weights["input"].shape[0]), np.float32)
    states = embedded @ weights["input"].T
    for reach, layer, bias in zip(REACHES, weights["layers"], weights["layers_bias"], strict=True):
        padded[places] = states
        states = states + np.maximum(
            np.hstack([padded[places - reach], states, padded[places + reach]]) @ layer.T + bias, 0
        )
    start, end, inside = np.hsplit(states @ weights["spans"].T, 3)
    # A span gets the sum of `inside` over its words, as the difference of two running totals.
    totals = np.cumsum(inside, axis=0, dtype=np.float64).astype(np.float32)
    cases = softmax(states @ weights["cases"].T + weights["cases_bias"], axis=1)
    return Reading(start - totals + inside, end + totals, cases)


def features(word: str) -> tuple[str, str, str, str]:
    """Return the four things that the model knows of a word: its letters, its last four and last two, and its shape."""
    bare = re.sub(r"\d+", "0", word.lower().replace("’", "'").lstrip("#@$"))
    shape = re.sub(r"\d+", "0", re.sub(r"[A-Z]{2,}", "AA", re.sub(r"[a-z]+", "a", re.sub("[A-Z]", "A", word))))
    owner = bare.removesuffix("'s")
    return f"w{owner}", f"e{bare[-4:]}", f"f{bare[-2:]}", f"s{shape[:4]}"


@lru_cache(2**16)
def _rows(word: str) -> tuple[int, ...]:
    """Return the embeddings' row for each of a word's features. Row 0 stands for all unknown features."""
    return tuple(_feature_rows().get(feature, 0) for feature in features(word))


@cache
def _feature_rows() -> dict[str, int]:
    return {feature: row for row, feature in enumerate(_weights()["features"].tobytes().decode().split(" "))}


@cache
def _weights() -> dict[str, np.ndarray]:
    with files(__package__).joinpath("grammar.npz").open("rb") as file, np.load(file) as arrays:
        return {
            name: array.astype(np.float32) if array.dtype == np.float16 else array for name, array in arrays.items()
        }
