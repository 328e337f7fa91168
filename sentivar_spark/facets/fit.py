"""The facets of a set of posts: fitted on a sample, then frozen so that they can count every post."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.models.chain import top_words
from sentivar_spark.models.tsm import TSM, fold_in
from sentivar_spark.reasons.evidence import Evidence
from sentivar_spark.text.content import in_vocabulary

WORDS = 10
TEXTS_PER_FACET = 50


class Facet(NamedTuple):
    words: list[str]
    positive_coverage: float  # S(j, P)
    negative_coverage: float  # S(j, N)


class FacetScorer(NamedTuple):
    stems: list[str]
    words: np.ndarray
    background: np.ndarray
    facets: int

    def assign(self, tokens: pa.Array) -> np.ndarray:
        """Each post's main facet, or -1."""
        return fold_in(in_vocabulary(tokens, self.stems), self.words, self.background, self.facets)


def fit_facets(during: pd.DataFrame, before: pd.DataFrame, seed: int) -> tuple[list[Facet], FacetScorer | None]:
    """One TSM over both windows' posts, of all sentiments, with copies of a text counted once."""
    evidence = Evidence.gather(during, before)
    stems, spellings = evidence.vocabulary
    feelings = evidence.valences
    if feelings.all():
        return [], None
    count = int(np.clip(len(evidence.texts) // TEXTS_PER_FACET, 1, TSM.facets))
    model = TSM(count, seed=seed).fit_encoded(evidence.corpus, stems, feelings)
    lift = np.log(np.maximum(model.facet_words / model.mixture.background, 1))  # Words that every facet has name none.
    words = top_words(model.facet_words * lift, spellings, min(WORDS, int((feelings == 0).sum())))
    facets = [Facet(*facet) for facet in zip(words, *model.facet_sentiments.T.tolist(), strict=True)]
    return facets, FacetScorer(stems, model.mixture.words, model.mixture.background, count)
