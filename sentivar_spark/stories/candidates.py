"""FB-LDA proposes reason candidates, and RCB-LDA associates the foreground with them (Tan et al. 2014, section 2.3)."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentivar_kernels.corpus import Corpus
from sentivar_spark.models import FBLDA, RCBLDA
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.text.vocabulary import size

_WORDS_TRIED = 300  # The most risen words that are tried as the starts of topics.


class Sampling(NamedTuple):
    """How the two Gibbs samplers are run."""

    seed: int
    sweeps: int
    starts_from_words: bool = True
    """Whether topics start from the words that rose most. Posts are too short for FB-LDA to find topics unaided."""
    most_background: int | None = None
    """The most background texts that the samplers get, or None for all."""


class Candidates(NamedTuple):
    topics: FBLDA
    rows: np.ndarray
    """The row in the evidence of each candidate's text."""
    of_topic: np.ndarray
    """The candidate of each foreground topic, or -1."""
    word_shares: np.ndarray
    """The share of each word's foreground tokens that RCB-LDA gives each candidate, of shape (words, candidates)."""
    text_tokens: np.ndarray
    """The number of each text's tokens that RCB-LDA gives each candidate, of shape (texts, candidates)."""


def propose(evidence: Evidence, sampling: Sampling) -> Candidates:
    """Fit both models, with each foreground topic's most relevant text as a candidate."""
    foreground, background = _sides(evidence, sampling)
    start = _starting_topics(evidence)[foreground.words] if sampling.starts_from_words else None
    topics = FBLDA(TUNING.topics, TUNING.topics, sampling.sweeps, sampling.seed)
    topics.fit_encoded(foreground, background, evidence.spellings, start)
    rows, of_topic = _choose(evidence, topics)
    start = np.append(of_topic, -1)[np.minimum(topics.choices, TUNING.topics)]
    return Candidates(topics, rows, of_topic, *associate(evidence, evidence.corpus(rows), start, sampling))


def associate(
    evidence: Evidence, candidates: Corpus, start: np.ndarray | None, sampling: Sampling
) -> tuple[np.ndarray, np.ndarray]:
    """Fit RCB-LDA, and return the `word_shares` and `text_tokens` of some candidates."""
    texts, words = evidence.words.shape
    word_shares, text_tokens = np.zeros((words, size(candidates))), np.zeros((texts, size(candidates)))
    if size(candidates):
        foreground, background = _sides(evidence, sampling)
        model = RCBLDA(max(TUNING.topics, size(candidates)), TUNING.topics, sampling.sweeps, sampling.seed)
        model.fit_encoded(foreground, background, candidates, evidence.spellings, start)
        word_shares = model.associated_words / np.maximum(np.bincount(foreground.words, minlength=words), 1)[:, None]
        text_tokens[evidence.foreground > 0] = model.associated_tokens
    return word_shares, text_tokens


def similarity(words: sparse.csr_array, row: int, others: list[int]) -> np.ndarray:
    """Return the similarity of one text to each of some others, by equation 13."""
    own, *rest = (set(words.indices[words.indptr[at] : words.indptr[at + 1]].tolist()) for at in (row, *others))
    return np.array([2 * len(own & other) / max(len(own) + len(other), 1) for other in rest])


def _sides(evidence: Evidence, sampling: Sampling) -> tuple[Corpus, Corpus]:
    """Return the texts of both sides, each once. Rows are in the order of a hash, so the first are a fair sample."""
    background = np.flatnonzero(evidence.background)[: sampling.most_background]
    return evidence.corpus(np.flatnonzero(evidence.foreground)), evidence.corpus(background)


def _starting_topics(evidence: Evidence) -> np.ndarray:
    """Return the foreground topic in which each word's tokens start, or -1.

    Words that come together start one topic.
    """
    topics = np.full(len(evidence.vocabulary), -1)
    risen = np.argsort(evidence.word_p_values, kind="stable")[:_WORDS_TRIED]
    rows = np.flatnonzero(evidence.foreground)
    has_word, weights = evidence.words[rows][:, risen].tocsc(), evidence.foreground[rows]
    taken, started = np.zeros(len(rows), bool), 0
    for word, texts in zip(risen, np.split(has_word.indices, has_word.indptr[1:-1]), strict=True):
        if weights[texts] @ taken[texts] < TUNING.same_start * weights[texts].sum():
            topics[word], taken[texts] = started, True
            started += 1
        if started == TUNING.started_topics:
            break
    return topics


def _choose(evidence: Evidence, topics: FBLDA) -> tuple[np.ndarray, np.ndarray]:
    """Choose each topic's most relevant text by equation 2, and merge those that are similar."""
    texts = np.flatnonzero(evidence.foreground)
    words = evidence.words[texts]
    lengths = np.diff(words.indptr)
    is_long_enough = lengths >= min(TUNING.shortest_candidate, lengths.max())
    relevance = (words @ topics.foreground_words.T) * is_long_enough[:, None]
    rows: list[int] = []
    of_topic = np.full(TUNING.topics, -1)
    for topic in np.argsort(-topics.foreground_tokens, kind="stable"):
        if topics.foreground_tokens[topic]:
            row = int(texts[relevance[:, topic].argmax()])
            alike = np.flatnonzero(similarity(evidence.words, row, rows) >= TUNING.similar_candidates)
            of_topic[topic] = alike[0] if len(alike) else len(rows)
            if not len(alike):
                rows.append(row)
    return np.array(rows, int), of_topic
