"""The small convolutional network whose verdict is the classifier's starting point."""

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel
from sentivar_kernels.lanes import WIDTH, larger, load, spread, store

FILTERS = 32
WINDOW = 3


@kernel
def pool(corpus: Corpus, rows: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Post × 2·`FILTERS`: each filter's greatest and mean rectified response to the post's windows of three words.

    A filter is linear in its window, so `responses` holds each known word's part in it: row × place in the window ×
    filter, with the bias in the middle place. `rows` is by word of the corpus. Row 0 is what lies beyond a post's ends.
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
