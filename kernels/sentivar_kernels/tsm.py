"""The Topic-Sentiment Mixture's EM step (Mei et al. 2007, sections 3.2 and 3.4).

A post has one sentiment coverage δ for all its facets, so its words come from a plain mixture of components: each facet
with weight π·δF, then the positive and the negative model with δP and δN.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel
from sentivar_kernels.lanes import WIDTH, floored, load_row, prefetch, store, total

FLOOR = np.float32(1e-12)  # Weights that die away would otherwise become subnormal floats, which are slow.
AHEAD = np.uint64(12)  # Tokens
TINY = np.float32(1e-30)


class Mixture(NamedTuple):
    """Components are padded with zeros to whole lanes. A zero stays zero."""

    posts: np.ndarray  # float32, post × component
    words: np.ndarray  # float32, word × component
    background: np.ndarray  # float32, by word: θB·λB / (1 − λB)
    by_word: np.ndarray  # Working space like `words`, all zeros between steps


@kernel
def em_step(
    corpus: Corpus, mixture: Mixture, pseudo_counts: np.ndarray, strength: float, vectors: tuple[int, ...]
) -> float:
    """Update the mixture by figure 3, with `strength` times the priors' pseudo-counts, word × component.

    `vectors` has an item for each vector of components, so that their number is compiled in. Gives the log likelihood
    before the step, less log(1 − λB) for each token.
    """
    width, (posts, words, background, by_word) = WIDTH * len(vectors), mixture
    zeros, last = load_row(np.zeros(width, np.float32), 0, vectors), np.uint64(len(corpus.words) - 1)
    logarithm, product = 0.0, 1.0
    for post in range(len(corpus.starts) - 1):
        weights, in_post = load_row(posts, post, vectors), zeros
        for token in range(np.uint64(corpus.starts[post]), np.uint64(corpus.starts[post + 1])):
            word, ahead = corpus.words[token], corpus.words[min(token + AHEAD, last)]
            prefetch(words, ahead * width)
            prefetch(by_word, ahead * width)
            of_word = load_row(words, word, vectors)
            probability = total(weights * of_word) + background[word]
            scale = np.float32(1) / probability
            in_post = in_post + of_word * scale
            store(by_word, word * width, load_row(by_word, word, vectors) + weights * scale)
            product *= probability
            if product < 1e-200 or product > 1e200:  # One logarithm serves many tokens.
                logarithm, product = logarithm + np.log(product), 1.0
        in_post = in_post * weights
        store(posts, post * width, floored(in_post * (np.float32(1) / max(total(in_post), TINY)), FLOOR))

    totals = zeros + TINY
    for word in range(len(words)):
        expected = load_row(by_word, word, vectors) * load_row(words, word, vectors)
        counts = expected + load_row(pseudo_counts, word, vectors) * strength
        store(words, word * width, counts)
        store(by_word, word * width, zeros)
        totals = totals + counts
    for word in range(len(words)):
        store(words, word * width, floored(load_row(words, word, vectors) / totals, FLOOR))
    return logarithm + np.log(product)
