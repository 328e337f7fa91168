"""Applying fitted facets to posts, to tell which facets each post speaks of and in what tone."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_kernels import hmm
from sentivar_kernels.corpus import Corpus
from sentivar_spark.facets.passages import Passages
from sentivar_spark.facets.seeds import Seed
from sentivar_spark.facets.terms import find_terms
from sentivar_spark.models.hmm import HMM
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.text.vocabulary import WordList, incidence, post_of_token, renumber, sum_by_post

SHORT = 280  # A post of up to this many characters is short.
_SENTIMENTS = {hmm.TOPIC: "neutral", hmm.POSITIVE: "positive", hmm.NEGATIVE: "negative"}


class FacetScorer(NamedTuple):
    """The part of a fit that is needed to count posts."""

    terms: list[str]
    seeds: tuple[Seed, ...]
    keys: np.ndarray  # The weight of each term for each facet, which is infinite for an anchor.
    hmm: HMM

    def encode(self, tokens: pa.Array) -> Corpus:
        posts, terms = find_terms(tokens, self.seeds)
        return renumber(posts.corpus, WordList(self.terms).places(terms.fill_null("")))

    def belonging(self, corpus: Corpus) -> np.ndarray:
        """Mark the facets of each passage: all whose anchors it has, or else the one whose key words weigh most."""
        scores = incidence(corpus, len(self.terms)) @ self.keys
        is_best = np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
        return np.isinf(scores) | (is_best & (scores > 0))

    def tally(self, posts: pd.DataFrame, labeller: Labeller) -> pd.DataFrame:
        """Return rows with a `post`'s index, a `facet` and a `sentiment`.

        Each has 1 in `posts`, or a count of `words`.
        """
        passages = Passages.of(posts, labeller, self.seeds)
        corpus = self.encode(passages.tokens)
        is_topical = self.hmm.emissions.shared[:, [hmm.POSITIVE, hmm.NEGATIVE]].sum(axis=1) == 0
        opinions = _opinions(posts, passages, self.belonging(corpus), sum_by_post(corpus, is_topical) == 0, labeller)
        return pd.concat([opinions.assign(posts=1, words=0), self._tagged(corpus, passages).assign(posts=0)])

    def _tagged(self, corpus: Corpus, passages: Passages) -> pd.DataFrame:
        """Count the words that the HMM tags.

        It puts every sentiment word in some facet, so one counts only near a topic word.
        """
        facets, kinds = self.hmm.decode(corpus)
        passage = post_of_token(corpus)
        stretch = np.cumsum((kinds == hmm.E) | (np.diff(passage, prepend=-1) > 0))
        is_about = np.bincount(stretch, kinds == hmm.TOPIC, 1)[stretch] > 0
        counted = is_about & (kinds < hmm.BACKGROUND) & (facets < self.keys.shape[1])
        tags = pd.DataFrame({"post": passages.posts[passage], "facet": facets, "sentiment": kinds})[counted]
        words = tags.value_counts(sort=False).rename("words").reset_index()
        return words.assign(sentiment=words["sentiment"].map(_SENTIMENTS))


def _opinions(
    posts: pd.DataFrame, passages: Passages, belongs: np.ndarray, has_no_topic: np.ndarray, labeller: Labeller
) -> pd.DataFrame:
    """Return each post's sentiment toward each of its facets, which is that of its sentences on the facet.

    A sentence with no topic, such as "I love it", goes with the one before it. A short post on no other facet is better
    judged whole, so its own label stands unless those sentences have the opposite one.
    """
    follows = np.r_[False, np.diff(passages.posts) == 0] & has_no_topic
    facet, passage = np.nonzero((belongs | (np.roll(belongs, 1, axis=0) & follows[:, None])).T)
    post = passages.posts[passage]
    edges = np.flatnonzero(np.diff(facet * len(posts) + post, prepend=-1, append=-1))
    post, facet = post[edges[:-1]], facet[edges[:-1]]
    sentiments = posts["sentiment"].to_numpy(object)[post]
    is_part = np.diff(edges) < np.bincount(passages.posts)[post]
    sentences = pa.LargeListArray.from_arrays(edges if len(edges) else [0], passages.texts.take(passage))
    parts = pc.binary_join(sentences.filter(is_part), pa.scalar("\n", pa.large_string()))
    own = labeller.label_parts(parts, posts["target"].iloc[0], sentiments[is_part])
    is_alone = (np.bincount(post)[post] == 1) & (posts["text"].str.len().to_numpy()[post] <= SHORT)
    is_opposite = (own != sentiments[is_part]) & (own != "neutral") & (sentiments[is_part] != "neutral")
    sentiments[is_part] = np.where(is_alone[is_part] & ~is_opposite, sentiments[is_part], own)
    return pd.DataFrame({"post": post, "facet": facet, "sentiment": sentiments})
