"""The Maximum Entropy classifier. The lexicon's scores and negation are among its features: it is the combiner too."""

import numpy as np
from scipy import sparse

from sentivar_kernels.features import BITS, PER_POST, PER_TOKEN, Words, feature_slots, sum_weights
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.text.negation import signs
from sentivar_spark.text.strings import hashes
from sentivar_spark.text.vocabulary import Encoded, size

SLOTS = 2**BITS


def features(posts: Encoded) -> sparse.csr_array:
    """Post × slot."""
    slots, starts = _slots(posts)
    return sparse.csr_array((np.ones(len(slots), np.float32), slots, starts), (size(posts.corpus), SLOTS))


def scores(posts: Encoded, weights: np.ndarray) -> np.ndarray:
    """`features(posts) @ weights`, without the matrix."""
    return sum_weights(*_slots(posts), weights)


def _slots(posts: Encoded) -> tuple[np.ndarray, np.ndarray]:
    vocabulary, corpus = posts
    slots = feature_slots(corpus, Words(hashes(vocabulary), valences(vocabulary), *signs(vocabulary)))
    return slots, PER_TOKEN * corpus.starts + PER_POST * np.arange(len(corpus.starts))


def fit(rows: sparse.csr_array, targets: np.ndarray, penalty: float, offsets: np.ndarray | float = 0) -> np.ndarray:
    """Weights, slot × sentiment, that minimise the cross-entropy plus `penalty` times half their squares.

    `targets` is post × sentiment: a row holds the post's label, or probabilities of labels, times its weight.
    The weights' scores are added to `offsets`.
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
