"""Foreground and Background LDA (Tan et al. 2014, section 2.2)."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.fblda import sweep_foreground
from sentivar_spark.models.chain import Chain, Hyperparameters, top_words
from sentivar_spark.text.vocabulary import TokenLists, encode_collections


@dataclass
class FBLDA:
    """FB-LDA finds the topics that the foreground posts have and the background posts lack."""

    foreground_topics: int = 20
    background_topics: int = 20
    sweeps: int = 200
    seed: int = 0
    hyperparameters: Hyperparameters = field(default_factory=Hyperparameters)

    def fit(self, foreground: TokenLists, background: TokenLists) -> Self:
        """Fit the model on two collections of posts, in which each post is a list of tokens."""
        vocabulary, (foreground_corpus, background_corpus) = encode_collections(foreground, background)
        return self.fit_encoded(foreground_corpus, background_corpus, vocabulary)

    def fit_encoded(
        self, foreground: Corpus, background: Corpus, vocabulary: list[str], start: np.ndarray | None = None
    ) -> Self:
        """Fit the model on corpora whose words are indices into `vocabulary`.

        `start` gives each foreground token its initial foreground topic, or -1 for a random background topic. Without
        it, every token starts in a random topic of either side.
        """
        topics = (self.foreground_topics, self.background_topics)
        self.vocabulary = vocabulary
        self.foreground = foreground
        self.chain = chain = Chain(background, len(vocabulary), topics, self.hyperparameters, self.seed)
        among = np.r_[chain.foreground_topics, chain.background_topics] if start is None else chain.background_topics
        self.choices = chain.place(foreground, among, start)
        for _ in range(self.sweeps):
            self.sweep()
        return self

    def sweep(self) -> None:
        """Redraw every token's topic once."""
        self.chain.sweep_background()
        sweep_foreground(self.foreground, self.choices, self.chain.counts, self.chain.priors, self.chain.key())

    @property
    def foreground_words(self) -> np.ndarray:
        """The foreground topics' probabilities φf of each word of `vocabulary`, with shape (topics, words)."""
        return self.chain.word_probabilities(self.chain.foreground_topics)

    @property
    def background_words(self) -> np.ndarray:
        """The background topics' probabilities φb of each word of `vocabulary`, with shape (topics, words)."""
        return self.chain.word_probabilities(self.chain.background_topics)

    @property
    def foreground_tokens(self) -> np.ndarray:
        """The number of tokens in each foreground topic."""
        return self.chain.counts.totals[self.chain.foreground_topics]

    def top_words(self, count: int = 10) -> list[list[str]]:
        """Return the `count` most probable words of each foreground topic."""
        return top_words(self.foreground_words, self.vocabulary, count)
