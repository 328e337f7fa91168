"""Candidates → stories. A story is significantly more common than in the background, and apart from the others."""

from typing import NamedTuple

import numpy as np

from sentivar_spark.models.chain import normalised
from sentivar_spark.stories.candidates import Candidates
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.subjects import Rules, grow

# Subjects are picked from thousands of words for their lean to the foreground, so the usual 5% would pass noise.
CHANCE = 1e-5
LONG = 35  # Different content words in a text, on average
FALSE_DISCOVERIES, FEWEST_DOCUMENTS, MOST_KEYWORDS = 0.05, 5, 100
MOSTLY_NEW = 0.75  # Four times as common as in the background
RISEN = 0.001
SAME_TEXTS, SAME_WORDS, COMMON_WORDS = 0.3, 0.25, 0.15
MEDLEY, SMALLEST_PART = 0.6, 0.1


class Stories(NamedTuple):
    rules: Rules
    of_rule: np.ndarray  # A story may have several rules, and a text belongs by the one that it scores highest on.

    def assign(self, scores: np.ndarray) -> np.ndarray:
        """Each text's story, or -1, from its scores on the rules."""
        return np.append(-1, self.of_rule)[np.c_[np.zeros(len(scores)), scores].argmax(axis=1)]


class Subjects(NamedTuple):
    rules: Rules
    belongs: np.ndarray  # text × subject
    bar: float  # The greatest chance that passes.
    related: np.ndarray  # subject × subject: whether they are one story.
    usable: np.ndarray  # by subject


def verified_stories(evidence: Evidence, candidates: Candidates) -> Stories:
    """Make subjects of the candidates, and keep those that add something that chance can't explain, surest first."""
    is_long = np.diff(evidence.words.indptr).mean() > LONG
    rules, belongs, bar, related, usable = (_keyword_subjects if is_long else _grown_subjects)(evidence, candidates)
    chances = evidence.chance(belongs)
    story_of: dict[int, int] = {}
    free = np.ones(len(belongs), bool)
    for subject in np.argsort(chances, kind="stable").tolist():
        if usable[subject] and max(chances[subject], evidence.chance(belongs[:, [subject]], among=free)[0]) <= bar:
            kin = (story for other, story in story_of.items() if related[subject, other] or related[other, subject])
            story_of[subject] = next(kin, len(set(story_of.values())))
            free &= ~belongs[:, subject]
    return Stories(rules.only(list(story_of)), np.array(list(story_of.values()), int))


def every_candidate(candidates: Candidates) -> Stories:
    """The paper's rule: a text goes to its main candidate if over half of its words are the foreground's.

    The words' shares stand in for RCB-LDA's own draws, in which a background post can never have a candidate.
    """
    shares = candidates.word_shares
    present = shares.sum(axis=1, keepdims=True) - 0.5 + 1e-6 * shares
    return Stories(Rules(present, 0 * shares, np.zeros(shares.shape[1]), 1), np.arange(shares.shape[1]))


def _grown_subjects(evidence: Evidence, candidates: Candidates) -> Subjects:
    """Each candidate's word that rose most starts a subject, which then grows.

    A subject starts from the texts of both sides that have this word. Starting from RCB-LDA's texts, which are all of
    the foreground, would find a lean even in noise.
    """
    shares = candidates.word_shares
    own = (shares > 0) & (shares == shares.max(axis=1, keepdims=True))
    anchors = np.unique(np.where(own, evidence.word_chances[:, None], np.inf).argmin(axis=0))
    rules, belongs = grow(evidence, evidence.words[:, anchors].toarray())
    shared = _shared_texts(evidence, belongs)
    related = (np.maximum(shared, shared.T) >= SAME_TEXTS) | _same_words(evidence, belongs)
    usable = [not _is_medley(shares, related) for shares in shared * (evidence.chance(belongs) <= CHANCE)]
    return Subjects(rules, belongs, CHANCE, related, np.array(usable))


def _keyword_subjects(evidence: Evidence, candidates: Candidates) -> Subjects:
    """Long documents share so many rare words that a grown subject would swallow unrelated ones.

    Each of the candidates' words that is mostly new, and passes Benjamini and Hochberg's test, is a subject by itself.
    """
    tested = evidence.words.sum(axis=0) >= FEWEST_DOCUMENTS
    ordered = np.sort(evidence.word_chances[tested])
    bar = ordered[ordered <= FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1) / len(ordered)].max(initial=0)
    passes = (
        tested & (evidence.word_chances <= bar) & (evidence.newness > MOSTLY_NEW) & candidates.word_shares.any(axis=1)
    )
    words = np.flatnonzero(passes)
    words = words[np.argsort(evidence.word_chances[words], kind="stable")[:MOST_KEYWORDS]]
    present = np.zeros((len(passes), len(words)))
    present[words, np.arange(len(words))] = evidence.newness[words]
    belongs = evidence.words[:, words].toarray() > 0
    by_chance = evidence.foreground @ belongs / evidence.foreground.sum()
    related = _shared_texts(evidence, belongs) >= by_chance + SAME_TEXTS * (1 - by_chance)
    return Subjects(
        Rules(present, 0 * present, np.zeros(len(words)), 1), belongs, bar, related, np.ones(len(words), bool)
    )


def _shared_texts(evidence: Evidence, belongs: np.ndarray) -> np.ndarray:
    """Subject × subject: the share of the first's foreground that is also the second's."""
    both = (belongs.T * evidence.foreground) @ belongs
    return both / np.maximum(both.diagonal(), 1e-9)[:, None]


def _same_words(evidence: Evidence, belongs: np.ndarray) -> np.ndarray:
    """Subject × subject: whether they have a good part of their risen words in common. Shared anger doesn't count."""
    risen = (evidence.newness > 0.5) & (evidence.word_chances < RISEN) & (evidence.valences == 0)
    rates = normalised(belongs.T * evidence.foreground) @ evidence.words[:, np.flatnonzero(risen)]
    common = rates @ rates.T  # How many a text of each can be expected to share
    return common >= np.maximum(COMMON_WORDS, SAME_WORDS * np.sqrt(np.outer(common.diagonal(), common.diagonal())))


def _is_medley(shares: np.ndarray, related: np.ndarray) -> bool:
    """Whether unrelated subjects hold most of this one, as when it grew from a word that several events share."""
    parts = [part for part in np.argsort(-shares, kind="stable") if SMALLEST_PART < shares[part] < 1 - SMALLEST_PART]
    for first in range(len(parts)):  # The largest part may be a medley too, and so related to all the rest.
        apart: list[int] = []
        for part in parts[first:]:
            apart += [] if related[part, apart].any() else [part]
        if len(apart) > 1 and shares[apart].sum() > MEDLEY:
            return True
    return False
