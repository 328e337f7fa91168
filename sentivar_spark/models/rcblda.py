"""Reason Candidate and Background LDA (Tan et al. 2014, section 2.3)."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.rcblda import CandidateCounts, Choices, sweep_associations, sweep_candidates
from sentivar_spark.models.chain import Chain, Hyperparameters, normalised
from sentivar_spark.text.vocabulary import TokenLists, encode_collections, post_of_token, size


@dataclass
class RCBLDA:
    """RCB-LDA associates each foreground post with one of the given candidates, or with the background."""

    foreground_topics: int = 20
    background_topics: int = 20
    sweeps: int = 200
    seed: int = 0
    hyperparameters: Hyperparameters = field(default_factory=Hyperparameters)

    def fit(self, foreground: TokenLists, background: TokenLists, candidates: TokenLists) -> Self:
        """Fit the model on three collections of texts, in which each text is a list of tokens."""
        vocabulary, corpora = encode_collections(foreground, background, candidates)
        return self.fit_encoded(corpora[0], corpora[1], corpora[2], vocabulary)

    def fit_encoded(
        self,
        foreground: Corpus,
        background: Corpus,
        candidates: Corpus,
        vocabulary: list[str],
        start: np.ndarray | None = None,
    ) -> Self:
        """Fit the model on corpora whose words are indices into `vocabulary`.

        `start` gives each foreground token its initial candidate, or -1 for the background. From a random start,
        thousands of foreground tokens would pull a candidate away from its own few words. So each candidate starts in
        its own topic, and by default so do the foreground's tokens of the words that only that candidate has.
        """
        if size(candidates) == 0:
            raise ValueError("RCB-LDA needs at least one candidate.")
        topics = (self.foreground_topics, self.background_topics)
        self.vocabulary = vocabulary
        self.foreground = foreground
        self.candidates = candidates
        self.chain = chain = Chain(background, len(vocabulary), topics, self.hyperparameters, self.seed)

        owners = post_of_token(candidates)
        if start is None:
            start = _sole_owners(candidates, len(vocabulary))[foreground.words]
        associated = start >= 0
        self.candidate_choices = chain.place(candidates, chain.foreground_topics, owners % self.foreground_topics)
        first = chain.place(
            foreground, chain.background_topics, np.where(associated, start % self.foreground_topics, -1)
        )
        self.choices = Choices(first, np.maximum(start, 0).astype(np.uint32))

        by_topic = np.zeros((size(candidates), chain.priors.split), np.int32)
        np.add.at(by_topic, (owners, self.candidate_choices), 1)
        np.add.at(by_topic, (start[associated], first[associated]), 1)
        self.candidate_counts = CandidateCounts(by_topic, by_topic.sum(axis=1, dtype=np.int32))
        for _ in range(self.sweeps):
            self.sweep()
        return self

    def sweep(self) -> None:
        """Redraw every token's topic, and every foreground token's candidate, once."""
        chain = self.chain
        chain.sweep_background()
        shared = (self.candidate_counts, chain.counts, chain.priors)
        sweep_candidates(self.candidates, self.candidate_choices, *shared, chain.key())
        sweep_associations(self.foreground, self.choices, *shared, chain.key())

    @property
    def associated_tokens(self) -> np.ndarray:
        """The number R of each post's tokens that each candidate has, with shape (foreground posts, candidates)."""
        return self._count_associated(post_of_token(self.foreground), size(self.foreground))

    @property
    def associated_words(self) -> np.ndarray:
        """The number of each word's foreground tokens that each candidate has, with shape (words, candidates)."""
        return self._count_associated(self.foreground.words, len(self.vocabulary))

    @property
    def candidate_shares(self) -> np.ndarray:
        """Each post's distribution over candidates, γ of equation 8, with shape (foreground posts, candidates)."""
        return normalised(self.associated_tokens + self.hyperparameters.candidate)

    @property
    def foreground_share(self) -> np.ndarray:
        """The share of each foreground post that comes from the candidates, λ0 of equation 8."""
        side = self.hyperparameters.side
        return (self.associated_tokens.sum(axis=1) + side) / (np.diff(self.foreground.starts) + 2 * side)

    def associations(self, threshold: float = 0.5) -> np.ndarray:
        """Return each foreground post's likeliest candidate, or -1 where its λ0 is not above `threshold`."""
        return np.where(self.foreground_share > threshold, self.candidate_shares.argmax(axis=1), -1)

    def _count_associated(self, row_of_token: np.ndarray, rows: int) -> np.ndarray:
        associated = self.choices.topics < self.chain.priors.split
        tokens = np.zeros((rows, size(self.candidates)))
        np.add.at(tokens, (row_of_token[associated], self.choices.candidates[associated]), 1)
        return tokens


def _sole_owners(candidates: Corpus, words: int) -> np.ndarray:
    """Return, for each word, the only candidate that contains it, or -1 if none or several do."""
    lowest, highest = np.full(words, size(candidates)), np.full(words, -1)
    np.minimum.at(lowest, candidates.words, post_of_token(candidates))
    np.maximum.at(highest, candidates.words, post_of_token(candidates))
    return np.where(lowest == highest, highest, -1)
