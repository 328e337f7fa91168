"""What the MaxEnt classifier sees of a post: a few hashed features for each token, and a few for the whole."""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel, step

BITS = 19
PER_TOKEN = 3
PER_POST = 5
NEGATION_REACH = 4


class Words(NamedTuple):
    """By word of the vocabulary."""

    hashes: np.ndarray  # int64
    valences: np.ndarray  # int64, -4 to 4
    negates: np.ndarray  # bool
    pauses: np.ndarray  # bool


@kernel
def hash_strings(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The 64-bit FNV-1a hash of each string of an Arrow array."""
    hashes = np.empty(len(offsets) - 1, np.int64)
    for index in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        for at in range(offsets[index], offsets[index + 1]):
            value = (value ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        hashes[index] = np.int64(value)
    return hashes


@step
def slot(kind: int, first: int, second: int) -> np.int32:
    mixed = (np.uint64(first) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(second)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = ((mixed ^ (mixed >> np.uint64(31))) + np.uint64(kind)) * np.uint64(0x94D049BB133111EB)
    return np.int32(mixed >> np.uint64(64 - BITS))


@kernel
def feature_slots(corpus: Corpus, words: Words) -> np.ndarray:
    """`PER_TOKEN` slots for each token and then `PER_POST` more, post after post.

    A token gives its word and its valence, each marked if a negation reaches it, and its pair with the word before.
    A post gives a constant, its length, its strongest praise and blame, its summed valence and its last valence.
    """
    posts = len(corpus.starts) - 1
    slots = np.empty(PER_TOKEN * len(corpus.words) + PER_POST * posts, np.int32)
    at = 0
    for post in range(posts):
        previous = reach = highest = lowest = summed = last = 0
        for token in range(corpus.starts[post], corpus.starts[post + 1]):
            word = corpus.words[token]
            negated = int(reach > 0)
            slots[at] = slot(0, words.hashes[word], negated)
            slots[at + 1] = slot(1, previous, words.hashes[word])
            slots[at + 2] = slot(2, words.valences[word], negated)
            at += PER_TOKEN
            valence = -np.sign(words.valences[word]) if negated else words.valences[word]
            highest, lowest, summed = max(highest, valence), min(lowest, valence), summed + valence
            previous, last = words.hashes[word], valence if valence else last
            reach = NEGATION_REACH if words.negates[word] else 0 if words.pauses[word] else reach - 1
        slots[at] = slot(3, 0, 0)
        slots[at + 1] = slot(4, min(corpus.starts[post + 1] - corpus.starts[post], 40) // 4, 0)
        slots[at + 2] = slot(5, highest, lowest)
        slots[at + 3] = slot(6, max(-8, min(summed, 8)), 0)
        slots[at + 4] = slot(7, last, 0)
        at += PER_POST
    return slots
