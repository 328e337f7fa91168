"""Searching raw bytes for the records that might mention a target. The search may pass too many, but never too few."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from html.entities import html5
from typing import NamedTuple

import hyperscan
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_kernels.matches import inside_words, json_keys_at
from sentivar_spark.text.keywords import APOSTROPHES, Keyword
from sentivar_spark.text.strings import hashes

# A letter, a digit, # or ; as a JSON escape. Writers hardly do that, but it could hide a part of an entity.
_NEEDLESS_ESCAPE = r"\\u00(23|3[0-9b]|[46][1-9a-f]|[57][0-9a])"


class _Sign(NamedTuple):
    """What rules out a match of one of the compiled patterns."""

    length: int = 0  # It is set for a plain ASCII word, whose match is ruled out by a letter in front of it.
    ends_word: bool = False  # Whether a letter after the match rules it out too.
    anywhere: bool = False  # Whether a match counts even outside the JSON keys that hold text.


class Prefilter:
    """Looks for one piece of each keyword, and for any escape or entity that could hide a character of that piece."""

    def __init__(
        self, keywords: Sequence[Keyword], markers: Iterable[bytes] = (), json_keys: tuple[str, ...] = ()
    ) -> None:
        """A record that has any of the `markers` passes too. In JSON, only the values of `json_keys` are searched."""
        signs = dict.fromkeys(map(_literal, markers), _Sign(anywhere=True))
        prefixes = {keyword.anchor for keyword in keywords if keyword.is_prefix}
        for anchor in (keyword.anchor for keyword in keywords):
            for pattern in (_NEEDLESS_ESCAPE, *_patterns(anchor)):
                signs.setdefault(pattern, _Sign())
            if anchor.isascii() and anchor.isalnum() and not signs[pattern := _literal(anchor.encode())].anywhere:
                signs[pattern] = _Sign(length=len(anchor), ends_word=anchor not in prefixes)
        self.lengths, self.ends_word, self.anywhere = np.array(list(signs.values())).T
        self.keys = hashes(pa.array(json_keys, pa.string()))
        self.database = hyperscan.Database()
        patterns = [pattern.encode() for pattern in signs]
        self.database.compile(patterns, ids=list(range(len(signs))), flags=hyperscan.HS_FLAG_CASELESS)

    def hits(self, data: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Return the numbers of the records that have a match. Record `n` is `data[edges[n] : edges[n + 1]]`."""
        found: list[int] = []
        text = data[edges[0] : edges[-1]].tobytes()
        self.database.scan(text, lambda sign, start, end, flags, context: found.extend((sign, end)))
        signs, ends = np.array(found, np.int64).reshape(-1, 2).T
        block, edges = np.frombuffer(text, np.uint8), edges - edges[0]
        records = np.searchsorted(edges, ends) - 1
        spans = np.column_stack([edges[records], ends - self.lengths[signs], ends, edges[records + 1]])
        kept = ~inside_words(block, spans, self.ends_word[signs])
        if len(self.keys):
            keys = json_keys_at(block, spans)
            kept &= (keys == 0) | np.isin(keys, self.keys) | (self.anywhere[signs] > 0)
        return np.unique(records[kept])


def _patterns(anchor: str) -> set[str]:
    spellings = [_spellings(character) for character in anchor]
    if anchor.isascii():  # A plain literal is by far the fastest to find, so rare spellings go on their own.
        rare = {spelling for options in spellings for spelling in options if not spelling.isascii()}
        patterns = {_literal(text.encode()) for text in (anchor, *rare)}
    else:
        patterns = {"".join(f"(?:{'|'.join(_literal(s.encode()) for s in sorted(options))})" for options in spellings)}
    characters = {character for options in spellings for spelling in options for character in spelling}
    return patterns.union(*map(_escapes, characters))


def _spellings(character: str) -> set[str]:
    """Return all the strings that normalise to this character."""
    cases = {character, *_capitals().get(character, "")} | (set(APOSTROPHES) if character in APOSTROPHES else set())
    return cases | {unicodedata.normalize("NFD", case) for case in cases}


def _escapes(character: str) -> set[str]:
    """Return patterns for the character as a JSON escape or an HTML entity, whose `&` may itself be escaped."""
    last_unit = character.encode("utf-16-be")[-2:].hex()
    named = {re.escape(name) for name, value in html5.items() if character in value and name.endswith(";")}
    return {rf"\\u{last_unit}", f"#0*{ord(character)};", f"#x0*{ord(character):x};", *named}


def _literal(text: bytes) -> str:
    return "".join(rf"\x{byte:02x}" for byte in text)


@cache
def _capitals() -> dict[str, str]:
    """Map each lower-case character to the characters that Arrow lowers to it."""
    characters = pa.array([chr(point) for point in range(0x1F000) if not 0xD800 <= point < 0xE000])
    lowered = pc.utf8_lower(characters)
    changed = pc.not_equal(characters, lowered)
    capitals: dict[str, str] = {}
    for capital, small in zip(characters.filter(changed).to_pylist(), lowered.filter(changed).to_pylist(), strict=True):
        capitals[small] = capitals.get(small, "") + capital
    return capitals
