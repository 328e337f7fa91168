"""Tokenising. A post is tokenised once, and its tokens are stored as one string with a space before each."""

from functools import cache

import numpy as np
import pyarrow as pa

from sentivar_kernels import tokens as kernel
from sentivar_kernels.strings import number_tokens
from sentivar_spark.text.normalise import normalise
from sentivar_spark.text.strings import buffers, from_buffers, matches
from sentivar_spark.text.vocabulary import Encoded

_CODE_POINTS = 0x20000  # Higher code points are rare Han characters and invisible tags, and aren't classified.
_KINDS = {
    kernel.LETTER: r"[\pL\pM_]",
    kernel.DIGIT: r"\p{Nd}",
    kernel.EMOJI: r"[\x{2190}-\x{2bff}\x{1f300}-\x{1faff}]",
    kernel.APOSTROPHE: "['’‘`´ʼ]",
    kernel.OTHER: r"[\x{fe00}-\x{fe0f}\x{20e3}\x{1f3fb}-\x{1f3ff}]",  # Variation selectors, keycaps and skin tones
}


def tokenise(texts: pa.Array) -> pa.Array:
    """Return each text's tokens as one string. For example, `Don’t go!! :-(` gives ` don't go ! :(`."""
    return from_buffers(*kernel.tokenise(*buffers(normalise(texts)), _character_kinds()))


def split(tokens: pa.Array) -> Encoded:
    """Return the vocabulary and the corpus of the token strings that `tokenise` made."""
    corpus, *vocabulary = number_tokens(*buffers(tokens))
    return Encoded(from_buffers(*vocabulary), corpus)


def is_word(vocabulary: pa.Array) -> np.ndarray:
    """Return whether each token is a plain word, and not an @name, hashtag, number, emoji or punctuation mark."""
    return matches(vocabulary, r"^[\pL\pM']+$")


@cache
def _character_kinds() -> np.ndarray:
    """Return the tokeniser's lookup table, which gives the kind of each code point."""
    points = np.arange(_CODE_POINTS, dtype="<u4")
    points[0xD800:0xE000] = 0  # Surrogates can't be decoded.
    characters = pa.array(list(points.tobytes().decode("utf-32-le")))
    kinds = np.full(_CODE_POINTS, kernel.OTHER, np.uint8)
    for kind, pattern in _KINDS.items():
        kinds[matches(characters, pattern)] = kind
    return kinds
