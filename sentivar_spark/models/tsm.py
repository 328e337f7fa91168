"""The Topic-Sentiment Mixture, fitted by MAP estimation (Mei et al. 2007, sections 3.2 to 3.5).

As published, a post has a sentiment coverage for each facet, but the likelihood sees only their sum, so EM can't tell
which facet a sentiment belongs to. Here a post's facets share one coverage, which is right for short texts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.lanes import WIDTH, padded
from sentivar_kernels.tsm import Mixture, em_step
from sentivar_spark.models.anchors import find_anchors
from sentivar_spark.models.chain import normalised, top_words
from sentivar_spark.models.priors import is_sentiment_word, sentiment_priors
from sentivar_spark.text.negation import mark_negated
from sentivar_spark.text.vocabulary import Encoded, TokenLists, encode_collections, incidence, size


class Hints(NamedTuple):
    """What the caller knows of each word, for the choice of the facets that are discovered."""

    interest: np.ndarray | float = 1
    """How well it would name a facet."""
    is_thing: np.ndarray | bool = False
    """Whether it is to count as no sentiment word, whatever the priors say."""
    is_telling: np.ndarray | bool = False
    """Whether it may name a facet however widespread it is."""


NO_HINTS = Hints()


@dataclass
class TSM:
    """TSM finds the facets of a collection of posts, and how much of the talk about each is positive or negative."""

    facets: int = 8  # How many facets to discover. They are numbered after the seeded ones.
    steps: int = 60  # EM steps
    seed: int = 0
    background_weight: float = 0.7  # λB
    prior_strength: float = 10.0  # μP and μN, as multiples of the corpus's number of tokens
    seed_strength: float = 10.0  # μj, as a multiple of the number of tokens of the facet's seed or anchor words
    decay: float = 1.0  # Each μ is multiplied by this after each step.

    def fit(self, posts: TokenLists, seeds: TokenLists = ()) -> Self:
        """Fit the model on posts that are lists of tokens. `seeds` lists the words of each facet known beforehand."""
        vocabulary, (corpus, given) = encode_collections(posts, seeds)
        words = pa.array(vocabulary, pa.large_string())
        feels = is_sentiment_word(words)
        feels[given.words] = False
        words, corpus = mark_negated(Encoded(words, corpus), feels)
        return self.fit_encoded(corpus, words.to_pylist(), np.split(given.words, given.starts[1:])[:-1])

    def fit_encoded(
        self,
        corpus: Corpus,
        vocabulary: list[str],
        seeds: Sequence[np.ndarray] = (),
        hints: Hints = NO_HINTS,
    ) -> Self:
        """Fit the model on a corpus and seeds whose words are indices into `vocabulary`."""
        self.count = len(seeds) + self.facets
        if self.facets < 0 or self.count < 1 or not (0 < self.background_weight < 1 and 0 < self.decay <= 1):
            raise ValueError("TSM needs at least one facet, and a background weight and a decay between 0 and 1.")
        self.vocabulary = vocabulary
        self.corpus = corpus
        uses = np.bincount(corpus.words, minlength=len(vocabulary)).astype(float)
        self.background_words = normalised(uses)
        words, seeded = pa.array(vocabulary, pa.large_string()), np.zeros(len(vocabulary), bool)
        for group in seeds:
            seeded[group] = True
        sentiments = sentiment_priors(words, self.background_words * ~(seeded | hints.is_thing))
        # EM keeps a zero at zero, so no facet ever gains a sentiment word, or another facet's anchor.
        is_open = (~is_sentiment_word(words) | hints.is_thing) & ~seeded
        self.anchors = [
            *seeds,
            *find_anchors(corpus, is_open * hints.interest, list(seeds), self.facets, hints.is_telling),
        ]

        anchored = np.zeros((self.count, len(vocabulary)))
        for facet, group in enumerate(self.anchors):
            anchored[facet, group] = 1
        has = incidence(corpus, len(vocabulary))
        starts_in = has @ anchored.T > 0
        noise = np.random.default_rng(self.seed).exponential(size=anchored.shape) * self.background_words
        facets = (normalised(starts_in.T @ has) + normalised(noise) / 10) * (is_open & ~anchored.any(axis=0))
        facets += normalised(anchored * uses)
        strengths = np.vstack([self.seed_strength * anchored * uses, self.prior_strength * uses.sum() * sentiments])
        # A post starts on the facets whose anchors it contains. If it has none, it starts on those without anchors.
        is_spare = np.outer(~starts_in.any(axis=1), np.arange(self.count) >= len(self.anchors))
        weights = np.c_[starts_in | is_spare, np.full((size(corpus), 2), 0.5)]
        return self.estimate(normalised(weights), np.vstack([normalised(facets), sentiments]), strengths)

    def estimate(self, weights: np.ndarray, models: np.ndarray, pseudo_counts: np.ndarray) -> Self:
        """Run EM from the given mixing weights and word models.

        `weights` has shape (posts, components), and the other two have shape (components, words). The components are
        the facets, then the positive and the negative model.
        """
        background = self.background_words * self.background_weight / (1 - self.background_weight)
        self.pseudo_counts = _columns(pseudo_counts)
        self.mixture = Mixture(
            _columns(weights.T), _columns(models), background.astype(np.float32), _columns(0 * models)
        )
        self.strength, self._priors = 1.0, np.flatnonzero(self.pseudo_counts)
        self.objective = [self.step() for _ in range(self.steps)]
        return self

    def step(self) -> float:
        """Run one EM step, and return the log posterior, up to a constant, that the parameters had before it."""
        prior = self.pseudo_counts.take(self._priors) @ np.log(self.mixture.words.take(self._priors), dtype=float)
        vectors = tuple(range(0, self.pseudo_counts.shape[1], WIDTH))
        likelihood = em_step(self.corpus, self.mixture, self.pseudo_counts, self.strength, vectors)
        posterior = likelihood + len(self.corpus.words) * np.log1p(-self.background_weight) + self.strength * prior
        self.strength *= self.decay
        return float(posterior)

    @property
    def facet_words(self) -> np.ndarray:
        """The facets' probabilities θj of each word of `vocabulary`, with shape (facets, words)."""
        return self.mixture.words[:, : self.count].T

    @property
    def sentiment_words(self) -> np.ndarray:
        """The positive and the negative model, θP and θN, over `vocabulary`, with shape (2, words)."""
        return self.mixture.words[:, self.count : self.count + 2].T

    @property
    def post_facets(self) -> np.ndarray:
        """Each post's distribution π over facets, with shape (posts, facets). It is zero for a post on no facet."""
        return normalised(self.mixture.posts[:, : self.count])

    @property
    def facet_sentiments(self) -> np.ndarray:
        """Each facet's positive and negative coverage, S(j, P) and S(j, N) of section 3.5, with shape (facets, 2)."""
        return normalised(self.post_facets.T) @ self.mixture.posts[:, self.count : self.count + 2]

    def top_words(self, count: int = 10) -> list[list[str]]:
        """Return the `count` most probable words of each facet."""
        return top_words(self.facet_words, self.vocabulary, count)


def _columns(rows: np.ndarray) -> np.ndarray:
    """Return `rows` transposed, as float32, and padded with zeros to whole vectors, which is the kernel's layout.

    Arrow allocates the memory because it aligns its buffers to a cache line.
    """
    shape = rows.shape[1], padded(len(rows))
    columns = np.frombuffer(pa.allocate_buffer(4 * shape[0] * shape[1]), np.float32).reshape(shape)
    columns[:, len(rows) :] = 0
    columns[:, : len(rows)] = rows.T
    return columns
