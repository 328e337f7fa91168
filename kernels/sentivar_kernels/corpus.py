"""Posts as flat arrays."""

from typing import NamedTuple

import numpy as np


class Corpus(NamedTuple):
    """Post `p` is the vocabulary numbers `words[starts[p] : starts[p + 1]]`."""

    words: np.ndarray  # uint32
    starts: np.ndarray  # int64
