"""The flat arrays in which kernels receive a collection of posts."""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.jit import kernel


class Corpus(NamedTuple):
    """A corpus holds posts as vocabulary numbers: the tokens of post `p` are `words[starts[p] : starts[p + 1]]`."""

    words: np.ndarray  # uint32, shape (tokens,)
    starts: np.ndarray  # int64, shape (posts + 1,)


@kernel
def take(corpus: Corpus, posts: np.ndarray) -> Corpus:
    """Return a corpus of the posts at the given indices, in that order. An index may be repeated."""
    starts = np.zeros(len(posts) + 1, np.int64)
    for index, post in enumerate(posts):
        starts[index + 1] = starts[index] + corpus.starts[post + 1] - corpus.starts[post]
    words = np.empty(starts[-1], np.uint32)
    for index, post in enumerate(posts):
        for offset in range(starts[index + 1] - starts[index]):
            words[starts[index] + offset] = corpus.words[corpus.starts[post] + offset]
    return Corpus(words, starts)
