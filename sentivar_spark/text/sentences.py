"""Texts as sentences."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A full stop after one or two letters with a capital, as in "Mr." and "U.S.", ends nothing.
_END = r"""((?:[a-z]{2}|[^\s.]{3}|\d)\.+["'”’)]*|[!?…]["'”’)]*)\s+|\s*\n\s*"""
_UNSPACED_END = r"([a-z]{2}[.!?]+)([A-Z][a-z ])"


def split_sentences(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The sentences of all the texts, and the place of the text that each is from."""
    ended = pc.replace_substring_regex(pc.replace_substring_regex(texts, _END, "\\1\n"), _UNSPACED_END, "\\1\n\\2")
    sentences = pc.split_pattern(pc.utf8_trim_whitespace(ended), "\n")
    return sentences.flatten(), pc.list_parent_indices(sentences).to_numpy()
