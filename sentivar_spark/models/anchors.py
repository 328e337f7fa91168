"""The words that discovered facets start from. From a random start, EM on short texts ends in medleys."""

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_spark.text.vocabulary import incidence

CONSIDERED, FEWEST_POSTS = 800, 3
SIGNIFICANT = 5.4  # Half the G statistic that chance passes once in a thousand times
COMPANION, ACCOUNTED = 0.3, 0.6
ALIKE = 0.45
COMMON, GENERAL, PARTICULAR = 0.1, 0.12, 0.15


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
    surprise = _surprise(together)
    particular = surprise.sum(axis=1) / np.maximum(together.sum(axis=1), 1)
    is_everywhere = (uses > COMMON * has.shape[0]) & (particular < GENERAL)
    merit = uses * interest[words] * np.sqrt(np.minimum(particular, PARTICULAR) + 0.01) * ~is_everywhere
    company = np.sqrt(surprise)
    company /= np.maximum(np.linalg.norm(company, axis=1, keepdims=True), 1e-9)

    def share_with(posts: np.ndarray) -> np.ndarray:
        """By word: how much of its use is among these posts, beyond chance."""
        return np.maximum(posts @ has / uses - posts.mean(), 0) / max(1 - posts.mean(), 1e-9)

    groups, accounted = [], sum(map(share_with, grouped), np.zeros(len(words)))
    while len(groups) < count and (left := merit * np.maximum(1 - accounted / ACCOUNTED, 0)).any():
        first = int(left.argmax())
        comes_with = (share_with(has[:, [first]].sum(axis=1) > 0) >= COMPANION) & (surprise[first] > 0)
        members = np.flatnonzero(
            (left > 0) & (comes_with | ((company @ company[first] >= ALIKE) & (surprise[first] > 0)))
        )
        members = np.r_[first, members[members != first]]
        groups.append(words[members])
        accounted += share_with(has[:, members].sum(axis=1) > 0)
    return groups


def _surprise(together: np.ndarray) -> np.ndarray:
    """Word × word: how far beyond significance it is that they share so many posts."""
    partners = together.sum(axis=1)
    expected = np.maximum(np.outer(partners, partners) / max(partners.sum(), 1), 1e-9)
    lift = together / expected
    surprise = together * np.log(np.maximum(lift, 1)) - np.maximum(together - expected, 0)
    return np.maximum(surprise - SIGNIFICANT, 0)
