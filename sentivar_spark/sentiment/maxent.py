"""The Maximum Entropy (MaxEnt) classifier, a multinomial logistic regression on hashed features.

Its features include the lexicon's valences and negation, so it also replaces Tan et al.'s rules for combining scorers.
"""

from collections.abc import Iterator

import numpy as np

from sentivar_kernels.adagrad import Examples, Layer, descend
from sentivar_kernels.features import BITS, PER_POST, PER_TOKEN, Words, feature_slots, sum_weights
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.text.negation import signs
from sentivar_spark.text.strings import hashes
from sentivar_spark.text.vocabulary import Encoded

SLOTS = 2**BITS  # The number of slots that features are hashed into
SLOT_PRIOR, INPUT_PRIOR = 1.0, 100.0  # AdaGrad's starting sums. A larger one keeps a weight nearer to where it began.


def features(posts: Encoded) -> tuple[np.ndarray, np.ndarray]:
    """Return all posts' feature slots in one flat array, and the offset at which each post's slots start."""
    vocabulary, corpus = posts
    slots = feature_slots(corpus, Words(hashes(vocabulary), valences(vocabulary), *signs(vocabulary)))
    return slots, PER_TOKEN * corpus.starts + PER_POST * np.arange(len(corpus.starts))


def scores(posts: Encoded, weights: np.ndarray) -> np.ndarray:
    """Return the sum of the weights of each post's features, of shape (posts, sentiments)."""
    return sum_weights(*features(posts), weights)


def passes(
    examples: Examples, rows: np.ndarray, input_weights: np.ndarray, rate: float, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Minimise the cross-entropy of some rows, and yield the slots' and the inputs' weights after every pass.

    The slots' weights start at zero. Both arrays are changed in place by the next pass.
    """
    slot_weights, random = np.zeros((SLOTS, input_weights.shape[1]), np.float32), np.random.default_rng(seed)
    slots = Layer(slot_weights, np.full(SLOTS, SLOT_PRIOR, np.float32))
    inputs = Layer(input_weights.astype(np.float32), np.full(len(input_weights), INPUT_PRIOR, np.float32))
    while True:
        descend(examples, random.permutation(rows), slots, inputs, np.float32(rate))
        yield slots.weights, inputs.weights
