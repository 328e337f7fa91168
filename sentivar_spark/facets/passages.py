"""Posts as sentences. TSM can tell whose a sentiment is only in a text on one facet."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.facets.seeds import Seed, is_seeded
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.text.sentences import split_sentences


class Passages(NamedTuple):
    """In the order of their posts."""

    texts: pa.Array
    tokens: pa.Array
    posts: np.ndarray  # Each one's post, by its place.

    @classmethod
    def of(cls, posts: pd.DataFrame, labeller: Labeller, seeds: tuple[Seed, ...]) -> "Passages":
        """From posts of one `target`, with `text`. Its keywords are hidden, but for those that seed a facet."""
        sentences, parents = split_sentences(pa.array(posts["text"], pa.large_string()))
        name = posts["target"].iloc[0]
        targets = tuple(
            target._replace(keywords=tuple(keyword for keyword in target.keywords if not is_seeded(keyword, seeds)))
            for target in labeller.targets
            if target.name == name
        )
        return cls(sentences, labeller._replace(targets=targets).tokenise(sentences, name), parents)
