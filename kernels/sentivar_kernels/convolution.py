"""The convolution and pooling of the network in model files of format 1."""

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel
from sentivar_kernels.lanes import WIDTH, larger, load, spread, store

FILTERS = 32  # Convolution filters. It must be a multiple of the vector width.
WINDOW = 3  # Tokens that a filter sees at once


@kernel
def pool(corpus: Corpus, rows: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Return each filter's maximum and mean ReLU activation over each post, with shape (posts, 2·FILTERS).

    A filter is linear, so its response is a sum of one precomputed term for each word in its window. `responses` holds
    those terms, with shape (rows, WINDOW, FILTERS) and the bias included in the middle position. `rows` maps each word
    of the corpus to its row. Row 0 is the padding beyond a post's ends.
    """
    pooled = np.zeros((len(corpus.starts) - 1, 2 * FILTERS), np.float32)
    for post in range(len(pooled)):
        start, stop, at = corpus.starts[post], corpus.starts[post + 1], 2 * FILTERS * post
        before, here = 0, rows[corpus.words[start]] * WINDOW * FILTERS if start < stop else 0
        weight = np.float32(1 / max(stop - start, 1))
        for token in range(start, stop):
            after = rows[corpus.words[token + 1]] * WINDOW * FILTERS if token + 1 < stop else 0
            for lane in range(0, FILTERS, WIDTH):
                response = load(responses, before + lane) + load(responses, here + FILTERS + lane)
                response = larger(response + load(responses, after + 2 * FILTERS + lane), spread(0.0))
                store(pooled, at + lane, larger(load(pooled, at + lane), response))
                store(pooled, at + FILTERS + lane, load(pooled, at + FILTERS + lane) + response * weight)
            before, here = here, after
    return pooled
