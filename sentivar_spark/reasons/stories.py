"""Candidates → stories. A story is significantly more common than in the background, and apart from the others."""

from typing import NamedTuple

import numpy as np

from sentivar_spark.reasons.candidates import Candidates
from sentivar_spark.reasons.evidence import Evidence
from sentivar_spark.reasons.subjects import Rules, grow

# Subjects are picked from thousands of words for their lean to the foreground, so the usual 5% would pass noise.
CHANCE = 1e-5
SAME_STORY = 0.3


class Stories(NamedTuple):
    rules: Rules
    of_rule: np.ndarray  # A story may have several rules, and a text belongs by the one that it scores highest on.

    def assign(self, scores: np.ndarray) -> np.ndarray:
        """Each text's story, or -1, from its scores on the rules."""
        return np.append(-1, self.of_rule)[np.c_[np.zeros(len(scores)), scores].argmax(axis=1)]


def verified_stories(evidence: Evidence, candidates: Candidates) -> Stories:
    """Grow a subject from each candidate, and keep those that add something that chance can't explain, surest first."""
    rules, belongs = grow(evidence, evidence.words[:, _anchors(evidence, candidates)].toarray())
    chances = evidence.chance(belongs)
    story_of_text = np.full(len(belongs), -1)
    kept: dict[int, int] = {}
    for subject in np.argsort(chances, kind="stable"):
        texts, free = belongs[:, subject], story_of_text < 0
        if max(chances[subject], evidence.chance(texts[:, None], among=free)[0]) < CHANCE:
            overlaps = np.bincount(story_of_text[texts] + 1, evidence.foreground[texts], minlength=2)
            is_known = overlaps[1:].max() >= SAME_STORY * overlaps.sum()
            kept[subject] = int(overlaps[1:].argmax()) if is_known else len(set(kept.values()))
            story_of_text[texts & free] = kept[subject]
    return Stories(rules.only(list(kept)), np.array(list(kept.values()), int))


def every_candidate(candidates: Candidates) -> Stories:
    """The paper's rule: a text goes to its main candidate if over half of its words are the foreground's.

    The words' shares stand in for RCB-LDA's own draws, in which a background post can never have a candidate.
    """
    shares = candidates.word_shares
    present = shares.sum(axis=1, keepdims=True) - 0.5 + 1e-6 * shares
    return Stories(Rules(present, 0 * shares, np.zeros(shares.shape[1]), 1), np.arange(shares.shape[1]))


def _anchors(evidence: Evidence, candidates: Candidates) -> np.ndarray:
    """Of each candidate's own words, the one that rose most.

    A subject starts from the texts of both sides that have this word. Starting from RCB-LDA's texts, which are all of
    the foreground, would find a lean even in noise.
    """
    shares = candidates.word_shares
    own = (shares > 0) & (shares == shares.max(axis=1, keepdims=True, initial=0))
    return np.unique(np.where(own, evidence.word_chances[:, None], np.inf).argmin(axis=0))
