"""Telling whether two subjects of one fit are the same thing, and whether one subject is really several."""

from itertools import combinations

import numpy as np

from sentivar_spark.models.chain import normalised
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.tuning import TUNING, Reach


def relations(evidence: Evidence, members: np.ndarray, reach: Reach) -> np.ndarray:
    """Mark the pairs of subjects that share texts, risen words or meaning. `members` has a column for each subject."""
    shared = shared_texts(evidence, members)
    has_same_texts = np.maximum(shared, shared.T) >= reach.same_texts
    has_same_meaning = _meaning_cosines(evidence, members) >= reach.same_meaning
    return has_same_texts | has_same_meaning | _have_same_words(evidence, members, reach.same_words)


def halves(evidence: Evidence, members: np.ndarray) -> list[np.ndarray]:
    """Return the two unrelated events that a subject's texts divide into by their words, or none.

    All that is new attracts a growing subject, so one word that two events share can lead it from one into the other.
    """
    weights = members * evidence.foreground
    shares = weights @ evidence.words / max(weights.sum(), 1e-9)
    words = np.flatnonzero((shares >= TUNING.smallest_half) & (evidence.word_p_values <= TUNING.subject_p_value))
    words = words[np.argsort(-shares[words], kind="stable")]
    has_word = (evidence.words[:, words].toarray() > 0) & members[:, None]
    related = relations(evidence, has_word, TUNING.wide)
    for one, other in combinations(range(len(words)), 2):
        if not related[one, other] and shares[words[[one, other]]].sum() >= TUNING.both_halves:
            return [has_word[:, one], has_word[:, other]]
    return []


def shared_texts(evidence: Evidence, members: np.ndarray) -> np.ndarray:
    """Return a row for each subject, with the share of its foreground texts that each other subject has too."""
    both = (members.T * evidence.foreground) @ members
    return both / np.maximum(both.diagonal(), 1e-9)[:, None]


def _have_same_words(evidence: Evidence, members: np.ndarray, cosine: float) -> np.ndarray:
    """Mark the pairs of subjects that share a good part of their risen words. Words of feeling don't count."""
    is_neutral = evidence.texts.valences[evidence.vocabulary] == 0
    risen = np.flatnonzero((evidence.newness > 0.5) & (evidence.word_p_values < TUNING.risen_p_value) & is_neutral)
    rates = normalised(members.T * evidence.foreground) @ evidence.words[:, risen]
    common = rates @ rates.T  # How many risen words a text of each can be expected to share.
    cosine_bar = cosine * np.sqrt(np.outer(common.diagonal(), common.diagonal()))
    return common >= np.maximum(TUNING.common_words, cosine_bar)


def _meaning_cosines(evidence: Evidence, members: np.ndarray) -> np.ndarray:
    """Return the cosine between each two subjects' sums of vectors, over their texts in the foreground."""
    sums = (members.T * evidence.foreground) @ evidence.meanings.vectors
    units = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
    return units @ units.T


def is_medley(shares: np.ndarray, related: np.ndarray) -> bool:
    """Return whether unrelated subjects hold most of this one, as when it grew from a word that they share."""
    is_part = (shares > TUNING.smallest_part) & (shares < 1 - TUNING.smallest_part)
    parts = [part for part in np.argsort(-shares, kind="stable") if is_part[part]]
    for first in range(len(parts)):  # The largest part may be a medley too, and so be related to all the rest.
        unrelated: list[int] = []
        for part in parts[first:]:
            if not related[part, unrelated].any():
                unrelated.append(part)
        if len(unrelated) > 1 and shares[unrelated].sum() > TUNING.medley:
            return True
    return False
