"""`sentivar train`: adapt the shipped classifier to the user's own labelled posts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.errors import SentivarError, UsageError
from sentivar_spark.ingest.formats import Unusable
from sentivar_spark.ingest.layout import Health, Layout
from sentivar_spark.ingest.plan import plan
from sentivar_spark.ingest.sources import Fields
from sentivar_spark.ingest.streams import blamed_on
from sentivar_spark.ingest.survey import find_files
from sentivar_spark.sentiment import SENTIMENTS, maxent, models
from sentivar_spark.sentiment.labeller import prepare
from sentivar_spark.settings import TrainSettings
from sentivar_spark.store.storage import Location
from sentivar_spark.text.content import copy_keys
from sentivar_spark.text.tokens import tokenise

FEWEST_POSTS, MOST_POSTS = 50, 2_000_000
FOLDS = 5
PENALTIES = (1.0, 4.0, 16.0)


class Score(NamedTuple):
    accuracy: float
    macro_recall: float

    @classmethod
    def of(cls, guessed: np.ndarray, true: np.ndarray) -> "Score":
        right = pd.Series(guessed == true)
        return cls(right.mean(), right.groupby(true).mean().mean())


class Trained(NamedTuple):
    posts: int
    dropped: dict[str, int]
    held_out: int
    own: Score
    shipped: Score


def train(settings: TrainSettings) -> Trained:
    """Write a model that is fitted on all the posts. Its score is that of one that never saw a fifth of them."""
    output = Location.of(settings.output)
    if output.exists() and not _is_model(settings.output):
        raise UsageError(
            f"{output} is there already and is no model, so it won't be replaced. Choose another --output."
        )
    posts, dropped = _read(settings)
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
    fold = np.random.default_rng(settings.seed).permutation(len(keys))[copy] % FOLDS

    def fit(chosen: np.ndarray, penalty: float) -> np.ndarray:
        """What to add to the shipped weights. Rare sentiments get part of the weight that would even them out."""
        weights = np.bincount(labels[chosen])[labels[chosen]] ** -0.5
        targets = np.eye(len(SENTIMENTS))[labels[chosen]] * (weights / weights.mean())[:, None]
        return maxent.fit(rows[chosen], targets, penalty, offsets[chosen])

    def score(change: np.ndarray, chosen: np.ndarray) -> Score:
        return Score.of((offsets[chosen] + rows[chosen] @ change).argmax(axis=1), labels[chosen])

    # Fold 0 is held out, and fold 1 chooses the penalty.
    penalty = max(PENALTIES, key=lambda penalty: sum(score(fit(fold > 1, penalty), fold == 1)))
    change = fit(fold > 0, penalty)
    output.write_bytes(replace(shipped, weights=shipped.weights + fit(fold >= 0, penalty)).dump())
    return Trained(len(posts), dropped, int((fold == 0).sum()), score(change, fold == 0), score(0 * change, fold == 0))


def _is_model(path: str) -> bool:
    try:
        return bool(models.read(path))
    except SentivarError:
        return False


def _read(settings: TrainSettings) -> tuple[pd.DataFrame, dict[str, int]]:
    """The labelled posts, and how many records were dropped for each reason."""
    files = [file for file in find_files(settings.input) if str(file.location) != str(Location.of(settings.output))]
    layouts = (layout for _, own in plan(files, settings, alone=len(files) == 1).layouts for layout in own)
    rows = list(islice(chain.from_iterable(map(_rows, layouts)), MOST_POSTS + 1))
    if len(rows) > MOST_POSTS:
        raise SentivarError(f"Training takes at most {MOST_POSTS:,} records. Give it a sample.")
    records = pd.DataFrame(rows, columns=["text", "label", "dropped"])
    return records[records["dropped"].isna()], records["dropped"].value_counts().to_dict()


def _rows(layout: Layout) -> Iterator[tuple[str | None, str | None, str | None]]:
    health = Health()
    with blamed_on(layout):
        for number, post in enumerate(layout.records(), 1):
            health.seen = number
            meaning = post if isinstance(post, Unusable) else layout.interpret(post)
            if isinstance(meaning, Unusable):
                health.note(number, meaning)
                yield None, None, meaning.reason
            elif isinstance(post, Fields):
                yield post.text, meaning[1], None if post.text.strip() else "empty"
        health.check()
