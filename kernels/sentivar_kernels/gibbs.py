"""The steps that the collapsed Gibbs samplers of FB-LDA and RCB-LDA share (Tan et al. 2014, section 2.4).

All topics lie on one axis: foreground topics start at 0, and background topics at `Priors.split`. Each of these two
sides is padded to a multiple of the vector width with topics whose prior is zero.

Only RCB-LDA uses the steps that take a `Post`. Most of its draws leave a background token in its topic, so such a token
stays in the counts while it is weighed. Its own topic's weight is computed as if it had been removed, that topic is
tried first, and the counts change only if the token moves.
"""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel, step
from sentivar_kernels.lanes import (
    WIDTH,
    count_at_most,
    load,
    prefetch,
    running_total,
    spread,
    spread_last,
    store,
    total,
    without,
)

ZERO = np.float32(0)


class TopicCounts(NamedTuple):
    """These arrays count the tokens that are assigned to each topic."""

    by_word: np.ndarray  # int32, shape (words, topics)
    totals: np.ndarray  # int32, shape (topics,)


class Priors(NamedTuple):
    """This holds the Dirichlet priors and the layout of the topic axis, in the form that the kernels read."""

    # The first topic of each vector on a side. A tuple's length is part of its numba type, so loop bounds are constant.
    foreground_lanes: tuple[int, ...]
    background_lanes: tuple[int, ...]
    split: int  # The number of the first background topic
    topic: np.ndarray  # float32, shape (topics,): αθ for foreground topics, αμ for background topics, 0 for padding
    foreground_sum: np.float32  # Kf·αθ
    background_sum: np.float32  # Kb·αμ
    side: np.float32  # αλ
    candidate: np.float32  # αγ
    word: np.float32  # β
    word_sum: np.float32  # V·β


class Post(NamedTuple):
    """These working arrays describe the post that is being sampled. Each has shape (topics,)."""

    counts: np.ndarray  # The post's tokens in each topic
    factors: np.ndarray  # The part of a topic's weight that doesn't depend on the word
    weights: np.ndarray  # The current token's unnormalised probability of each topic


@kernel
def new_post(width: int) -> Post:
    """Return zeroed working arrays for `width` topics."""
    return Post(np.zeros(width, np.int32), np.zeros(width, np.float32), np.zeros(width, np.float32))


@step
def uniforms(key: np.uint64, index: int) -> tuple[np.float32, np.float32]:
    """Return two uniform random numbers in [0, 1), made from output `index` of SplitMix64 seeded with `key`."""
    bits = key + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    high, low = np.int32(bits >> np.uint64(40)), np.int32(bits & np.uint64(2**24 - 1))
    return np.float32(high) * np.float32(2.0**-24), np.float32(low) * np.float32(2.0**-24)


@step
def begin_post(post: Post, topics: np.ndarray, counts: TopicCounts, priors: Priors, first: int) -> int:
    """Add a post's tokens, whose topics are `topics`, to `post`, and return how many are in foreground topics.

    Only the factors of the topics numbered `first` and above are computed.
    """
    foreground = 0
    for topic in topics:
        post.counts[topic] += 1
        foreground += topic < priors.split
    for at in range(first, len(post.counts), WIDTH):
        factors = (load(post.counts, at) + load(priors.topic, at)) / (load(counts.totals, at) + priors.word_sum)
        store(post.factors, at, factors)
    return foreground


@step
def end_post(post: Post, topics: np.ndarray) -> None:
    """Reset the post's topic counts to zero, ready for the next post."""
    for topic in topics:
        post.counts[topic] = 0


@step
def own_weight(post: Post, counts: TopicCounts, priors: Priors, word: int, topic: int) -> np.float32:
    """Return the weight of a token's present topic, computed as if the token were removed from the counts."""
    in_word = np.float32(counts.by_word[word, topic] - 1) + priors.word
    in_post = np.float32(post.counts[topic] - 1) + priors.topic[topic]
    return in_word * in_post / (np.float32(counts.totals[topic] - 1) + priors.word_sum)


@step
def weigh(post: Post, counts: TopicCounts, priors: Priors, word: int, topics: tuple[int, int], skip: int) -> np.float32:
    """Fill `post.weights` for a word over the range `topics`, with zero for topic `skip`, and return their sum."""
    row = word * len(post.counts)
    running = spread(ZERO)
    for at in range(topics[0], topics[1], WIDTH):
        weights = without((load(counts.by_word, row + at) + priors.word) * load(post.factors, at), skip - at)
        store(post.weights, at, weights)
        running = running + weights
    return total(running)


@step
def pick(post: Post, topics: tuple[int, int], threshold: np.float32, otherwise: int) -> int:
    """Return the topic at which the cumulative weight passes `threshold`, or `otherwise` if rounding leaves none."""
    topic = topics[0]
    before = spread(ZERO)
    for at in range(topics[0], topics[1], WIDTH):
        running = running_total(load(post.weights, at)) + before
        topic += count_at_most(running, spread(threshold))
        before = spread_last(running)
    return topic if topic < topics[1] and post.weights[topic] > 0 else otherwise


@step
def count(post: Post, counts: TopicCounts, priors: Priors, word: int, topic: int, change: int) -> None:
    """Add a token to a topic's counts if `change` is 1, or remove it if `change` is -1."""
    counts.by_word[word, topic] += change
    counts.totals[topic] += change
    post.counts[topic] += change
    in_post = np.float32(post.counts[topic]) + priors.topic[topic]
    post.factors[topic] = in_post / (np.float32(counts.totals[topic]) + priors.word_sum)


@step
def side_scale(priors: Priors, tokens: int, prior_sum: np.float32) -> np.float32:
    """Return the factor on one side's weights in equations 6 and 7, given the post's other `tokens` on that side."""
    return (np.float32(tokens) + priors.side) / (np.float32(tokens) + prior_sum)


@step
def sides(priors: Priors) -> tuple[int, int]:
    """Return the start and the end of the background topics, as compile-time constants."""
    return WIDTH * len(priors.foreground_lanes), WIDTH * (len(priors.foreground_lanes) + len(priors.background_lanes))


@step
def fetch_row(corpus: Corpus, counts: TopicCounts, token: np.uint64, topics: tuple[int, int]) -> None:
    """Prefetch the counts of a token's word, over the range `topics`, into the processor's cache."""
    row = np.int64(corpus.words[min(token, np.uint64(len(corpus.words) - 1))]) * topics[1]
    for at in range(topics[0], topics[1], 2 * WIDTH):
        prefetch(counts.by_word, row + at)
