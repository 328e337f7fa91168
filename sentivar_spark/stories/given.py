"""The user's own candidates, counted in both collections (Tan et al. 2014, section 4.5)."""

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from sentivar_spark.models.chain import normalised
from sentivar_spark.stories.candidates import associate
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.method import Method
from sentivar_spark.stories.wording import Wording, put_in_words
from sentivar_spark.text.content import in_vocabulary
from sentivar_spark.text.tokens import tokenise
from sentivar_spark.text.vocabulary import incidence

ENOUGH = 0.5  # Of the weight of a candidate's most telling word
SHARE = 0.2  # The paper's threshold on γ
LONG = 20  # Content words
FEWEST_TEXTS = 5


class CandidateScorer(msgspec.Struct, tag=True):
    stems: list[str]
    weights: np.ndarray  # word × candidate

    def assign(self, tokens: pa.Array) -> pd.DataFrame:
        """A row for each post and candidate of it, indexed by the post's place."""
        post, story = np.nonzero(self.belonging(incidence(in_vocabulary(tokens, self.stems), len(self.stems))))
        return pd.DataFrame({"story": story}, index=post).reindex(columns=["story", "angle", "subject"], fill_value=-1)

    def belonging(self, words: sparse.csr_array) -> np.ndarray:
        """Text × candidate. A short text has one candidate at most, and a long one may have several."""
        scores = words @ self.weights
        is_main = np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]
        is_long = np.diff(words.indptr)[:, None] >= LONG
        return (scores >= ENOUGH) & (is_main | (is_long & (normalised(scores) > SHARE)))


def fit_given(evidence: Evidence, method: Method) -> tuple[dict[int, Wording], CandidateScorer]:
    """A candidate is known by its own rarer words, and by those that RCB-LDA gives it and that keep their company."""
    stems, words = evidence.vocabulary.stems, evidence.words
    candidates = in_vocabulary(tokenise(pa.array(method.candidates)), stems)
    shares, _ = associate(evidence, candidates, None, method)
    own = incidence(candidates, len(stems)).toarray().T
    texts = words.sum(axis=0)[:, None]
    keeps_company = (words.T @ (words @ own > 0) > 0.8 * texts) & (texts >= FEWEST_TEXTS) & (shares > 0.5)
    weights = normalised(own) * np.log1p(words.shape[0] / texts) * (1 + shares)
    weights = np.where(own > 0, weights / np.maximum(weights.max(axis=0), 1e-9), keeps_company * ENOUGH / 2)
    scorer = CandidateScorer(stems, weights)

    wordings = {}
    for number, (text, members) in enumerate(zip(method.candidates, scorer.belonging(words).T, strict=True)):
        found = put_in_words(evidence, members, weights[:, number]) if members @ evidence.foreground else None
        wordings[number] = Wording(
            text, *((found.words, found.phrases, [found.text, *found.examples]) if found else ([], [], []))
        )
    return wordings, scorer
