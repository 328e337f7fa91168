"""Growing a subject from a few texts to all that are on the same thing.

Each round learns a rule from the texts that belong so far, and applies it to all of them. The rule is naive Bayes on
which words a text has, plus the nearness of its vector to the subject's. It is learnt from what the foreground has
beyond the background, so a subject that both sides discuss alike comes to nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln, softmax

from sentivar_spark.stories.evidence import Evidence
from sentivar_spark.stories.rules import Rule, length_factors
from sentivar_spark.stories.tuning import TUNING, Reach


class _WordModel(NamedTuple):
    present: np.ndarray  # The weights of `Rule`, of shape (words, subjects).
    absent: np.ndarray
    scores: np.ndarray  # Each text's score with its own part left out, of shape (texts, subjects).


class _MeaningModel(NamedTuple):
    directions: np.ndarray  # Of shape (dimensions, subjects), for the whitened vectors.
    biases: np.ndarray
    scores: np.ndarray


class Grown(NamedTuple):
    rules: list[Rule]
    scores: np.ndarray
    """Each text's score, of shape (texts, subjects). A text is judged by what the other texts taught the rule, since it
    would fit a rule that had learnt its own rare words, and so let noise confirm itself."""


def grow(evidence: Evidence, seeds: np.ndarray, reach: Reach, are_distinct: bool = False) -> Grown:
    """Grow a subject from each column of `seeds`, which marks its first texts.

    Subjects that are known to be distinct compete for each text, so that none grows into another.
    """
    belonging, total = seeds.astype(float), evidence.foreground.sum()
    for rounds_left in reversed(range(reach.merged_rounds if are_distinct else reach.rounds)):
        excess = belonging * evidence.excess[:, None]
        sizes = np.clip(excess.sum(axis=0), min(1, 0.5 * total), 0.9 * total)
        words = _learn_words(evidence, excess, sizes)
        meanings = _learn_meanings(evidence, excess, sizes, reach.meaning_weight)
        priors = np.log(sizes / (total - sizes)) + TUNING.lenience
        scores = np.where(evidence.lengths[:, None] > 0, words.scores + meanings.scores + priors, -1e9)
        belonging = expit(scores) * (softmax(scores, axis=1) if are_distinct else 1)
        if rounds_left <= 1:  # The last rule learns only from texts that belong, since it favours those it learnt from.
            cuts = np.array([_best_cut(evidence, column, reach.lowest_cut) for column in scores.T])
            belonging *= scores > cuts

    directions, vector_biases = evidence.meanings.unwhitened(meanings.directions)
    rules = []
    for subject, bias in enumerate(priors + meanings.biases - cuts):
        present, absent = words.present[:, subject], words.absent[:, subject]
        kept = np.argsort(-present * np.sqrt(evidence.foreground_uses), kind="stable")[: TUNING.rule_words]
        rule = Rule(
            stems=evidence.stems[kept],
            present=present[kept].astype(np.float32),
            absent=absent[kept].astype(np.float32),
            usual_length=float(evidence.lengths.mean()),
            direction=directions[:, subject].astype(np.float32),
            vector_bias=float(vector_biases[subject]),
            bias=float(bias),
        )
        rules.append(rule)
    return Grown(rules, scores - cuts)


def seeds_by_meaning(evidence: Evidence) -> np.ndarray:
    """Mark the sets of neighbouring texts that lean most to the foreground, for subjects that no one word marks."""
    vectors, texts = evidence.meanings.vectors, len(evidence.foreground)
    seeds = np.zeros((texts, 0), bool)
    if texts <= 2 * TUNING.neighbours:
        return seeds
    centres = np.flatnonzero(evidence.foreground)[: TUNING.neighbourhoods]
    units = (vectors / np.sqrt(np.maximum(evidence.meanings.squares, 1e-12))[:, None]).astype(np.float32)
    neighbours = np.concatenate(
        [
            np.argpartition(units[some] @ units.T, -TUNING.neighbours, axis=1)[:, -TUNING.neighbours :].copy()
            for some in np.array_split(centres, len(centres) // 250 + 1)
        ]
    )
    taken = np.zeros(texts, bool)
    for members in neighbours[np.argsort(-evidence.excess[neighbours].sum(axis=1), kind="stable")]:
        if taken[members].mean() < TUNING.same_neighbours:
            taken[members] = True
            seeds = np.c_[seeds, np.isin(np.arange(texts), members)]
        if seeds.shape[1] == TUNING.meaning_seeds:
            break
    return seeds


def _best_cut(evidence: Evidence, scores: np.ndarray, lowest: float) -> float:
    """Return the score above which the excess has the greatest product of precision and recall."""
    order = np.flatnonzero(scores > lowest)
    order = order[np.argsort(-scores[order], kind="stable")]
    merit = np.maximum(np.cumsum(evidence.excess[order]), 0) ** 2 / (np.cumsum(evidence.foreground[order]) + 1)
    ranked = np.append(scores[order], lowest)
    last = merit.argmax() if len(order) else -1
    return float(ranked[last] + ranked[last + 1]) / 2


def _learn_meanings(evidence: Evidence, excess: np.ndarray, sizes: np.ndarray, weight: float) -> _MeaningModel:
    """Score each text by the log ratio of two normal densities, along the direction of each subject's excess."""
    meanings, background = evidence.meanings, evidence.background / evidence.background.sum()
    directions = meanings.vectors.T @ excess
    products = meanings.vectors @ directions - excess * meanings.squares[:, None]
    means = background @ products
    deviations = np.sqrt(background @ (products - means) ** 2) + 1e-6 + 1e-3 * np.abs(products).max(axis=0)
    separations = np.clip((excess * (products - means)).sum(axis=0) / deviations / sizes, *TUNING.separation)
    slopes = weight * separations / deviations
    biases = -slopes * means - weight * separations**2 / 2
    return _MeaningModel(directions * slopes, biases, products * slopes + biases)


def _learn_words(evidence: Evidence, excess: np.ndarray, sizes: np.ndarray) -> _WordModel:
    """Learn how much likelier each word is in each subject's texts than in the others."""
    words, weights = evidence.words, evidence.foreground + evidence.background
    uses, all_uses = words.T @ excess, weights @ words

    def rates(uses: np.ndarray, all_uses: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the share of texts with each word inside the subject, shrunk toward that outside, and outside."""
        uses = np.clip(uses, 0, sizes)
        elsewhere = np.minimum((np.maximum(all_uses - uses - 1, 0) + 0.2) / (weights.sum() - sizes), 0.99)
        return _shrunk_rate(uses, sizes, elsewhere), elsewhere

    word, subject = np.nonzero(uses > 0.3)  # With fewer uses than this, a word's rate is the same as elsewhere.
    inside, elsewhere = rates(uses[word, subject], all_uses[word], sizes[subject])
    gains, absent = np.zeros((2, *uses.shape))
    gains[word, subject] = np.log(inside / elsewhere)
    absent[word, subject] = TUNING.sharpness * np.log((1 - elsewhere) / (1 - inside))
    present = TUNING.sharpness * gains + TUNING.sure_word_score * _sure_words(evidence, uses)
    lacking = absent.sum(axis=0) - words @ absent
    scores = words @ present - length_factors(evidence.lengths, evidence.lengths.mean()) * lacking

    # Each text's own uses are now taken out of the rates of its words.
    text, subject = np.nonzero(np.abs(excess) > 0.02)
    pair, word = words[text].nonzero()
    own, column = np.clip(excess[text, subject], -1, 1)[pair], subject[pair]
    change = np.log(np.divide(*rates(uses[word, column] - own, all_uses[word], sizes[column]))) - gains[word, column]
    scores[text, subject] += TUNING.sharpness * np.bincount(pair, change, len(text))
    return _WordModel(present, absent, scores)


def _sure_words(evidence: Evidence, uses: np.ndarray) -> np.ndarray:
    """Mark the words that are all but new and mostly one subject's. Having one settles that a text belongs."""
    is_new = (evidence.newness > TUNING.sure_word_newness) & (evidence.word_p_values < TUNING.sure_word_p_value)
    is_common = np.bincount(evidence.words.indices, minlength=len(is_new)) >= TUNING.sure_word_texts
    return (is_new & is_common)[:, None] & (uses > TUNING.sure_word_ownership * evidence.foreground_uses[:, None])


def _shrunk_rate(uses: np.ndarray, sizes: np.ndarray, elsewhere: np.ndarray) -> np.ndarray:
    """Estimate the share of a subject's texts that have a word, shrunk toward its share elsewhere.

    An ordinary word's uses follow a Poisson distribution, and a special word's a heavy-tailed one. The estimate moves
    toward the observed share by the posterior probability that the word is special.
    """
    expected = sizes * elsewhere
    ordinary = uses * np.log(expected) - expected - gammaln(uses + 1)
    special = np.log(TUNING.special_words) - 2 * np.log1p(np.maximum(uses - expected, 0))
    return elsewhere + expit(special - ordinary) * np.maximum((uses - 0.3) / (sizes + 0.5) - elsewhere, 0)
