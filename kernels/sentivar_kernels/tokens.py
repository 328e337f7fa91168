"""The tokeniser. It turns lower-case UTF-8 text into a string with a space before each token."""

import numpy as np

from sentivar_kernels.jit import kernel, step

OTHER, LETTER, DIGIT, EMOJI, APOSTROPHE = range(5)  # The kinds of character

_SPACE, _QUOTE, _DOT, _COMMA, _COLON, _AT, _HASH, _AMPERSAND, _LESS, _SLASH, _THREE, _S = b" '.,:@#&</3s"
_SMILE, _FROWN, _A, _Z = b")(az"
_EYES, _NOSES, _SMILES, _FROWNS, _MOUTHS = (tuple(marks) for marks in (b":;=", b"-'^", b")]", b"([", b"dpo/|*"))
_EXCLAMATIONS, _PAUSES = tuple(b"!?"), tuple(b".,;:\n")


@step
def _byte(text: np.ndarray, at: int) -> int:
    """Return the byte at `at`, or a space if `at` is outside the text."""
    return int(text[at]) if 0 <= at < len(text) else _SPACE


@step
def _character(text: np.ndarray, at: int, kinds: np.ndarray) -> tuple[int, int]:
    """Return the kind of the character at `at`, and its length in bytes."""
    first = _byte(text, at)
    if first < 0x80:
        return kinds[first], 1
    length = 2 + (first >= 0xE0) + (first >= 0xF0)
    point = first & (0x7F >> length)
    for offset in range(1, length):
        point = (point << 6) | (_byte(text, at + offset) & 0x3F)
    return kinds[min(point, len(kinds) - 1)], length


@step
def _in_word(text: np.ndarray, at: int, kinds: np.ndarray) -> bool:
    return LETTER <= _character(text, at, kinds)[0] <= DIGIT


@step
def _word(text: np.ndarray, at: int, kinds: np.ndarray, out: np.ndarray, end: int) -> tuple[int, int]:
    """Copy the word at `at` to `out[end:]`, without a final `'s`. Return the offset after it in `text` and `out`."""
    start, previous = end, OTHER
    while True:
        byte = _byte(text, at)
        if _A <= byte <= _Z:  # sooooo → soo
            out[end] = byte
            end += not ((out[end - 1] == byte) & (out[end - 2] == byte))
            at, previous = at + 1, LETTER
            continue
        kind, length = _character(text, at, kinds)
        if LETTER <= kind <= DIGIT:
            for offset in range(length):
                out[end + offset] = _byte(text, at + offset)
            end += length
        elif kind == APOSTROPHE or byte == _AMPERSAND:  # don't, at&t
            if _character(text, at + length, kinds)[0] != LETTER:
                break
            out[end] = _QUOTE if kind == APOSTROPHE else byte
            end += 1
        elif byte in (_DOT, _COMMA) and previous == DIGIT and _character(text, at + 1, kinds)[0] == DIGIT:
            out[end] = byte
            end += 1
        else:
            break
        at, previous = at + length, kind
    possessive = end - start > 2 and out[end - 2] == _QUOTE and out[end - 1] == _S
    return at, end - 2 * possessive


@step
def _emoticon(text: np.ndarray, at: int, kinds: np.ndarray) -> tuple[int, int]:
    """Return the mouth of the emoticon at `at` and the offset after it, or `(0, at)` if there is no emoticon."""
    first, second = _byte(text, at), _byte(text, at + 1)
    if first in _EYES:
        after = at + 2 + (second in _NOSES)
        mouth = _byte(text, after - 1)
        if mouth in _SMILES:
            return _SMILE, after
        if mouth in _FROWNS:
            return _FROWN, after
        if mouth in _MOUTHS and not _in_word(text, after, kinds):
            return mouth, after
    elif first in (_SMILE, _FROWN) and second == _COLON and _byte(text, at - 1) == _byte(text, at + 2) == _SPACE:
        return _SMILE + _FROWN - first, at + 2
    return 0, at


@step
def _heart(text: np.ndarray, at: int, kinds: np.ndarray) -> tuple[int, int]:
    """Return the length of the `<3` or `</3` at `at` and the offset after its last 3, or `(0, at)` if there is none."""
    length = 2 + (_byte(text, at + 1) == _SLASH)
    after = at + length - 1
    while _byte(text, after) == _THREE:
        after += 1
    found = _byte(text, at) == _LESS and after >= at + length and _character(text, after, kinds)[0] != DIGIT
    return (length, after) if found else (0, at)


@step
def _split(text: np.ndarray, kinds: np.ndarray, out: np.ndarray, end: int) -> int:
    """Write one text's tokens to `out[end:]`, and return the offset after them."""
    at, start = 0, end
    while at < len(text):
        byte = text[at]
        if byte == _SPACE:
            at += 1
            continue
        out[end], out[end + 1] = _SPACE, byte
        kind, length = _character(text, at, kinds)
        tagged = byte in (_AT, _HASH) and _in_word(text, at + 1, kinds)
        if LETTER <= kind <= DIGIT or tagged:
            at, end = _word(text, at + tagged, kinds, out, end + 1 + tagged)
            continue
        mouth, after = _emoticon(text, at, kinds)
        if mouth:
            out[end + 1], out[end + 2] = _COLON, mouth
            at, end = after, end + 3
            continue
        copied, after = (length, at + length) if kind == EMOJI else _heart(text, at, kinds)
        if copied:
            for offset in range(copied):
                out[end + 1 + offset] = _byte(text, at + offset)
            at, end = after, end + 1 + copied
            continue
        if byte in _EXCLAMATIONS or byte in _PAUSES:
            out[end + 1] = _DOT if byte in _PAUSES else byte
            end += 2 * (end > start and out[end - 1] != out[end + 1])
        at += length
    return end


@kernel
def tokenise(data: np.ndarray, offsets: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tokenise an Arrow string array, and return the data and offsets of the resulting string array.

    Tokens are words (also `#tags` and `@names`), single emoji, emoticons in a standard spelling, `!`, `?`, and `.` for
    any pause. Punctuation is dropped at the start of a text and when it repeats. `kinds` gives the kind of each code
    point, and its last item applies to all higher code points.
    """
    out = np.empty(2 * (offsets[-1] - offsets[0]) + 3, np.uint8)
    out[0] = _SPACE  # `_word` looks two bytes back.
    ends = np.ones(len(offsets), np.int64)
    for post in range(len(offsets) - 1):
        ends[post + 1] = _split(data[offsets[post] : offsets[post + 1]], kinds, out, ends[post])
    return out[1 : ends[-1]], ends - 1
