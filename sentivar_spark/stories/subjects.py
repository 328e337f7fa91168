"""A subject is a rule, in words, for which texts belong. It grows from a few texts to all that are on the same thing.

The rule is naive Bayes on which words a text has. It is learnt from what the foreground has *beyond* the background,
so a subject that both sides discuss alike comes to nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, gammaln

from sentivar_spark.stories.evidence import Evidence

ROUNDS = 6
BARS = (0.0, 2.0, 5.0, 15.0)
SPECIAL_WORDS = 0.05  # The prior odds that a subject uses a word more than other texts do.
LENGTH_POWER = 0.7
SHARPNESS = 1.2
LENIENCE = 0.5
SURE_CHANCE, SURE_SHARE, SURE_OWN, SURE_TEXTS, SURE_SCORE = 1e-5, 0.8, 0.75, 5, 30.0


class Rules(NamedTuple):
    """A column for each subject. A text belongs where its score is above zero."""

    present: np.ndarray  # word × subject: what having the word says for it.
    absent: np.ndarray  # word × subject: what lacking the word says against it, in a text of usual length.
    prior: np.ndarray  # by subject
    usual_length: float

    def scores(self, words: sparse.csr_array) -> np.ndarray:
        """Text × subject. A text with none of a subject's words never belongs."""
        length = ((np.diff(words.indptr)[:, None] + 1) / (self.usual_length + 1)) ** LENGTH_POWER
        present = words @ self.present
        scores = present + length * (words @ self.absent - self.absent.sum(axis=0)) + self.prior
        return np.where(present > 0, scores, np.minimum(scores, -SURE_SCORE))

    def only(self, subjects: np.ndarray | list[int]) -> "Rules":
        return Rules(self.present[:, subjects], self.absent[:, subjects], self.prior[subjects], self.usual_length)


def grow(evidence: Evidence, belonging: np.ndarray) -> tuple[Rules, np.ndarray]:
    """From a text × subject guess at who belongs: the rules, and who belongs by the *other* texts' words."""
    for _ in range(ROUNDS):
        rules, scores = _learn(evidence, belonging)
        belonging = expit(scores)
    # Among a few bars, take the one at which the excess has the best product of precision and recall.
    passing = scores > np.array(BARS)[:, None, None]
    merit = np.maximum(evidence.excess @ passing, 0) ** 2 / (evidence.foreground @ passing + 1)
    bars = np.array(BARS)[merit.argmax(axis=0)]
    return rules._replace(prior=rules.prior - bars), scores > bars


def _learn(evidence: Evidence, belonging: np.ndarray) -> tuple[Rules, np.ndarray]:
    words, foreground, weights = evidence.words, evidence.foreground, evidence.foreground + evidence.background
    excess = belonging * evidence.excess[:, None]
    size = np.clip(excess.sum(axis=0), min(1, 0.5 * foreground.sum()), 0.9 * foreground.sum())
    uses, all_uses = words.T @ excess, weights @ words

    def rates(uses: np.ndarray, all_uses: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        uses = np.clip(uses, 0, size)
        elsewhere = np.minimum((np.maximum(all_uses - uses - 1, 0) + 0.2) / (weights.sum() - size), 0.99)
        return _shrunk_rate(uses, size, elsewhere), elsewhere

    inside, elsewhere = rates(uses, all_uses[:, None], size)
    gain = np.log(inside / elsewhere)
    rules = Rules(
        present=SHARPNESS * gain + SURE_SCORE * _sure_words(evidence, uses),
        absent=SHARPNESS * np.log((1 - elsewhere) / (1 - inside)),
        prior=np.log(size / (foreground.sum() - size)) + LENIENCE,
        usual_length=words.nnz / words.shape[0],
    )

    # A text that taught a rule would fit it by its own rare words. So it is judged with its own part taken out.
    text, subject = np.nonzero(np.abs(excess) > 0.02)
    pair, word = words[text].nonzero()
    own, column = np.clip(excess[text, subject], -1, 1)[pair], subject[pair]
    change = np.log(np.divide(*rates(uses[word, column] - own, all_uses[word], size[column]))) - gain[word, column]
    scores = rules.scores(words)
    scores[text, subject] += SHARPNESS * np.bincount(pair, change, len(text))
    return rules, scores


def _sure_words(evidence: Evidence, uses: np.ndarray) -> np.ndarray:
    """Word × subject. A word that is all but new, and mostly this subject's, settles the matter by itself."""
    is_new = evidence.newness > SURE_SHARE
    is_certain = (evidence.word_chances < SURE_CHANCE) & (evidence.words.sum(axis=0) >= SURE_TEXTS)
    return (is_new & is_certain)[:, None] & (uses > SURE_OWN * (evidence.foreground @ evidence.words)[:, None])


def _shrunk_rate(uses: np.ndarray, size: np.ndarray, elsewhere: np.ndarray) -> np.ndarray:
    """The share of a subject's texts with a word: as elsewhere, but for the posterior odds that the word is special."""
    expected = size * elsewhere
    ordinary = uses * np.log(expected) - expected - gammaln(uses + 1)  # Poisson
    special = np.log(SPECIAL_WORDS) - 2 * np.log1p(np.maximum(uses - expected, 0))  # A heavy tail
    return elsewhere + expit(special - ordinary) * np.maximum((uses - 0.3) / (size + 0.5) - elsewhere, 0)
