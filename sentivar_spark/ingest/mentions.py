"""Which texts mention which targets, in one pass however many keywords there are."""

import re
from functools import lru_cache
from typing import NamedTuple

import hyperscan
import numpy as np
import pyarrow as pa

from sentivar_spark.ingest.prefilter import literal
from sentivar_spark.ingest.targets import Target, has_edge
from sentivar_spark.text.strings import buffers, matches

_SPACES = "|".join(literal(chr(point).encode()) for point in range(0x3001) if chr(point).isspace())
_LONGEST_CHARACTER = 4  # Bytes


class _Keyword(NamedTuple):
    target: int
    excludes: bool
    left_edge: bool
    right_edge: bool


def find_mentions(plain: pa.Array, targets: tuple[Target, ...]) -> dict[int, list[str]]:
    """By the place of each normalised text that has any: the targets with a keyword in it and no exclusion."""
    found: dict[bool, set[tuple[int, int]]] = {False: set(), True: set()}
    for number in (number for number, target in enumerate(targets) if not target.keywords):
        found[False] |= {(row, number) for row in np.flatnonzero(matches(plain, r"\S")).tolist()}
    if any(target.keywords for target in targets):
        for row, keyword in _whole_words(plain, *_compile(targets)):
            found[keyword.excludes].add((row, keyword.target))
    mentions: dict[int, list[str]] = {}
    for row, number in sorted(found[False] - found[True]):
        mentions.setdefault(row, []).append(targets[number].name)
    return mentions


def _whole_words(plain: pa.Array, database: hyperscan.Database, keywords: list[_Keyword]) -> list[tuple[int, _Keyword]]:
    array, offsets = buffers(plain)
    data, edges, spans = array.tobytes(), offsets.tolist(), []
    database.scan(data, lambda number, start, end, flags, context: spans.append((number, start, end)))
    rows = np.searchsorted(offsets, [start for _, start, _ in spans], side="right") - 1
    whole = []
    for (number, start, end), row in zip(spans, rows.tolist(), strict=True):
        if 0 <= row < len(plain) and end <= edges[row + 1]:
            keyword = keywords[number]
            before = data[max(start - _LONGEST_CHARACTER, edges[row]) : start].decode(errors="ignore")[-1:]
            after = data[end : min(end + _LONGEST_CHARACTER, edges[row + 1])].decode(errors="ignore")[:1]
            if not ((keyword.left_edge and _goes_on(before)) or (keyword.right_edge and _goes_on(after))):
                whole.append((row, keyword))
    return whole


@lru_cache(maxsize=4096)
def _goes_on(character: str) -> bool:
    return character == "_" or has_edge(character)


@lru_cache(maxsize=8)
def _compile(targets: tuple[Target, ...]) -> tuple[hyperscan.Database, list[_Keyword]]:
    patterns: list[bytes] = []
    keywords = []
    for number, target in enumerate(targets):
        for excludes, words in {False: target.keywords, True: target.exclusions}.items():
            patterns += map(_pattern, words)
            keywords += [_Keyword(number, excludes, has_edge(word[0]), has_edge(word[-1])) for word in words]
    database = hyperscan.Database()
    database.compile(patterns, ids=list(range(len(patterns))), flags=hyperscan.HS_FLAG_SOM_LEFTMOST)
    return database, keywords


def _pattern(keyword: str) -> bytes:
    apostrophe = f"(?:'|{literal('’'.encode())})"
    words = (re.split("['’]", word) for word in keyword.removesuffix("*").split())
    return f"(?:{_SPACES})+".join(apostrophe.join(literal(part.encode()) for part in word) for word in words).encode()
