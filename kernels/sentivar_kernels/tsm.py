"""The Topic-Sentiment Mixture's EM step (Mei et al. 2007, sections 3.2 and 3.4).

A post has one sentiment coverage δ for all its facets, so its words come from a plain mixture of components: each facet
with weight π·δF, then the positive and the negative model with δP and δN.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel, step
from sentivar_kernels.lanes import WIDTH, load, spread, store, total

FLOOR = np.float32(1e-12)  # Weights that die away would otherwise become subnormal floats, which are slow.


class Mixture(NamedTuple):
    """Components are padded with zeros to whole lanes. A zero stays zero."""

    posts: np.ndarray  # float32, post × component
    words: np.ndarray  # float32, word × component
    background: np.ndarray  # float32, by word: θB·λB / (1 − λB)


@step
def _floored(weight: np.float32) -> np.float32:
    return FLOOR if 0 < weight < FLOOR else weight


@kernel
def em_step(corpus: Corpus, mixture: Mixture, counts: np.ndarray) -> float:
    """Update the mixture by figure 3. `counts`, word × component, holds the priors' pseudo-counts and is used up.

    Gives the log likelihood before the step, less log(1 − λB) for each token.
    """
    width = mixture.words.shape[1]
    in_post = np.zeros(width, np.float32)
    logarithm, product = 0.0, 1.0
    for index in range(len(corpus.starts) - 1):
        post, expected = index * width, np.float32(0)
        for token in range(corpus.starts[index], corpus.starts[index + 1]):
            word = corpus.words[token] * width
            running = spread(0.0)
            for at in range(0, width, WIDTH):
                running = running + load(mixture.posts, post + at) * load(mixture.words, word + at)
            explained = total(running)
            probability = explained + mixture.background[corpus.words[token]]
            scale = np.float32(1) / probability
            for at in range(0, width, WIDTH):
                shares = load(mixture.posts, post + at) * load(mixture.words, word + at) * scale
                store(in_post, at, load(in_post, at) + shares)
                store(counts, word + at, load(counts, word + at) + shares)
            expected += explained * scale
            product *= probability
            if not 1e-200 < product < 1e200:  # One logarithm serves many tokens.
                logarithm, product = logarithm + np.log(product), 1.0
        scale = np.float32(1) / max(expected, np.float32(1e-30))
        for component in range(width):
            mixture.posts[index, component], in_post[component] = _floored(in_post[component] * scale), 0

    totals = np.full(width, 1e-30)
    for word in range(len(counts)):
        for component in range(width):
            totals[component] += counts[word, component]
    scales = (1 / totals).astype(np.float32)
    for word in range(len(counts)):
        for component in range(width):
            mixture.words[word, component] = _floored(counts[word, component] * scales[component])
    return logarithm + np.log(product)
