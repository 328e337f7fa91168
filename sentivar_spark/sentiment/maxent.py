"""The Maximum Entropy (MaxEnt) classifier, a multinomial logistic regression on hashed features.

Its features include the lexicon's valences and negation, so it also replaces Tan et al.'s rules for combining scorers.
"""

import numpy as np
from scipy import sparse

from sentivar_kernels.features import BITS, PER_POST, PER_TOKEN, Words, feature_slots, sum_weights
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.text.negation import signs
from sentivar_spark.text.strings import hashes
from sentivar_spark.text.vocabulary import Encoded, size

SLOTS = 2**BITS  # The number of slots that features are hashed into


def features(posts: Encoded) -> sparse.csr_array:
    """Return the posts' feature counts as a sparse matrix of shape (posts, SLOTS)."""
    slots, starts = _slots(posts)
    return sparse.csr_array((np.ones(len(slots), np.float32), slots, starts), (size(posts.corpus), SLOTS))


def scores(posts: Encoded, weights: np.ndarray) -> np.ndarray:
    """Return `features(posts) @ weights`, without building the matrix."""
    return sum_weights(*_slots(posts), weights)


def _slots(posts: Encoded) -> tuple[np.ndarray, np.ndarray]:
    """Return all posts' feature slots in one flat array, and the offset at which each post's slots start."""
    vocabulary, corpus = posts
    slots = feature_slots(corpus, Words(hashes(vocabulary), valences(vocabulary), *signs(vocabulary)))
    return slots, PER_TOKEN * corpus.starts + PER_POST * np.arange(len(corpus.starts))


def fit(rows: sparse.csr_array, targets: np.ndarray, penalty: float, offsets: np.ndarray | float = 0) -> np.ndarray:
    """Return the weights, of shape (SLOTS, sentiments), that minimise the cross-entropy plus an L2 penalty.

    The penalty is `penalty` times half the sum of the squared weights. `targets` has shape (posts, sentiments): a row
    is the post's one-hot label, or its label probabilities, times its sample weight. `offsets` are fixed logits to
    which the weights' scores are added.
    """
    from scipy.optimize import minimize  # Slow to import, and labelling doesn't need it.
    from scipy.special import log_softmax

    weights = np.zeros((SLOTS, targets.shape[1]), np.float32)
    used = np.unique(rows.indices)
    rows = rows[:, used]
    # Common features have steep gradients. Scaling them down lets L-BFGS finish in far fewer steps.
    scales = (penalty + 0.1 * rows.power(2).sum(axis=0))[:, None] ** -0.5

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(len(used), -1) * scales
        logarithms = log_softmax(offsets + rows @ change, axis=1)
        errors = np.exp(logarithms) * targets.sum(axis=1, keepdims=True) - targets
        value = penalty * (change**2).sum() / 2 - (targets * logarithms).sum()
        return value, ((rows.T @ errors + penalty * change) * scales).ravel()

    best = minimize(loss, np.zeros(len(used) * targets.shape[1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    weights[used] = best.x.reshape(len(used), -1) * scales
    return weights
