"""Checks on keyword matches in raw bytes, so that records whose matches can't be mentions need not be parsed.

Each row of `spans` holds four byte offsets: the record's start, the match's start, the match's end and the record's
end.
"""

import numpy as np

from sentivar_kernels.jit import kernel, step
from sentivar_kernels.strings import hash_bytes

_A, _Z, _H, _BACKSLASH, _QUOTE, _COLON, _SPACE = b'azh\\": '
_LONGEST_ESCAPE = 6


@step
def _is_letter(byte: int) -> bool:
    return _A <= byte | 0x20 <= _Z


@kernel
def inside_words(block: np.ndarray, spans: np.ndarray, ends_word: np.ndarray) -> np.ndarray:
    """Return whether each match is certainly part of a longer word.

    A letter before a match counts if the match has a length, unless the letter could end a backslash escape. A letter
    after it counts where `ends_word` is set, unless it is an `h`, which could start a link.
    """
    inside = np.zeros(len(spans), np.bool_)
    for index, (first, start, end, last) in enumerate(spans):
        if first < start < end and _is_letter(block[start - 1]):
            inside[index] = True
            for at in range(max(start - _LONGEST_ESCAPE, first), start):
                inside[index] &= block[at] != _BACKSLASH
        if ends_word[index] and end < last and _is_letter(block[end]) and block[end] | 0x20 != _H:
            inside[index] = True
    return inside


@step
def _quote_before(block: np.ndarray, first: int, at: int) -> int:
    """Return the offset of the last quote before `at` that doesn't follow a backslash, or `first` if there is none."""
    at -= 1
    while at > first and (block[at] != _QUOTE or block[at - 1] == _BACKSLASH):
        at -= 1
    return max(at, first)


@step
def _skip_back(block: np.ndarray, first: int, at: int) -> int:
    """Return the offset of the last byte before `at` that isn't white space, or `first` if there is none."""
    at -= 1
    while at > first and block[at] <= _SPACE:
        at -= 1
    return max(at, first)


@kernel
def json_keys_at(block: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return, for each match, the hash of the JSON key in whose string value it ends, or 0 if that is uncertain."""
    keys = np.zeros(len(spans), np.int64)
    opening = searched = -1
    for index, (first, _, end, _) in enumerate(spans):
        # Matches come in order, so a long string with many of them is searched only once.
        found = _quote_before(block, max(first, searched - 1) if searched <= end else first, end)
        is_known = first < searched <= end and found < searched
        opening, searched = opening if is_known else found, end
        colon = _skip_back(block, first, opening)
        closing = _skip_back(block, first, colon)
        if block[colon] == _COLON and block[closing] == _QUOTE and block[max(closing - 1, 0)] != _BACKSLASH:
            start = _quote_before(block, first, closing) + 1
            is_plain = block[start - 1] == _QUOTE
            for at in range(start, closing):
                is_plain &= block[at] != _BACKSLASH
            keys[index] = np.int64(hash_bytes(block, start, closing)) if is_plain else 0
    return keys
