"""The facets' HMM as dense matrices for `hmmlearn`. State 0 is E, and each facet's four states follow."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM


def dense_model(hmm):
    """Return the `hmmlearn` model that is equivalent to one of Sentivar's HMMs."""
    (topics, shared), (inside, entering, staying, of_e) = hmm
    words, facets = topics.shape
    moves, emissions = np.zeros((1 + 4 * facets, 1 + 4 * facets)), np.zeros((1 + 4 * facets, words + 1))
    moves[0, 0], emissions[0] = staying[0], of_e
    for facet in range(facets):
        own = slice(1 + 4 * facet, 5 + 4 * facet)
        moves[0, own], moves[own, own], moves[own, 0] = entering[:, facet], inside[:, :4, facet], inside[:, 4, facet]
        emissions[own, :words] = [topics[:, facet], *shared.T[1:]]
    emissions /= emissions.sum(axis=1, keepdims=True)  # TSM's are float32, and hmmlearn checks the sums.
    model = CategoricalHMM(len(moves), n_iter=1, params="te", init_params="", implementation="scaling")
    model.n_features, model.startprob_, model.transmat_, model.emissionprob_ = (
        words + 1,
        np.eye(len(moves))[0],
        moves,
        emissions,
    )
    return model


def one_sequence(corpus, boundary):
    """Return all posts as one sequence, with the boundary symbol before each post and after the last."""
    return np.insert(corpus.words.astype(int), corpus.starts, boundary)[:, None]
