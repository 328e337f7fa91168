"""The Topic-Sentiment Mixture's expectation step (Mei et al. 2007, section 3.2).

A post has one sentiment coverage δ for all its facets, so its words come from a plain mixture of components: each facet
with weight π·δF, then the positive and the negative model with δP and δN.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel
from sentivar_kernels.lanes import WIDTH, load, spread, store, total


class Mixture(NamedTuple):
    """Components are padded with zeros to whole lanes."""

    posts: np.ndarray  # float32, post × component
    words: np.ndarray  # float32, word × component
    background: np.ndarray  # float32, by word: θB·λB / (1 − λB)


@kernel
def expect(corpus: Corpus, mixture: Mixture, by_post: np.ndarray, by_word: np.ndarray) -> float:
    """Add each component's expected tokens to `by_post` and `by_word` (figure 3).

    Gives the log likelihood, less log(1 − λB) for each token.
    """
    width = mixture.words.shape[1]
    logarithm, product = 0.0, 1.0
    for index in range(len(corpus.starts) - 1):
        post = index * width
        for token in range(corpus.starts[index], corpus.starts[index + 1]):
            word = corpus.words[token] * width
            running = spread(0.0)
            for at in range(0, width, WIDTH):
                running = running + load(mixture.posts, post + at) * load(mixture.words, word + at)
            probability = total(running) + mixture.background[corpus.words[token]]
            for at in range(0, width, WIDTH):
                shares = load(mixture.posts, post + at) * load(mixture.words, word + at) / probability
                store(by_post, post + at, load(by_post, post + at) + shares)
                store(by_word, word + at, load(by_word, word + at) + shares)
            product *= probability
            if not 1e-200 < product < 1e200:  # One logarithm serves many tokens.
                logarithm, product = logarithm + np.log(product), 1.0
    return logarithm + np.log(product)
