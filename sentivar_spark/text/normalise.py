"""The normal form of a text, which both keyword matching and tokenising work on."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from sentivar_kernels.strings import blank_links, strings_with
from sentivar_spark.text.entities import unescape
from sentivar_spark.text.strings import buffers, from_buffers, matches

_MARK_BYTES = (0xCC, 0xCD, 0xE1, 0xE3)  # In UTF-8, combining accents, Hangul letters and kana marks start with these.


def normalise(texts: pa.Array) -> pa.Array:
    """Return the texts in lower case and NFC, with entities decoded and URLs blanked. A null becomes an empty text."""
    texts = texts.cast(pa.large_string()).fill_null("")
    texts = pc.replace_substring(texts, "&amp;", "&")
    # Decoding entities and composing accents are slow, so only the few texts that may need them are processed.
    rare = matches(texts, r"&#?\w+;") | strings_with(*buffers(texts), _MARK_BYTES)
    if rare.any():
        mended = [unicodedata.normalize("NFC", unescape(text)) for text in texts.filter(rare).to_pylist()]
        texts = pc.replace_with_mask(texts, rare, pa.array(mended, pa.large_string()))
    return without_links(pc.utf8_lower(texts))


def without_links(texts: pa.Array) -> pa.Array:
    """Return the lower-case texts with each link overwritten by spaces."""
    data, offsets = buffers(texts)
    return from_buffers(blank_links(data, offsets), offsets)
