"""The words that discovered facets start from. From a random start, EM on short texts ends in medleys."""

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_spark.text.vocabulary import incidence

CONSIDERED, FEWEST_POSTS = 600, 3
SIGNIFICANT = 5.4  # Half the G statistic that chance passes once in a thousand times
COMPANION, ACCOUNTED = 0.3, 0.6  # Shares of a word's posts
ALIKE, NOISE, DOUBT = 0.75, 2.4, 20
COMMON, TOWERING, GENERAL, PARTICULAR = 0.1, 2.5, 0.12, 0.15


def find_anchors(corpus: Corpus, interest: np.ndarray, taken: list[np.ndarray], count: int) -> list[np.ndarray]:
    """Up to `count` groups of words that go together, and that neither an earlier nor a `taken` group accounts for.

    A group's first word has the most posts that are still unaccounted for, weighed by its `interest` and by how
    particular its company is. With it go the words that mostly come with it, or that keep the same company.
    """
    has = incidence(corpus, len(interest))
    uses = has.sum(axis=0)
    words = np.argsort(-uses * interest, kind="stable")[:CONSIDERED]
    words = words[(uses[words] >= FEWEST_POSTS) & (interest[words] > 0)]
    grouped = [has[:, group].sum(axis=1) > 0 for group in taken]
    has, uses = has[:, words], uses[words]
    together = (has.T @ has).toarray()
    np.fill_diagonal(together, 0)
    partners = together.sum(axis=1)
    expected = np.maximum(np.outer(partners, partners) / max(partners.sum(), 1), 1e-9)
    surprise, company = _surprise(together, expected), _company(together, expected)
    particular = surprise.sum(axis=1) / np.maximum(partners, 1)
    # A word like "coronavirus" in a corpus on the pandemic would take most posts, and tell nothing about them.
    usual = max(COMMON * has.shape[0], TOWERING * np.sort(uses)[-10:].min(initial=np.inf))
    is_everywhere = (uses > usual) & (particular < GENERAL)
    merit = uses * interest[words] * np.sqrt(np.minimum(particular, PARTICULAR) + 0.01) * ~is_everywhere

    def share_with(posts: np.ndarray) -> np.ndarray:
        """By word: how much of its use is among these posts, beyond chance."""
        return np.maximum(posts @ has / uses - posts.mean(), 0) / max(1 - posts.mean(), 1e-9)

    groups: list[np.ndarray] = []
    accounted = sum(map(share_with, grouped), np.zeros(len(words)))
    while len(groups) < count and (left := merit * np.maximum(1 - accounted / ACCOUNTED, 0)).any():
        first = int(left.argmax())
        comes_with = (share_with(has[:, [first]].sum(axis=1) > 0) >= COMPANION) & (surprise[first] > 0)
        members = np.flatnonzero((left > 0) & (comes_with | (company @ company[first] >= ALIKE)))
        members = np.r_[first, members[members != first]]
        groups.append(words[members])
        accounted += share_with(has[:, members].sum(axis=1) > 0)
    return groups


def _surprise(together: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Word × word: how far beyond significance it is that they share so many posts."""
    surprise = together * np.log(np.maximum(together / expected, 1)) - np.maximum(together - expected, 0)
    return np.maximum(surprise - SIGNIFICANT, 0)


def _company(together: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """A vector for each word, of length 1 at most. Two point alike if the words seek and shun the same others.

    It has only those directions in which the words differ more than they would in noise, and it is short
    where noise could account for it.
    """
    residuals = (together - expected) / np.sqrt(expected + 1)
    np.fill_diagonal(residuals, 0)
    values, vectors = np.linalg.eigh(residuals)
    noise = min(residuals.std(), 1) if len(values) else 1
    is_signal = values > NOISE * np.sqrt(len(values)) * noise
    company = vectors[:, is_signal] * values[is_signal]
    return company / np.sqrt((company**2).sum(axis=1, keepdims=True) + (is_signal.sum() + DOUBT) * noise**2 + 1e-9)
