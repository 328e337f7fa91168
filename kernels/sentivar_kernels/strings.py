"""Kernels that work on whole Arrow string arrays, each given as its UTF-8 `data` and its `offsets`."""

import numpy as np

from sentivar_kernels.corpus import Corpus
from sentivar_kernels.jit import kernel, step
from sentivar_kernels.lanes import BYTE_WIDTH, eight_bytes, lowest_bit
from sentivar_kernels.records import places

_SPACE, _SLASH, _COLON, _DOT, _HYPHEN, _W, _S, _A, _Z, _ZERO, _NINE = b" /:.-wsaz09"
_HTTP = tuple(b"http")


@step
def _chunk(data: np.ndarray, at: int, stop: int) -> np.uint64:
    """Return up to eight bytes of `data[at:stop]` as one little-endian integer."""
    length = min(stop - at, 8)
    if at + 8 <= len(data):
        return eight_bytes(data, at) & (~np.uint64(0) >> np.uint64(64 - 8 * length))
    chunk = np.uint64(0)
    for offset in range(length):
        chunk |= np.uint64(data[at + offset]) << np.uint64(8 * offset)
    return chunk


@step
def hash_bytes(data: np.ndarray, start: int, stop: int) -> np.uint64:
    """Return a 64-bit hash of `data[start:stop]`.

    Each round is one-to-one, so strings of up to eight bytes collide only if they differ just by trailing zero bytes.
    """
    value = np.uint64(0)
    while start < stop:
        value = (value ^ _chunk(data, start, stop)) * np.uint64(0x9E3779B97F4A7C15)
        value = (value ^ (value >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
        value ^= value >> np.uint64(29)
        start += 8
    return value


@kernel
def hash_strings(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each string."""
    hashes = np.empty(len(offsets) - 1, np.int64)
    for index in range(len(hashes)):
        hashes[index] = np.int64(hash_bytes(data, offsets[index], offsets[index + 1]))
    return hashes


@kernel
def strings_with(data: np.ndarray, offsets: np.ndarray, values: tuple[int, ...]) -> np.ndarray:
    """Return whether each string contains any of the bytes in `values`."""
    found = np.zeros(len(offsets) - 1, np.bool_)
    for at in range(offsets[0], offsets[-1], BYTE_WIDTH):
        bits = 0
        for value in values:
            bits |= places(data[: offsets[-1]], at, value)
        while bits:
            found[np.searchsorted(offsets, at + lowest_bit(bits), side="right") - 1] = True
            bits &= bits - 1
    return found


@step
def _in_host(byte: int) -> bool:
    return _A <= byte <= _Z or _ZERO <= byte <= _NINE or byte in (_DOT, _HYPHEN)


@step
def _link_start(text: np.ndarray, at: int) -> int:
    """Return the start of the link whose first slash, or whose `www.`, is at `at`, or -1 if there is no such link."""
    if text[at] == _W:
        return at if at == 0 or not _in_host(text[at - 1]) else -1
    if at >= 5 and text[at - 1] == _COLON:
        start = at - 5 - (text[at - 2] == _S)
        return start if start >= 0 and (text[start], text[start + 1], text[start + 2], text[start + 3]) == _HTTP else -1
    start = at
    while start and _A <= text[start - 1] <= _Z:
        start -= 1
    if not (2 <= at - start <= 3 and start >= 2 and text[start - 1] == _DOT and text[start - 2] != _DOT):
        return -1
    ending = start
    while start and _in_host(text[start - 1]) and not (start >= 2 and text[start - 1] == text[start - 2] == _DOT):
        start -= 1
    return start if start < ending - 1 else -1


@kernel
def blank_links(data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return a copy of `data` in which every link is overwritten with spaces.

    A link starts with `http:/`, `https:/`, `www.` or a host and slash such as `bit.ly/`, and runs up to white space.
    """
    out, string = data[: offsets[-1]].copy(), 0
    for block in range(offsets[0], offsets[-1], BYTE_WIDTH):
        www = (
            places(out, block, _W)
            & places(out, block + 1, _W)
            & places(out, block + 2, _W)
            & places(out, block + 3, _DOT)
        )
        bits = places(out, block, _SLASH) | www
        while bits:
            found = block + lowest_bit(bits)
            bits &= bits - 1
            while offsets[string + 1] <= found:
                string += 1
            text, at = out[offsets[string] : offsets[string + 1]], found - offsets[string]
            is_there = text[at] == _SLASH or (text[at] == _W and at + 3 < len(text))
            at = _link_start(text, at) if is_there else -1
            while 0 <= at < len(text) and text[at] > _SPACE and not (text[at] == 0xC2 and text[at + 1] == 0xA0):
                text[at] = _SPACE
                at += 1
    return out


@kernel
def number_tokens(data: np.ndarray, offsets: np.ndarray) -> tuple[Corpus, np.ndarray, np.ndarray]:
    """Encode strings that have a space before each token as a corpus.

    Return the corpus, and the data and offsets of its vocabulary in order of first use. Tokens with the same 64-bit
    hash count as the same word.
    """
    data = data[: offsets[-1]]
    spaces, tokens = np.empty((offsets[-1] - offsets[0]) // 2 + 1, np.int64), 0
    for at in range(offsets[0], offsets[-1], BYTE_WIDTH):
        bits = places(data, at, _SPACE)
        while bits and tokens < len(spaces) - 1:
            spaces[tokens] = at + lowest_bit(bits)
            tokens += 1
            bits &= bits - 1
    spaces[tokens] = offsets[-1]

    words, hashes = np.empty(tokens, np.uint32), np.empty(tokens, np.uint64)
    spellings, ends, count = np.empty(offsets[-1] - offsets[0], np.uint8), np.empty(tokens + 1, np.int64), 0
    # The hash table uses open addressing. A slot holds a word's number plus 1, or 0 if it is empty.
    table, ends[0] = np.zeros(2 ** int(np.log2(3 * tokens + 2)), np.uint32), 0
    mask = np.uint64(len(table) - 1)
    for token in range(tokens):
        start, stop = spaces[token] + 1, spaces[token + 1]
        value = hash_bytes(data, start, stop)
        slot = value & mask
        while table[slot] and hashes[table[slot] - 1] != value:
            slot = (slot + np.uint64(1)) & mask
        if not table[slot]:
            for offset in range(stop - start):
                spellings[ends[count] + offset] = data[start + offset]
            table[slot], hashes[count], ends[count + 1] = count + 1, value, ends[count] + stop - start
            count += 1
        words[token] = table[slot] - 1
    return Corpus(words, np.searchsorted(spaces[:tokens], offsets)), spellings[: ends[count]], ends[: count + 1]
