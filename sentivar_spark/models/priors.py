"""TSM's priors: general-purpose models of positive and negative words (Mei et al. 2007, section 3.3)."""

from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from sentivar_spark.models.chain import normalised
from sentivar_spark.sentiment.lexicon import valences
from sentivar_spark.text.content import stem
from sentivar_spark.text.negation import NOT
from sentivar_spark.text.vocabulary import WordList


def is_sentiment_word(words: pa.Array) -> np.ndarray:
    """Return whether each word is positive or negative, according to the learnt priors or the lexicon."""
    return _weights(words).sum(axis=(0, 1)) > 0


def polarities(words: pa.Array) -> np.ndarray:
    """Return 1 for each positive word, -1 for each negative one, and 0 for the rest."""
    positive, negative = _weights(words).sum(axis=0)
    return np.sign(positive - negative)


def sentiment_priors(words: pa.Array, frequencies: np.ndarray) -> np.ndarray:
    """Return the positive and the negative prior over a corpus's words, with shape (2, words).

    Half of each prior is learnt from tweets. The other half, which covers the words of other domains, is the lexicon's
    strengths weighted by the words' `frequencies`.
    """
    learnt, strengths = _weights(words)
    return normalised(normalised(learnt * (frequencies > 0)) + normalised(strengths * frequencies))


def _weights(words: pa.Array) -> np.ndarray:
    """Return the words' weights, with shape (2, 2, words): learnt or from the lexicon, then positive or negative.

    A negated word, such as `not good`, has the plain word's positive and negative weights swapped.
    """
    plain = pc.replace_substring_regex(pc.utf8_lower(words), f"^({NOT})?#?", "")
    stems, probabilities = _learnt()
    strengths = valences(plain)
    weights = np.array([probabilities[:, stems.places(stem(plain))], np.maximum([strengths, -strengths], 0)])
    return np.where(pc.starts_with(words, NOT).to_numpy(zero_copy_only=False), weights[:, ::-1], weights)


@cache
def _learnt() -> tuple[WordList, np.ndarray]:
    """Return the stems of `priors.csv` and their probabilities. A last column of zeros serves unknown words."""
    with files(__package__).joinpath("priors.csv").open("rb") as file:
        table = csv.read_csv(file)
    probabilities = [np.append(table[sentiment], 0) for sentiment in ("positive", "negative")]
    return WordList(table["stem"].combine_chunks()), np.array(probabilities)
