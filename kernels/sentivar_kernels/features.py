"""The MaxEnt classifier's features. Each is hashed to a slot, which is a row of the classifier's weights."""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel, step

BITS = 18  # There are 2**BITS slots.
CONSTANT = 0  # The slot of the intercept, which every post has
PER_TOKEN = 3  # Features for each token
PER_POST = 5  # Features for the post as a whole
NEGATION_REACH = 4  # How many tokens after a negation count as negated, unless a pause comes first


class Words(NamedTuple):
    """These arrays describe the vocabulary. Each has shape (words,)."""

    hashes: np.ndarray  # int64
    valences: np.ndarray  # int64: the lexicon's score, from -4 to 4
    negates: np.ndarray  # bool: whether the word is a negation, such as `not`
    pauses: np.ndarray  # bool: whether the word ends a negation's scope, as `.` and `but` do


@step
def slot(kind: int, first: int, second: int) -> np.int32:
    """Return the slot to which a feature of this kind, with these two values, is hashed."""
    mixed = (np.uint64(first) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(second)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = ((mixed ^ (mixed >> np.uint64(31))) + np.uint64(kind)) * np.uint64(0x94D049BB133111EB)
    return np.int32(mixed >> np.uint64(64 - BITS))


@step
def _reach_after(negates: bool, pauses: bool, reach: int) -> int:
    """Return how many of the following tokens are negated, given that number before this token."""
    return NEGATION_REACH if negates else 0 if pauses else reach - 1


@kernel
def negated_tokens(corpus: Corpus, negates: np.ndarray, pauses: np.ndarray) -> np.ndarray:
    """Return whether each token is in the scope of a negation. `negates` and `pauses` have shape (words,)."""
    negated = np.empty(len(corpus.words), np.bool_)
    for post in range(len(corpus.starts) - 1):
        reach = 0
        for token in range(corpus.starts[post], corpus.starts[post + 1]):
            negated[token] = reach > 0
            reach = _reach_after(negates[corpus.words[token]], pauses[corpus.words[token]], reach)
    return negated


@kernel
def feature_slots(corpus: Corpus, words: Words) -> np.ndarray:
    """Return all posts' feature slots in one flat array: `PER_TOKEN` for each token of a post, then `PER_POST` more.

    A token's features are its word and its valence, each marked if negated, and its bigram with the previous word. A
    post's are the intercept, its length, its highest and lowest valence, its summed valence and its last nonzero one.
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
            reach = _reach_after(words.negates[word], words.pauses[word], reach)
        slots[at] = CONSTANT
        slots[at + 1] = slot(4, min(corpus.starts[post + 1] - corpus.starts[post], 40) // 4, 0)
        slots[at + 2] = slot(5, highest, lowest)
        slots[at + 3] = slot(6, max(-8, min(summed, 8)), 0)
        slots[at + 4] = slot(7, last, 0)
        at += PER_POST
    return slots


@kernel
def sum_weights(slots: np.ndarray, starts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the sum of the weights of each post's slots, with shape (posts, sentiments)."""
    sums = np.empty((len(starts) - 1, 3), np.float32)
    for post in range(len(sums)):
        negative = neutral = positive = np.float32(0)
        for at in slots[starts[post] : starts[post + 1]]:
            negative += weights[np.uint32(at), 0]
            neutral += weights[np.uint32(at), 1]
            positive += weights[np.uint32(at), 2]
        sums[post, 0], sums[post, 1], sums[post, 2] = negative, neutral, positive
    return sums
