"""The Topic-Sentiment Mixture's EM step (Mei et al. 2007, sections 3.2 and 3.4).

All of a post's facets share one sentiment coverage δ, so its words come from a plain mixture. The components are the
facets, each with weight π·δF, and then the positive and the negative model, with weights δP and δN.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel
from sentivar_kernels.lanes import WIDTH, floored, load_row, prefetch, store, total

# The smallest nonzero weight. Without it, weights decay into subnormal floats, which are slow.
FLOOR = np.float32(1e-12)
AHEAD = np.uint64(12)  # How many tokens ahead a word's rows are prefetched
TINY = np.float32(1e-30)  # Prevents division by zero


class Mixture(NamedTuple):
    """TSM's parameters. The components are padded with zeros to a multiple of the SIMD width, and EM keeps those."""

    posts: np.ndarray  # float32, shape (posts, components): the mixing weights
    words: np.ndarray  # float32, shape (words, components): the word probabilities
    background: np.ndarray  # float32, shape (words,): θB·λB / (1 − λB)
    by_word: np.ndarray  # Working space with the shape of `words`, all zeros between steps


@kernel
def em_step(
    corpus: Corpus, mixture: Mixture, pseudo_counts: np.ndarray, strength: float, vectors: tuple[int, ...]
) -> float:
    """Update the mixture in place by one EM step (figure 3), with `strength * pseudo_counts` as the prior.

    Return the log likelihood before the step, less log(1 − λB) for each token. `pseudo_counts` has shape (words,
    components). `vectors` has one item for each vector of components, which makes their number a compile-time constant.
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
            if product < 1e-200 or product > 1e200:  # Logarithms are slow, so take one only near underflow or overflow.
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
