"""Turning candidates into distinct subjects that are significantly more common than in the background."""

from typing import NamedTuple

import numpy as np

from sentivar_spark.stories.candidates import Candidates
from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.growth import Grown, grow, seeds_by_meaning
from sentivar_spark.stories.likeness import halves, is_medley, relations, shared_texts
from sentivar_spark.stories.rules import Rule, best_columns
from sentivar_spark.stories.tuning import TUNING, Reach


class Effort(NamedTuple):
    """How hard a search looks for subjects."""

    reach: Reach
    highest_p_value: float = 1
    """A candidate is grown only if its anchor word's p-value is at most this."""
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

    related, is_sure = relations(evidence, members, reach), evidence.p_values(members) * luck <= TUNING.subject_p_value
    usable = np.array(
        [not is_medley(shares, related) for shares in shared_texts(evidence, members) * (is_grown & is_sure)]
    )
    groups = _distinct_groups(evidence, members & usable, related, TUNING.subject_p_value, luck)
    return _rules_of_groups(evidence, Grown(all_rules, scores), groups, reach) if groups else []


def _rules_of_groups(evidence: Evidence, subjects: Grown, groups: list[list[int]], reach: Reach) -> list[Rule]:
    """Return a rule for each group of subjects, or two if it holds two events. A lone subject keeps its own."""
    group_of_text = best_columns(np.column_stack([subjects.scores[:, group].max(axis=1) for group in groups]))
    seeds: list[np.ndarray] = []
    kept: list[Rule | None] = []
    for number, group in enumerate(groups):
        parts = halves(evidence, group_of_text == number) or [group_of_text == number]
        seeds += parts
        kept += [subjects.rules[group[0]]] if len(group) == len(parts) == 1 else [None] * len(parts)
    regrown = kept if all(kept) else grow(evidence, np.column_stack(seeds), reach, are_distinct=True).rules
    return [rule for own, new in zip(kept, regrown, strict=True) if (rule := own or new)]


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
    related = shared_texts(evidence, members) >= by_chance + TUNING.wide.same_texts * (1 - by_chance)
    groups = [words[group] for group in _distinct_groups(evidence, members, related, bar)]
    return [Rule.of_words(evidence.stems[group], evidence.newness[group]) for group in groups]
