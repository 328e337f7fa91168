"""The steps that the collapsed Gibbs samplers of FB-LDA and RCB-LDA share (Tan et al. 2014, section 2.4).

All topics lie on one axis: the foreground's from 0, the background's from `Priors.split`, each side padded to whole
lanes with topics whose prior is zero.

The steps on a `Post` serve RCB-LDA. Most of its draws leave a token where it is. So a token is not taken out of the
counts to be weighed: its own topic's weight is worked out as if it were, that topic is tried first, and the counts
change only if the token moves.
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
    by_word: np.ndarray  # int32, word × topic
    totals: np.ndarray  # int32, by topic


class Priors(NamedTuple):
    foreground_lanes: tuple[int, ...]  # Where each vector of a side starts. As tuples, their lengths are compiled in.
    background_lanes: tuple[int, ...]
    split: int
    topic: np.ndarray  # float32, by topic: αθ, then αμ
    foreground_sum: np.float32  # Kf·αθ
    background_sum: np.float32  # Kb·αμ
    side: np.float32  # αλ
    candidate: np.float32  # αγ
    word: np.float32  # β
    word_sum: np.float32  # V·β


class Post(NamedTuple):
    """Working space for the post in hand, by topic."""

    counts: np.ndarray
    factors: np.ndarray  # The part of a topic's weight that doesn't depend on the word.
    weights: np.ndarray


@kernel
def new_post(width: int) -> Post:
    return Post(np.zeros(width, np.int32), np.zeros(width, np.float32), np.zeros(width, np.float32))


@step
def uniforms(key: np.uint64, index: int) -> tuple[np.float32, np.float32]:
    """Two numbers in [0, 1), from number `index` of the SplitMix64 stream `key`."""
    bits = key + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    high, low = np.int32(bits >> np.uint64(40)), np.int32(bits & np.uint64(2**24 - 1))
    return np.float32(high) * np.float32(2.0**-24), np.float32(low) * np.float32(2.0**-24)


@step
def begin_post(post: Post, topics: np.ndarray, counts: TopicCounts, priors: Priors, first: int) -> int:
    """Take up the post whose tokens have `topics`, from topic `first` on. Gives its number of foreground tokens."""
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
    for topic in topics:
        post.counts[topic] = 0


@step
def own_weight(post: Post, counts: TopicCounts, priors: Priors, word: int, topic: int) -> np.float32:
    """The weight of a token's present topic, with the token left out of the counts."""
    in_word = np.float32(counts.by_word[word, topic] - 1) + priors.word
    in_post = np.float32(post.counts[topic] - 1) + priors.topic[topic]
    return in_word * in_post / (np.float32(counts.totals[topic] - 1) + priors.word_sum)


@step
def weigh(post: Post, counts: TopicCounts, priors: Priors, word: int, topics: tuple[int, int], skip: int) -> np.float32:
    """Fill in the word's weights over a range of topics, with zero for `skip`. Gives their sum."""
    row = word * len(post.counts)
    running = spread(ZERO)
    for at in range(topics[0], topics[1], WIDTH):
        weights = without((load(counts.by_word, row + at) + priors.word) * load(post.factors, at), skip - at)
        store(post.weights, at, weights)
        running = running + weights
    return total(running)


@step
def pick(post: Post, topics: tuple[int, int], threshold: np.float32, otherwise: int) -> int:
    """The topic at which the running total of the weights passes `threshold`; `otherwise` if rounding leaves none."""
    topic = topics[0]
    before = spread(ZERO)
    for at in range(topics[0], topics[1], WIDTH):
        running = running_total(load(post.weights, at)) + before
        topic += count_at_most(running, spread(threshold))
        before = spread_last(running)
    return topic if topic < topics[1] and post.weights[topic] > 0 else otherwise


@step
def count(post: Post, counts: TopicCounts, priors: Priors, word: int, topic: int, change: int) -> None:
    """Put a token into a topic (1) or take it out (-1)."""
    counts.by_word[word, topic] += change
    counts.totals[topic] += change
    post.counts[topic] += change
    in_post = np.float32(post.counts[topic]) + priors.topic[topic]
    post.factors[topic] = in_post / (np.float32(counts.totals[topic]) + priors.word_sum)


@step
def side_scale(priors: Priors, tokens: int, prior_sum: np.float32) -> np.float32:
    """What equations 6 and 7 multiply one side's weights by, given the post's other tokens on that side."""
    return (np.float32(tokens) + priors.side) / (np.float32(tokens) + prior_sum)


@step
def sides(priors: Priors) -> tuple[int, int]:
    """Where the background's topics start and end, as constants."""
    return WIDTH * len(priors.foreground_lanes), WIDTH * (len(priors.foreground_lanes) + len(priors.background_lanes))


@step
def fetch_row(corpus: Corpus, counts: TopicCounts, token: np.uint64, topics: tuple[int, int]) -> None:
    """Ask for the counts of a token's word over a range of topics, ahead of need."""
    row = np.int64(corpus.words[min(token, np.uint64(len(corpus.words) - 1))]) * topics[1]
    for at in range(topics[0], topics[1], 2 * WIDTH):
        prefetch(counts.by_word, row + at)
