"""FB-LDA proposes reason candidates, and RCB-LDA associates the foreground with them (Tan et al. 2014, section 2.3)."""

from typing import NamedTuple

import numpy as np

from sentivar_kernels.corpus import Corpus, take
from sentivar_spark.models import FBLDA, RCBLDA
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.method import Method
from sentivar_spark.text.vocabulary import size

TOPICS = 20
STARTED_TOPICS = 12
SIMILAR = 0.8  # Section 4.2.2
FEWEST_WORDS = 3


class Candidates(NamedTuple):
    topics: FBLDA
    rows: np.ndarray  # By candidate: its text's row in the evidence.
    of_topic: np.ndarray  # By foreground topic: its candidate, or -1.
    word_shares: np.ndarray  # word × candidate: the share of the word's foreground tokens that RCB-LDA gives it.
    text_tokens: np.ndarray  # text × candidate: how many of the text's tokens RCB-LDA gives it.


def propose(evidence: Evidence, method: Method) -> Candidates:
    """Posts are too short for FB-LDA to find topics unaided, so by default they start from the words that rose most."""
    foreground, background = evidence.sides
    start = None if method.as_paper else _starting_topics(evidence)[foreground.words]
    topics = FBLDA(TOPICS, TOPICS, method.sweeps, method.seed)
    topics.fit_encoded(foreground, background, evidence.vocabulary.stems, start)
    rows, of_topic = _choose(evidence, topics)
    start = np.append(of_topic, -1)[np.minimum(topics.choices, TOPICS)]
    return Candidates(topics, rows, of_topic, *associate(evidence, take(evidence.corpus, rows), start, method))


def associate(
    evidence: Evidence, candidates: Corpus, start: np.ndarray | None, method: Method
) -> tuple[np.ndarray, np.ndarray]:
    """The `word_shares` and `text_tokens` of some candidates."""
    foreground, background = evidence.sides
    stems = evidence.vocabulary.stems
    word_shares, text_tokens = (
        np.zeros((len(stems), size(candidates))),
        np.zeros((len(evidence.texts), size(candidates))),
    )
    if size(candidates):
        model = RCBLDA(max(TOPICS, size(candidates)), TOPICS, method.sweeps, method.seed)
        model.fit_encoded(foreground, background, candidates, stems, start)
        word_shares = (
            model.associated_words / np.maximum(np.bincount(foreground.words, minlength=len(stems)), 1)[:, None]
        )
        text_tokens[evidence.foreground > 0] = model.associated_tokens
    return word_shares, text_tokens


def similarity(evidence: Evidence, row: int, others: list[int]) -> np.ndarray:
    """Equation 13, between one text and each of some others."""
    words, starts = evidence.words.indices, evidence.words.indptr
    own, *rest = (set(words[starts[at] : starts[at + 1]].tolist()) for at in (row, *others))
    return np.array([2 * len(own & other) / max(len(own) + len(other), 1) for other in rest])


def _starting_topics(evidence: Evidence) -> np.ndarray:
    """By word: the foreground topic that its tokens start in, or -1."""
    topics = np.full(len(evidence.vocabulary.stems), -1)
    leading = np.argsort(evidence.word_chances, kind="stable")[:STARTED_TOPICS]
    topics[leading] = np.arange(len(leading))
    return topics


def _choose(evidence: Evidence, topics: FBLDA) -> tuple[np.ndarray, np.ndarray]:
    """Each topic's most relevant post by equation 2. Posts of very few words are junk, and similar ones are merged."""
    posts = np.flatnonzero(evidence.foreground)
    words = evidence.words[posts]
    lengths = np.diff(words.indptr)
    relevance = (words @ topics.foreground_words.T) * (lengths >= min(FEWEST_WORDS, lengths.max()))[:, None]
    rows: list[int] = []
    of_topic = np.full(TOPICS, -1)
    for topic in np.argsort(-topics.foreground_tokens, kind="stable"):
        if topics.foreground_tokens[topic]:
            row = int(posts[relevance[:, topic].argmax()])
            alike = np.flatnonzero(similarity(evidence, row, rows) >= SIMILAR)
            of_topic[topic] = alike[0] if len(alike) else len(rows)
            rows += [] if len(alike) else [row]
    return np.array(rows, int), of_topic
