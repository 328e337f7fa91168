"""The part of a Gibbs chain that FB-LDA and RCB-LDA have in common: the topics' counts and the background posts."""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.fblda import sweep_background
from sentivar_kernels.gibbs import Priors, TopicCounts
from sentivar_kernels.lanes import WIDTH, padded


class Hyperparameters(NamedTuple):
    """These are the symmetric Dirichlet priors. The defaults are those of Tan et al. 2014, section 2.5."""

    foreground_topic: float = 0.1  # αθ
    background_topic: float = 0.1  # αμ
    side: float = 0.5  # αλ
    candidate: float = 0.1  # αγ
    word: float = 0.01  # β, for both sides


class Chain:
    """A chain holds a Gibbs sampler's priors, topic counts, random state and background posts.

    `words` is the size of the vocabulary, and `topics` is the number of foreground and of background topics.
    """

    def __init__(
        self, background: Corpus, words: int, topics: tuple[int, int], hyperparameters: Hyperparameters, seed: int
    ) -> None:
        if min(topics) < 1 or min(hyperparameters) <= 0:
            raise ValueError("Each side needs at least one topic, and every prior must be above zero.")
        split = padded(topics[0])
        width = split + padded(topics[1])
        self.foreground_topics = np.arange(topics[0])
        self.background_topics = split + np.arange(topics[1])
        by_topic = np.zeros(width, np.float32)
        by_topic[self.foreground_topics] = hyperparameters.foreground_topic
        by_topic[self.background_topics] = hyperparameters.background_topic
        self.priors = Priors(
            foreground_lanes=tuple(range(0, split, WIDTH)),
            background_lanes=tuple(range(split, width, WIDTH)),
            split=split,
            topic=by_topic,
            foreground_sum=np.float32(topics[0] * hyperparameters.foreground_topic),
            background_sum=np.float32(topics[1] * hyperparameters.background_topic),
            side=np.float32(hyperparameters.side),
            candidate=np.float32(hyperparameters.candidate),
            word=np.float32(hyperparameters.word),
            word_sum=np.float32(words * hyperparameters.word),
        )
        self.counts = TopicCounts(np.zeros((words, width), np.int32), np.zeros(width, np.int32))
        self.random = np.random.default_rng(seed)
        self.background = background
        self.background_choices = self.place(background, self.background_topics)

    def place(self, corpus: Corpus, among: np.ndarray, given: np.ndarray | None = None) -> np.ndarray:
        """Assign a first topic to each token of a corpus, add the tokens to the counts, and return their topics.

        A token gets its topic in `given`. Where that is -1 or absent, it gets a random one of `among`.
        """
        topics = self.random.choice(among, len(corpus.words))
        if given is not None:
            topics = np.where(given < 0, topics, given)
        by_word, totals = self.counts
        one = by_word.dtype.type(1)  # With one flat index and the array's own type, NumPy takes its fast path.
        np.add.at(by_word.reshape(-1), corpus.words.astype(np.int64) * len(totals) + topics, one)
        np.add.at(totals, topics, one)
        return topics.astype(np.uint32)

    def key(self) -> np.uint64:
        """Return a new seed for one sweep's random numbers."""
        return self.random.integers(2**64, dtype=np.uint64)

    def sweep_background(self) -> None:
        """Redraw the topic of every token of the background posts."""
        sweep_background(self.background, self.background_choices, self.counts, self.priors, self.key())

    def word_probabilities(self, topics: np.ndarray) -> np.ndarray:
        """Return φ of equation 11 for the given topics, with shape (topics, words)."""
        return normalised(self.counts.by_word[:, topics].T + float(self.priors.word))


def normalised(weights: np.ndarray) -> np.ndarray:
    """Return the weights with each row scaled to sum to 1. A row of zeros stays as it is."""
    totals = weights.sum(axis=-1, keepdims=True)
    return weights / np.where(totals > 0, totals, 1)


def top_words(probabilities: np.ndarray, vocabulary: list[str], count: int) -> list[list[str]]:
    """Return the `count` most probable words of each row of `probabilities`."""
    return [[vocabulary[word] for word in np.argsort(-row, kind="stable")[:count]] for row in probabilities]
