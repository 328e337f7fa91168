"""The scope of negations. A negation applies to the next few tokens, but not beyond a pause such as `.` or `but`."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from vaderSentiment.vaderSentiment import NEGATE

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.features import negated_tokens
from sentivar_spark.text.vocabulary import Encoded, WordList

NOT = "not "  # The prefix that marks a negated word
_NEGATIONS = [*NEGATE, "no"]
_PAUSES = [".", "!", "?", "but"]


def signs(vocabulary: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return two masks over the vocabulary: the negations, and the tokens that end a negation's scope."""
    sign = _signs().places(vocabulary)
    return sign >= len(_PAUSES), (sign >= 0) & (sign < len(_PAUSES))


def mark_negated(posts: Encoded, wanted: np.ndarray) -> Encoded:
    """Return the posts with negated tokens replaced by new words, so that `good` becomes `not good`.

    Only the words in `wanted`, a mask over the vocabulary, are replaced.
    """
    vocabulary, corpus = posts
    negated = negated_tokens(corpus, *signs(vocabulary)) & wanted[corpus.words]
    plain, numbers = np.unique(corpus.words[negated], return_inverse=True)
    words = corpus.words.copy()
    words[negated] = len(vocabulary) + numbers
    marked = pc.utf8_replace_slice(vocabulary.take(plain), 0, 0, NOT)
    return Encoded(pa.concat_arrays([vocabulary, marked]), Corpus(words, corpus.starts))


@cache
def _signs() -> WordList:
    return WordList(dict.fromkeys(_PAUSES + _NEGATIONS))
