"""Adapting the shipped model to the user's own labelled posts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.errors import SentivarError
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.sentiment import maxent, models
from sentivar_spark.sentiment.classifiers import prepare
from sentivar_spark.text.content import copy_keys
from sentivar_spark.text.tokens import tokenise

FEWEST_POSTS = 50
FOLDS = 5
PENALTIES = (1.0, 4.0, 16.0)  # The strengths of the L2 penalty that are tried.


class Score(NamedTuple):
    accuracy: float
    macro_recall: float

    @classmethod
    def of(cls, guessed: np.ndarray, true: np.ndarray) -> "Score":
        right = pd.Series(guessed == true)
        return cls(right.mean(), right.groupby(true).mean().mean())


class Trained(NamedTuple):
    """How training went: the posts used and dropped, and both models' scores on the posts that were held out."""

    posts: int
    dropped: dict[str, int]
    held_out: int
    own: Score
    shipped: Score


def adapt(posts: pd.DataFrame, seed: int) -> tuple[models.Model, Trained]:
    """Fit a model to all the posts, which have a `text` and a `label`.

    The score is that of one fitted on four fifths.
    """
    tokens = tokenise(pa.array(posts["text"], pa.large_string()))
    prepared, shipped = prepare(tokens), models.shipped()
    rows, offsets = maxent.features(prepared), shipped.scores(prepared)
    labels = posts["label"].map(SENTIMENTS.index).to_numpy(int)
    # Copies of a text share a fold, or the held-out ones would have been seen.
    keys, copy = np.unique(copy_keys(tokens), return_inverse=True)
    if len(keys) < FEWEST_POSTS:
        raise SentivarError(
            f"There are {len(keys)} different labelled posts, and training needs {FEWEST_POSTS}. Label more."
        )
    if len(set(labels)) < 2:
        raise SentivarError(f"Every post is {posts['label'].iloc[0]}. Check --label-column and --label-map.")
    fold = np.random.default_rng(seed).permutation(len(keys))[copy] % FOLDS

    def fit(chosen: np.ndarray, penalty: float) -> np.ndarray:
        """Return what to add to the shipped weights. Posts with a rare sentiment weigh more."""
        weights = np.bincount(labels[chosen])[labels[chosen]] ** -0.5
        targets = np.eye(len(SENTIMENTS))[labels[chosen]] * (weights / weights.mean())[:, None]
        return maxent.fit(rows[chosen], targets, penalty, offsets[chosen])

    def score(change: np.ndarray, chosen: np.ndarray) -> Score:
        return Score.of((offsets[chosen] + rows[chosen] @ change).argmax(axis=1), labels[chosen])

    # Fold 0 is held out, and fold 1 chooses the penalty.
    penalty = max(PENALTIES, key=lambda penalty: sum(score(fit(fold > 1, penalty), fold == 1)))
    change, held_out = fit(fold > 0, penalty), fold == 0
    model = replace(shipped, weights=shipped.weights + fit(fold >= 0, penalty))
    return model, Trained(len(posts), {}, int(held_out.sum()), score(change, held_out), score(0 * change, held_out))
