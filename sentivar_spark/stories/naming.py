"""Naming a subject with a phrase from its own posts.

Every run of words in the most central posts is a possible name. The best is a whole clause, command or noun phrase,
has the words that most of the posts share and other talk lacks, and has few words that are true of only a few posts.
Where no one phrase has the main words, two noun phrases may be joined, as in "Harbour Bridge: toll increase".
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentivar_spark.stories.clauses import best_clause
from sentivar_spark.stories.naming_weights import WEIGHTS
from sentivar_spark.stories.phrases import Phrases, phrases_in
from sentivar_spark.stories.support import WordShares, support_for
from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.text.lettering import in_sentence_case
from sentivar_spark.text.passages import ARTICLES, CUT_OFF, Passage, joined, passages_of

_FINALISTS = 150  # The best noun phrases that are tried on each side of a colon.
_LONGEST_LABEL = 3  # The most words before the colon.


class Source(NamedTuple):
    """A text in which a name is looked for."""

    text: str
    share: float
    """The share of the subject's posts that are copies of it."""


def best_name(sources: Iterable[Source], subject: WordShares) -> str:
    """Return the best name in the first of some different texts, or nothing if no phrase there has a leading word."""
    shares = _passages(sources)
    if not shares:
        return ""
    rows, words = pd.factorize(np.array([word.lower() for passage in shares for word in passage.words], object))
    support, sizes = support_for(words.tolist(), subject).of(rows), [len(passage.words) for passage in shares]
    is_relevant = np.logical_or.reduceat(support.is_leading.any(axis=1), np.cumsum(sizes) - sizes)
    relevant = dict(compress(shares.items(), is_relevant))
    if not relevant:
        return ""
    support = support.of(np.repeat(is_relevant, sizes))
    if not subject.texts.language.is_english:
        return best_clause(relevant, support)
    phrases = phrases_in(relevant, support)
    parts = [
        _written(list(relevant), phrases.firsts[at], phrases.lasts[at]) for at in _chosen(phrases, support.strengths)
    ]
    name = ": ".join(parts)
    return name[0].upper() + name[1:] if name.partition(" ")[0].islower() else name


def _passages(sources: Iterable[Source]) -> dict[Passage, float]:
    """Return the different passages of the first texts, each with the share of the posts that have it."""
    shares: defaultdict[Passage, float] = defaultdict(float)
    characters = 0
    for text, share in sources:
        if len(text) > WEIGHTS.characters_of_text:
            text = text[: WEIGHTS.characters_of_text] + CUT_OFF
        for passage in dict.fromkeys(passages_of(text)):
            shares[passage] += share
        if (characters := characters + len(text)) >= WEIGHTS.characters:
            break
    return shares


def _chosen(phrases: Phrases, strengths: np.ndarray) -> list[int]:
    """Return the phrase, or the two phrases, that make the best name.

    The second of two is never a clause, since "Jane Doe: tolls will double" would put words into her mouth.
    """
    if not len(phrases.form):
        return []
    leads = (strengths / strengths.max()) ** 4  # Only a word that is nearly as strong as the strongest keeps much.
    telling = phrases.has_leading @ (
        WEIGHTS.coverage * strengths / strengths.sum() + WEIGHTS.lead * leads / leads.sum()
    )
    sizes = phrases.lasts - phrases.firsts + 1
    scores = telling + phrases.form - np.array([*WEIGHTS.short, 0])[np.minimum(sizes - 1, len(WEIGHTS.short))]

    nouns = np.flatnonzero(phrases.is_noun_phrase)
    nouns = nouns[np.argsort(-scores[nouns], kind="stable")]
    labels, others = nouns[sizes[nouns] <= _LONGEST_LABEL][:_FINALISTS], nouns[:_FINALISTS]
    overlaps = phrases.has_leading[labels].astype(float) @ phrases.has_leading[others].T > 0
    fits = np.add.outer(phrases.characters[labels], phrases.characters[others]) + len(": ") <= TUNING.longest_name
    label_gains = telling[labels] + np.minimum(phrases.form[labels], 0) - WEIGHTS.join
    pair_scores = np.where(fits & ~overlaps, np.add.outer(label_gains, scores[others]), -np.inf)
    if pair_scores.max(initial=-np.inf) <= scores.max():
        return [int(scores.argmax())]
    label, other = np.unravel_index(pair_scores.argmax(), pair_scores.shape)
    return [labels[label], others[other]]


def _written(passages: Sequence[Passage], first: int, last: int) -> str:
    """Return a phrase as a headline would have it, in sentence case and with no article at its start."""
    all_words = [passage.words for passage in passages]
    starts = np.cumsum([0, *map(len, all_words)])
    number = np.searchsorted(starts, first, "right") - 1
    words = in_sentence_case(all_words[number], range(first - starts[number], last + 1 - starts[number]), all_words)
    return joined(words[1:] if len(words) > 2 and words[0].lower() in ARTICLES else words)
