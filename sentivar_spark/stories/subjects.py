"""Turning candidates into distinct subjects that are significantly more common than in the background."""

from typing import NamedTuple

import numpy as np

from sentivar_spark.models.chain import normalised
from sentivar_spark.stories.candidates import Candidates
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.growth import grow, seeds_by_meaning
from sentivar_spark.stories.rules import Rule, best_columns
from sentivar_spark.stories.tuning import TUNING, Reach


class Effort(NamedTuple):
    """How hard a search looks for subjects."""

    reach: Reach
    highest_p_value: float = 1
    """A candidate is grown only if the rise of its word is this unlikely."""
    seeks_meanings: bool = True
    """Whether subjects also start from texts that are alike in meaning."""


def tested_rules(evidence: Evidence, candidates: Candidates, effort: Effort) -> list[Rule]:
    """Return a rule for each subject that chance can't explain, surest first."""
    if np.diff(evidence.words.indptr).mean() > TUNING.long_document:
        return _keyword_rules(evidence, candidates)
    words, reach = _anchor_words(evidence, candidates, effort.highest_p_value), effort.reach
    has_word = evidence.words[:, words].toarray() > 0
    seeds = np.c_[has_word, seeds_by_meaning(evidence)] if effort.seeks_meanings else has_word
    if not seeds.shape[1]:
        return []
    grown = grow(evidence, seeds, reach)
    lone = np.arange(len(words) if reach.lone_words else 0)
    all_rules = grown.rules + [Rule.of_words(evidence.stems[[at]], np.array([TUNING.word_score])) for at in words[lone]]
    scores = np.c_[grown.scores, np.where(has_word[:, lone], TUNING.word_score, -1)]
    members, is_grown = scores > 0, np.arange(len(all_rules)) < len(grown.rules)
    luck = np.where(is_grown, reach.luck, 1)

    shared = _shared_texts(evidence, members)
    related = (np.maximum(shared, shared.T) >= reach.same_texts) | _have_same_words(evidence, members, reach.same_words)
    related |= _meaning_cosines(evidence, members) >= reach.same_meaning
    of_sure_subjects = shared * (is_grown & (evidence.p_values(members) * luck <= TUNING.subject_p_value))
    usable = np.array([not _is_medley(shares, related) for shares in of_sure_subjects])
    groups = _distinct_groups(evidence, members & usable, related, TUNING.subject_p_value, luck)
    if all(len(group) == 1 for group in groups):
        return [all_rules[subject] for (subject,) in groups]
    group_of_text = best_columns(np.column_stack([scores[:, group].max(axis=1) for group in groups]))
    regrown = grow(evidence, group_of_text[:, None] == np.arange(len(groups)), reach, are_distinct=True).rules
    return [rule if len(group) > 1 else all_rules[group[0]] for group, rule in zip(groups, regrown, strict=True)]


def _anchor_words(evidence: Evidence, candidates: Candidates, highest_p_value: float) -> np.ndarray:
    """Return the word of each candidate that rose most. The texts of both sides that have it start a subject.

    Starting from RCB-LDA's own texts, which are all of the foreground, would find a lean even in noise.
    """
    shares = candidates.word_shares
    is_own = (shares > 0) & (shares == shares.max(axis=1, keepdims=True))
    anchors = np.unique(np.where(is_own, evidence.word_p_values[:, None], np.inf).argmin(axis=0))
    return anchors[evidence.word_p_values[anchors] <= highest_p_value]


def _distinct_groups(
    evidence: Evidence, members: np.ndarray, related: np.ndarray, bar: float, luck: np.ndarray | float = 1
) -> list[list[int]]:
    """Group the subjects that pass the test even without the texts of surer ones. Related subjects share a group.

    Each subject's p-value is multiplied by its `luck`.
    """
    p_values, is_free = evidence.p_values(members) * luck, np.ones(len(members), bool)
    bars = np.broadcast_to(bar / luck, len(p_values))
    groups: list[list[int]] = []
    for subject in np.argsort(p_values, kind="stable").tolist():
        if p_values[subject] <= bar and evidence.p_values(members[:, [subject]], among=is_free)[0] <= bars[subject]:
            kin = [group for group in groups if related[subject, group].any() or related[group, subject].any()]
            if kin:
                kin[0].append(subject)
            else:
                groups.append([subject])
            is_free &= ~members[:, subject]
    return groups


def _keyword_rules(evidence: Evidence, candidates: Candidates) -> list[Rule]:
    """Make subjects of single words. Long documents share so many rare words that a grown one would swallow others.

    A candidate's word is a subject if it is mostly new and passes Benjamini and Hochberg's test.
    """
    p_values, is_tested = evidence.word_p_values, evidence.words.sum(axis=0) >= TUNING.fewest_documents
    ordered = np.sort(p_values[is_tested])
    bar = ordered[ordered <= TUNING.false_discoveries * np.arange(1, len(ordered) + 1) / len(ordered)].max(initial=0)
    is_new = (p_values <= bar) & (evidence.newness > TUNING.keyword_newness)
    words = np.flatnonzero(is_tested & is_new & candidates.word_shares.any(axis=1))
    words = words[np.argsort(p_values[words], kind="stable")[: TUNING.most_keywords]]
    members = evidence.words[:, words].toarray() > 0
    by_chance = evidence.foreground @ members / evidence.foreground.sum()
    related = _shared_texts(evidence, members) >= by_chance + TUNING.wide.same_texts * (1 - by_chance)
    groups = [words[group] for group in _distinct_groups(evidence, members, related, bar)]
    return [Rule.of_words(evidence.stems[group], evidence.newness[group]) for group in groups]


def _shared_texts(evidence: Evidence, members: np.ndarray) -> np.ndarray:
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


def _is_medley(shares: np.ndarray, related: np.ndarray) -> bool:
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
