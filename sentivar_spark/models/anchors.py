"""Anchor words, from which discovered facets start. From a random start, EM on short texts mixes unrelated subjects."""

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_spark.text.vocabulary import incidence

CONSIDERED = 600  # Only this many words, the highest in posts times interest, can be anchors.
FEWEST_POSTS = 3  # An anchor must occur in this many posts.
SIGNIFICANT = 5.4  # Half the G statistic whose p-value is 0.001
COMPANION = 0.3  # A word joins a group if this share of its posts, beyond chance, have the group's first word.
ACCOUNTED = 0.6  # A word is used up once earlier groups cover this share of its posts, beyond chance.
ALIKE = 0.75  # A word also joins if the dot product of its context vector with the first word's is this high.
NOISE = 2.4  # An eigenvalue is signal if it exceeds this many times √words times the noise's standard deviation.
DOUBT = 20  # Shortens context vectors that are near the noise, as this many more dimensions of noise would.
COMMON = 0.1  # A word is too widespread to be an anchor if it is in more than this share of the posts,
TOWERING = 2.5  # and in this many times as many posts as the tenth commonest word,
GENERAL = 0.12  # and its specificity (significant association per co-occurrence) is below this.
PARTICULAR = 0.15  # Specificity above this makes a word no better as an anchor.


def find_anchors(
    corpus: Corpus, interest: np.ndarray, taken: list[np.ndarray], count: int, is_telling: np.ndarray | bool = False
) -> list[np.ndarray]:
    """Return up to `count` groups of related words, none of them covered by an earlier group or by one in `taken`.

    A group's first word is the one with the most posts still uncovered, weighted by its `interest` and by how specific
    its co-occurring words are. It is joined by the words that often occur with it, or that occur in similar contexts.
    A word that is everywhere starts no group, unless it `is_telling`.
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
    is_everywhere = (uses > usual) & (particular < GENERAL) & ~np.broadcast_to(is_telling, len(interest))[words]
    merit = uses * interest[words] * np.sqrt(np.minimum(particular, PARTICULAR) + 0.01) * ~is_everywhere

    def share_with(posts: np.ndarray) -> np.ndarray:
        """Return the share of each word's posts that are in the mask `posts`, corrected for chance."""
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
    """Return how far each pair's co-occurrence exceeds the significance threshold, with shape (words, words)."""
    surprise = together * np.log(np.maximum(together / expected, 1)) - np.maximum(together - expected, 0)
    return np.maximum(surprise - SIGNIFICANT, 0)


def _company(together: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return a context vector of length at most 1 for each word.

    Two vectors are similar if their words occur with, and avoid, the same other words. Only the eigenvectors of the
    co-occurrence residuals that stand above the noise are kept, and a vector is short if noise could explain it.
    """
    residuals = (together - expected) / np.sqrt(expected + 1)
    np.fill_diagonal(residuals, 0)
    values, vectors = np.linalg.eigh(residuals)
    noise = min(residuals.std(), 1) if len(values) else 1
    is_signal = values > NOISE * np.sqrt(len(values)) * noise
    company = vectors[:, is_signal] * values[is_signal]
    return company / np.sqrt((company**2).sum(axis=1, keepdims=True) + (is_signal.sum() + DOUBT) * noise**2 + 1e-9)
