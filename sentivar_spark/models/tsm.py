"""The Topic-Sentiment Mixture, fitted by MAP estimation (Mei et al. 2007, sections 3.2 to 3.5).

As published, a post has a sentiment coverage for each facet, but the likelihood sees only their sum, so EM can't tell
which facet a sentiment belongs to. Here a post's facets share one coverage, which is right for short texts.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import xlogy

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.lanes import padded
from sentivar_kernels.tsm import Mixture, expect
from sentivar_spark.models.chain import normalised, top_words
from sentivar_spark.sentiment.lexicon import word_valences
from sentivar_spark.text.vocabulary import TokenLists, encode_collections, size

FOLD_IN_STEPS = 10
FLOOR = 1e-12  # Weights that die away would otherwise become subnormal floats, which are slow.


@dataclass
class TSM:
    """Finds the facets of a collection of posts, and how much of the talk about each is praise or blame."""

    facets: int = 8
    steps: int = 60
    seed: int = 0
    background_weight: float = 0.5  # λB
    prior_strength: float = 10.0  # μP and μN, as multiples of the corpus's number of tokens

    def fit(self, posts: TokenLists, valences: Mapping[str, float] | None = None) -> Self:
        """`valences` is positive for words of praise and negative for blame. The default is the lexicon's."""
        vocabulary, (corpus,) = encode_collections(posts)
        known = word_valences() if valences is None else valences
        return self.fit_encoded(corpus, vocabulary, np.array([known.get(word, 0.0) for word in vocabulary]))

    def fit_encoded(self, corpus: Corpus, vocabulary: list[str], valences: np.ndarray) -> Self:
        if self.facets < 1 or not 0 < self.background_weight < 1:
            raise ValueError("TSM needs at least one facet, and a background weight between 0 and 1.")
        self.vocabulary = vocabulary
        self.corpus = corpus
        frequencies = normalised(np.bincount(corpus.words, minlength=len(vocabulary)).astype(float))
        sentiments = normalised(frequencies * np.maximum([valences, -valences], 0))
        # EM keeps a zero at zero, so no facet ever takes up a sentiment word.
        noise = np.random.default_rng(self.seed).exponential(size=(self.facets, len(vocabulary)))
        facets = normalised(frequencies * noise * (valences == 0))

        self.pseudo_counts = _columns(np.vstack([0 * facets, self.prior_strength * len(corpus.words) * sentiments]))
        background = frequencies * self.background_weight / (1 - self.background_weight)
        words = _columns(np.vstack([facets, sentiments]))
        self.mixture = Mixture(_even_weights(corpus, self.facets + 2), words, background.astype(np.float32))
        self.objective = [self.step() for _ in range(self.steps)]
        return self

    def step(self) -> float:
        """One EM step. Gives the log posterior, up to a constant, that the parameters had before it."""
        by_post, by_word = np.zeros_like(self.mixture.posts), self.pseudo_counts.copy()
        likelihood = expect(self.corpus, self.mixture, by_post, by_word)
        likelihood += len(self.corpus.words) * np.log1p(-self.background_weight)
        sentiments = slice(self.facets, self.facets + 2)
        prior = xlogy(self.pseudo_counts[:, sentiments], self.mixture.words[:, sentiments], dtype=float).sum()
        words = _floored(normalised(by_word.T.astype(float))).T
        self.mixture = Mixture(_floored(normalised(by_post)), np.ascontiguousarray(words), self.mixture.background)
        return float(likelihood + prior)

    @property
    def facet_words(self) -> np.ndarray:
        """θj, facet × word of `vocabulary`."""
        return self.mixture.words[:, : self.facets].T

    @property
    def post_facets(self) -> np.ndarray:
        """π, post × facet. It is all zeros for a post with no facet word."""
        return normalised(self.mixture.posts[:, : self.facets])

    @property
    def facet_sentiments(self) -> np.ndarray:
        """S(j, P) and S(j, N) of section 3.5, facet × 2."""
        coverage = self.mixture.posts[:, self.facets : self.facets + 2]
        return normalised(self.post_facets.T) @ coverage

    def top_words(self, count: int = 10) -> list[list[str]]:
        """The likeliest words of each facet."""
        return top_words(self.facet_words, self.vocabulary, count)


def fold_in(corpus: Corpus, words: np.ndarray, background: np.ndarray, facets: int) -> np.ndarray:
    """Each post's main facet under a finished fit's word models, or -1 if it has no facet word."""
    posts, unused = _even_weights(corpus, facets + 2), np.zeros_like(words)
    for _ in range(FOLD_IN_STEPS):
        by_post = np.zeros_like(posts)
        expect(corpus, Mixture(posts, words, background), by_post, unused)
        posts = _floored(normalised(by_post))
    return np.where(posts[:, :facets].any(axis=1), posts[:, :facets].argmax(axis=1), -1)


def _columns(rows: np.ndarray) -> np.ndarray:
    """Components as the columns of an array that the kernel can read."""
    columns = np.zeros((rows.shape[1], padded(len(rows))), np.float32)
    columns[:, : len(rows)] = rows.T
    return columns


def _even_weights(corpus: Corpus, components: int) -> np.ndarray:
    return _columns(np.full((components, size(corpus)), 1 / components))


def _floored(weights: np.ndarray) -> np.ndarray:
    return np.maximum(weights, (weights > 0) * np.float32(FLOOR), dtype=np.float32)
