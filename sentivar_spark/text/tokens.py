"""Tokens. A post is tokenised once, and its tokens travel as one string with a space before each."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_kernels import tokens as kernel
from sentivar_kernels.features import hash_strings
from sentivar_spark.text.normalise import normalise
from sentivar_spark.text.vocabulary import Encoded, encode

_CODE_POINTS = 0x20000  # What lies above is rare Han characters and invisible tags.
_KINDS = {
    kernel.LETTER: r"[\pL\pM_]",
    kernel.DIGIT: r"\p{Nd}",
    kernel.EMOJI: r"[\x{2190}-\x{2bff}\x{1f300}-\x{1faff}]",
    kernel.APOSTROPHE: "['’‘`´ʼ]",
    kernel.OTHER: r"[\x{fe00}-\x{fe0f}\x{20e3}\x{1f3fb}-\x{1f3ff}]",  # Variation selectors, keycaps and skin tones
}


def tokenise(texts: pa.Array) -> pa.Array:
    """Each text's tokens: `Don’t go!! :-(` gives ` don't go ! :(`."""
    data, offsets = kernel.tokenise(*buffers(normalise(texts)), _character_kinds())
    return pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(data))


def split(tokens: pa.Array) -> Encoded:
    """Strings of tokens as numbered words."""
    return encode(pc.list_slice(pc.split_pattern(tokens, " "), 1))


def hashes(strings: pa.Array) -> np.ndarray:
    """A 64-bit number for each string, the same on every machine."""
    return hash_strings(*buffers(strings))


def is_word(vocabulary: pa.Array) -> np.ndarray:
    """Whether each token is a plain word: not a name, tag, number, emoji or mark."""
    return matches(vocabulary, r"^[\pL\pM']+$")


def matches(strings: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(strings, pattern).to_numpy(zero_copy_only=False)


def buffers(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of a string array, and where each string starts in them."""
    strings = strings.cast(pa.large_string())
    _, offsets, data = strings.buffers()
    arrays = (
        np.frombuffer(data or b"", np.uint8),
        np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset),
    )
    for array in arrays:
        array.flags.writeable = False  # numba would compile a kernel once for each kind of array.
    return arrays


@cache
def _character_kinds() -> np.ndarray:
    points = np.arange(_CODE_POINTS, dtype="<u4")
    points[0xD800:0xE000] = 0
    characters = pa.array(list(points.tobytes().decode("utf-32-le")))
    kinds = np.full(_CODE_POINTS, kernel.OTHER, np.uint8)
    for kind, pattern in _KINDS.items():
        kinds[matches(characters, pattern)] = kind
    return kinds
