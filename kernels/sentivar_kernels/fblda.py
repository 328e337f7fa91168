"""FB-LDA's sweep over the foreground posts (Tan et al. 2014, section 2.2)."""

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.gibbs import (
    Priors,
    TopicCounts,
    begin_post,
    count,
    end_post,
    new_post,
    own_weight,
    pick,
    side_scale,
    uniform,
    weigh,
)
from sentivar_kernels.jit import kernel


@kernel
def sweep_foreground(corpus: Corpus, topics: np.ndarray, counts: TopicCounts, priors: Priors, key: np.uint64) -> None:
    """Redraw the side and topic of every token together, from the conditional of equation 1."""
    post = new_post(len(counts.totals))
    foreground, background = (0, priors.split), (priors.split, len(counts.totals))
    for index in range(len(corpus.starts) - 1):
        start, stop = corpus.starts[index], corpus.starts[index + 1]
        in_foreground = begin_post(post, topics[start:stop], counts, priors, 0)
        for token in range(start, stop):
            word, old = corpus.words[token], topics[token]
            others = in_foreground - (old < priors.split)
            foreground_scale = side_scale(priors, others, priors.foreground_sum)
            background_scale = side_scale(priors, stop - start - 1 - others, priors.background_sum)

            own_scale = foreground_scale if old < priors.split else background_scale
            own = own_scale * own_weight(post, counts, priors, word, old)
            foreground_weight = foreground_scale * weigh(post, counts, priors, word, foreground, old)
            background_weight = background_scale * weigh(post, counts, priors, word, background, old)
            threshold = uniform(key, token) * (own + foreground_weight + background_weight) - own
            if threshold < 0:
                continue

            count(post, counts, priors, word, old, -1)
            if threshold < foreground_weight:
                new = pick(post, foreground, threshold / foreground_scale, old)
            else:
                new = pick(post, background, (threshold - foreground_weight) / background_scale, old)
            count(post, counts, priors, word, new, 1)
            topics[token] = new
            in_foreground = others + (new < priors.split)
        end_post(post, topics[start:stop])
