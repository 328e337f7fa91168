"""Each facet's best negative, neutral and positive sentences (Mei et al. 2007, section 3.5 and table 6)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from sentivar_kernels.corpus import take
from sentivar_spark.facets.passages import Passages
from sentivar_spark.models.tsm import TSM
from sentivar_spark.sentiment import SENTIMENTS
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.text.negation import NOT, signs
from sentivar_spark.text.readability import readability
from sentivar_spark.text.tokens import split
from sentivar_spark.text.vocabulary import incidence, sum_by_post

SHORTLIST = 15  # For each example
SMOOTHING = 0.5
ALIKE, DOUBTFUL = 0.6, 0.2


class Example(NamedTuple):
    sentiment: str
    text: str
    post: str  # The whole text that it is from


def best_sentences(
    posts: pd.DataFrame, sentences: Passages, model: TSM, belongs: np.ndarray, labeller: Labeller, count: int
) -> Iterator[list[Example]]:
    """`count` of each sentiment, for each facet. A sentence is shown only where TSM and the labeller agree on it."""
    corpus = model.corpus
    has = incidence(corpus, len(model.vocabulary))
    nearness = _nearness(has, np.vstack([model.facet_words, model.sentiment_words]), model.background_words)
    feeling = nearness[:, -2] - nearness[:, -1]
    polarity = 1 + np.sign(feeling).astype(int)  # Its place in SENTIMENTS

    shortlists = []
    for facet, members in enumerate(belongs.T):
        merit = nearness[:, facet] * np.minimum(np.diff(has.indptr), 4)  # The score favours the shortest.
        for place in range(len(SENTIMENTS)):
            rows = np.flatnonzero(members & (polarity == place))
            rows = rows[np.argsort(-merit[rows], kind="stable")[: SHORTLIST * count]]
            shortlists.append(pd.DataFrame({"facet": facet, "row": rows, "merit": merit[rows]}))
    listed = pd.concat(shortlists, ignore_index=True)
    rows = listed["row"].to_numpy()
    texts, own = sentences.texts.take(rows), posts.iloc[sentences.posts[rows]]
    labels = labeller.label_parts(texts, posts["target"].iloc[0], own["sentiment"].to_numpy(object))
    listed = listed.assign(sentiment=labels, text=texts.to_pylist(), post=own["text"].to_numpy())
    listed["merit"] *= (
        listed["text"].map(readability).astype(float) * labeller.certainty(sentences.tokens.take(rows)) ** 3
    )
    # The labeller stumbles on "never gave me any problems", where the negation is too far off to be marked.
    is_marked = sum_by_post(corpus, np.array([word.startswith(NOT) for word in model.vocabulary]))[rows] > 0
    vocabulary, listed_corpus = split(sentences.tokens.take(rows))
    listed["merit"] *= np.where((sum_by_post(listed_corpus, signs(vocabulary)[0]) > 0) & ~is_marked, DOUBTFUL, 1)
    listed = listed[labels == np.array(SENTIMENTS)[polarity[rows]]].sort_values("merit", ascending=False, kind="stable")

    for facet in range(belongs.shape[1]):
        examples: list[Example] = []
        for sentiment in SENTIMENTS:
            shown: list[set[int]] = []
            for row in listed[(listed["facet"] == facet) & (listed["sentiment"] == sentiment)].itertuples():
                words = set(take(corpus, np.array([row.row])).words.tolist())
                if all(len(words & other) < ALIKE * len(words | other) for other in shown):
                    shown.append(words)
                    examples.append(Example(sentiment, row.text, row.post))
                if len(shown) == count:
                    break
        yield examples


def _nearness(has: sparse.csr_array, models: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Sentence × model: −D(model ‖ the sentence's smoothed model), less what is the same for all sentences."""
    lengths = np.diff(has.indptr)
    shares = 1 / np.repeat(lengths, lengths) / background[has.indices].clip(1e-12)
    gains = sparse.csr_array((np.log1p((1 - SMOOTHING) / SMOOTHING * shares), has.indices, has.indptr), has.shape)
    return gains @ models.T
