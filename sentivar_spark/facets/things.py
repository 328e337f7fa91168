"""Telling which of the lexicon's sentiment words name a thing in these posts, as `alarm` does in reviews of a clock."""

import numpy as np
import pyarrow as pa

from sentivar_spark.models.priors import polarities
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.text.content import is_stop_word, stem
from sentivar_spark.text.tokens import is_word, split
from sentivar_spark.text.vocabulary import WordList, incidence, renumber

FEWEST_USES = 10
ODDS_RATIO = 2.0  # A word that makes its own sentiment this much likelier is used for its sentiment.
WEAK = 1  # A word of at most this valence may be a thing in any part of speech.
AS_NOUN = 0.1  # The share of a stronger word's uses that must be a whole noun phrase, as in "the support is".
_DETERMINERS = ("the", "my", "our", "your", "their")


def find_things(tokens: pa.Array, signs: np.ndarray) -> list[str]:
    """Return the stems of the sentiment words whose passages don't lean their way.

    `signs` has -1, 0 or 1 for the label of each passage's post.
    """
    vocabulary, corpus = split(tokens)
    polarity = polarities(vocabulary)
    words = np.flatnonzero(polarity)
    stems = stem(vocabulary.take(words)).dictionary_encode()
    count, stem_of_word = len(stems.dictionary), np.full(len(vocabulary), -1)
    stem_of_word[words] = stems.indices.to_numpy()
    sign, strength = np.zeros((2, count))
    sign[stem_of_word[words]] = polarity[words]
    np.maximum.at(strength, stem_of_word[words], np.abs(valences(vocabulary.take(words))))

    has = incidence(renumber(corpus, stem_of_word), count)
    uses, with_own = has.sum(axis=0), np.where(sign > 0, (signs > 0) @ has, (signs < 0) @ has)
    elsewhere = np.where(sign > 0, (signs > 0).sum(), (signs < 0).sum()) - with_own
    odds_ratio = (
        (with_own + 0.5) / (uses - with_own + 0.5) / ((elsewhere + 0.5) / (len(signs) - uses - elsewhere + 0.5))
    )

    ends_phrase = (is_stop_word(vocabulary) | ~is_word(vocabulary))[corpus.words]
    is_noun = np.roll(WordList(_DETERMINERS).has(vocabulary)[corpus.words], 1) & np.roll(ends_phrase, -1)
    as_noun = np.bincount(stem_of_word[corpus.words] + 1, is_noun, count + 1)[1:]
    is_thing = (uses >= FEWEST_USES) & (odds_ratio < ODDS_RATIO) & ((strength <= WEAK) | (as_noun >= AS_NOUN * uses))
    return sorted(stems.dictionary.filter(is_thing).to_pylist())
