"""Telling adverts by their lists of cashtags or hashtags, which get them found by many searches."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_kernels.strings import strings_with
from sentivar_spark.text.normalise import without_links
from sentivar_spark.text.strings import buffers

MOST_CASHTAGS = 5  # A post that compares some companies, or lists the biggest, seldom names more.
MOST_HASHTAGS = 11  # People tag their photos freely, so more are spam only if they are also most of the post.
HASHTAG_SHARE = 2 / 3
_CASHTAG, _HASHTAG, _WORD = r"\$[A-Za-z]", r"#\pL", r"\pL[\pL\pN_'’]*"


def is_tag_list(texts: pa.Array) -> np.ndarray:
    """Return whether each text lists so many cashtags or hashtags that it is taken for an advert."""
    found = strings_with(*buffers(texts), tuple(b"$#"))
    tagged = without_links(texts.filter(found))
    is_list = _count(tagged, _CASHTAG) > MOST_CASHTAGS
    hashtags = _count(tagged, _HASHTAG)
    has_many = hashtags > MOST_HASHTAGS
    is_list[has_many] |= hashtags[has_many] >= HASHTAG_SHARE * _count(tagged.filter(has_many), _WORD)
    found[found] = is_list
    return found


def _count(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.count_substring_regex(texts, pattern).to_numpy()
