"""Posts, with some of them split into sentences. TSM can tell whose a sentiment is only in a text on one facet."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.text.sentences import split_sentences

LONG = 280  # Characters


class Passages(NamedTuple):
    """In the order of their posts."""

    texts: pa.Array
    tokens: pa.Array
    posts: np.ndarray  # Each one's post, by its place.

    @classmethod
    def of(cls, posts: pd.DataFrame, labeller: Labeller, also_split: np.ndarray | bool = False) -> "Passages":
        """From posts of one `target`, with `text` and `tokens`. The long ones are split too."""
        texts, tokens = (pa.array(posts[name], pa.large_string()) for name in ("text", "tokens"))
        is_split = (pc.utf8_length(texts).to_numpy() > LONG) | also_split
        sentences, parents = split_sentences(texts.filter(is_split))
        owners = np.r_[np.flatnonzero(~is_split), np.flatnonzero(is_split)[parents]]
        order = np.argsort(owners, kind="stable")
        of_sentences = labeller.tokenise(sentences, posts["target"].iloc[0])
        return cls(
            pa.concat_arrays([texts.filter(~is_split), sentences]).take(order),
            pa.concat_arrays([tokens.filter(~is_split), of_sentences]).take(order),
            owners[order],
        )

    @property
    def are_whole(self) -> np.ndarray:
        """Whether each is all of its post."""
        return np.bincount(self.posts)[self.posts] == 1
