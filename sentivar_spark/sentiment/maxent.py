"""The Maximum Entropy classifier. The lexicon's scores and negation are among its features, so it is the combiner too."""

import numpy as np
import pyarrow as pa
from scipy import sparse
from vaderSentiment.vaderSentiment import NEGATE

from sentivar_kernels.features import BITS, PER_POST, PER_TOKEN, Words, feature_slots
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.text.tokens import hashes
from sentivar_spark.text.vocabulary import Encoded, lookup, size

SLOTS = 2**BITS
_NEGATIONS = pa.array([*NEGATE, "no"])
_PAUSES = pa.array([".", "!", "?", "but"])


def features(posts: Encoded) -> sparse.csr_array:
    """Post × slot."""
    vocabulary, corpus = posts
    negates, pauses = (lookup(vocabulary, among) >= 0 for among in (_NEGATIONS, _PAUSES))
    slots = feature_slots(corpus, Words(hashes(vocabulary), valences(vocabulary), negates, pauses))
    starts = (PER_TOKEN * corpus.starts + PER_POST * np.arange(len(corpus.starts))).astype(np.int32)
    return sparse.csr_array((np.ones(len(slots), np.float32), slots, starts), (size(corpus), SLOTS))


def fit(rows: sparse.csr_array, targets: np.ndarray, penalty: float, start: np.ndarray | None = None) -> np.ndarray:
    """Weights, slot × sentiment, that minimise the cross-entropy plus `penalty` times their squared way from `start`.

    `targets` is post × sentiment: a row holds the post's label, or probabilities of labels, times its weight.
    """
    from scipy.optimize import minimize  # Slow to import, and labelling doesn't need it.
    from scipy.special import log_softmax

    weights = np.zeros((SLOTS, targets.shape[1]), np.float32) if start is None else start.copy()
    offsets = rows @ weights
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
    weights[used] += best.x.reshape(len(used), -1) * scales
    return weights
