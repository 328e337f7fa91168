"""The one plain form of a text, in which keywords are matched and tokens are found."""

import html
import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_LINK = (
    r"(?:https?://|\bwww\.|\b[a-z0-9.-]+\.(?:com|org|net|gov|edu|uk|co|ly|it|me|io|tv|be|gl|tt|in|fm|gd|us)/)[^\s\pZ]*"
)


def unescape(text: str) -> str:
    """HTML entities as the characters they stand for, however many times they were escaped."""
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)


def normalise(texts: pa.Array) -> pa.Array:
    """Lower case, with composed accents, no entities and no URLs. A missing text becomes an empty one."""
    texts = texts.cast(pa.large_string()).fill_null("")
    texts = pc.replace_substring(texts, "&amp;", "&")
    # Both of these steps are slow, and few texts need them.
    rare = pc.match_substring_regex(texts, r"&#?\w+;|[\x{300}-\x{36f}\x{1161}-\x{11c2}\x{3099}\x{309a}]")
    mended = [unicodedata.normalize("NFC", unescape(text)) for text in texts.filter(rare).to_pylist()]
    texts = pc.replace_with_mask(texts, rare, pa.array(mended, pa.large_string()))
    return without_links(pc.utf8_lower(texts))


def without_links(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, _LINK, " ")
