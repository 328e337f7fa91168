"""Splitting of texts into sentences."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# The end of a sentence. The full stop of a short abbreviation with a capital, as in "Mr." and "U.S.", is not one.
_END = r"""((?:[a-z]{2}|[^\s.]{3}|\d)\.+["'”’)]*|[!?…]["'”’)]*)\s+|\s*\n\s*"""
_UNSPACED_END = r"([a-z]{2}[.!?]+)([A-Z][a-z ])"  # As in "It broke.The shop refused"
_BREAK = r"(?i)<br ?/?>|</?p>"
_IS = r"\b(?:is|are|was|were)\b"
# A clause with a new subject ("The sound is great but the remote is awful"), or a semicolon that isn't an entity's
_CLAUSE = rf"({_IS} [^,.\n]{{1,40}}?,?) ((?:(?:but|and|while) )?(?:the|my|its) [^,.\n]{{1,30}} {_IS})|(\s\pL+;) "


def split_sentences(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return all the texts' sentences, and the index of the text that each comes from.

    A clause with a new subject counts as a sentence of its own.
    """
    ended = pc.replace_substring_regex(texts, _BREAK, "\n")
    for pattern, replacement in {_END: "\\1\n", _UNSPACED_END: "\\1\n\\2", _CLAUSE: "\\1\\3\n\\2"}.items():
        ended = pc.replace_substring_regex(ended, pattern, replacement)
    sentences = pc.split_pattern(pc.utf8_trim_whitespace(ended), "\n")
    return sentences.flatten(), pc.list_parent_indices(sentences).to_numpy()
