"""Sizing facets by their counts over all posts: each one's share of the talk, its sentiment and its dynamics."""

from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pandas as pd

from sentivar_spark.facets.fit import FittedFacet
from sentivar_spark.facets.scorer import FacetScorer
from sentivar_spark.schema.facets import Facet, FacetChange, FacetDynamics
from sentivar_spark.schema.records import SENTIMENTS, extend
from sentivar_spark.sentiment.labeller import Labeller

_CELL = ["window", "bucket", "facet", "sentiment"]


def tally_facets(posts: pd.DataFrame, scorer: FacetScorer | None, labeller: Labeller | None) -> pd.DataFrame | None:
    """Count the `posts` and the tagged `words` of each window, bucket, facet and sentiment."""
    if not (scorer and labeller and len(posts)):
        return None
    numbers = posts.groupby(["text", "sentiment"], sort=False, dropna=False).ngroup()  # Copies are scored once.
    counts = scorer.tally(posts.iloc[np.unique(numbers, return_index=True)[1]], labeller)
    counts = counts.merge(posts[["window", "bucket"]].assign(post=numbers.to_numpy()), "inner", "post")
    return counts.groupby(_CELL, as_index=False, dropna=False)[["posts", "words"]].sum()


class FacetTallies:
    """Some fitted facets, with the merged results of `tally_facets` for all the parts of their posts."""

    def __init__(self, facets: list[FittedFacet], parts: list[pd.DataFrame | None]) -> None:
        found = [part for part in parts if part is not None and len(part)]
        self.facets = facets
        self.cells = pd.concat(found) if found else pd.DataFrame(columns=[*_CELL, "posts", "words"])
        self._posts = self.cells.groupby(["facet", "window", "sentiment"])["posts"].sum().to_dict()

    @cached_property
    def shown(self) -> list[int]:
        """The numbers of the facets to show: the user's own, and then the discovered ones with posts, largest first."""
        sizes = [np.inf if facet.seeded else self.posts(at, "during").sum() for at, facet in enumerate(self.facets)]
        return sorted(np.flatnonzero(sizes).tolist(), key=lambda number: -sizes[number])

    def posts(self, number: int, window: str) -> np.ndarray:
        """Return a facet's number of posts with each sentiment."""
        return np.array([self._posts.get((number, window, sentiment), 0) for sentiment in SENTIMENTS])

    def sized(self, target: str, total: int) -> list[Facet]:
        """Return the facets that are shown, given the target's number of posts."""
        return [self._sized(number, place, target, total) for place, number in enumerate(self.shown, 1)]

    def changes(self, target: str, total_before: int, total_during: int) -> list[FacetChange]:
        """Return the facets that are shown, with their figures before a variation too."""
        changes = []
        for number, facet in zip(self.shown, self.sized(target, total_during), strict=True):
            posts = self.posts(number, "before")
            shares = {f"{name}_before": share for name, share in zip(SENTIMENTS, _shares(posts), strict=True)}
            count = int(posts.sum())
            changes.append(extend(facet, FacetChange, posts_before=count, share_before=count / total_before, **shares))
        return changes

    def dynamics(self) -> list[FacetDynamics]:
        """Return a row for each facet that is shown, each bucket and each sentiment."""
        places = {number: place for place, number in enumerate(self.shown, 1)}
        cells = self.cells.assign(facet=self.cells["facet"].map(places)).dropna()
        if cells.empty:
            return []
        levels = [sorted(set(cells["facet"].astype(int))), sorted(set(cells["bucket"])), SENTIMENTS]
        index = pd.MultiIndex.from_product(levels, names=["facet", "bucket", "sentiment"])
        counts = cells.groupby(index.names)[["posts", "words"]].sum().reindex(index, fill_value=0)
        words = counts["words"].to_numpy(float).reshape(index.levshape)
        # A sentiment's strength is measured against the opposite one, and a life cycle against all facets together.
        yardsticks = words[:, :, ::-1].copy()
        yardsticks[:, :, 1] = words[:, :, 1].sum(axis=0)
        return [
            FacetDynamics(
                facet=facet,
                bucket=datetime.fromtimestamp(bucket, UTC),
                sentiment=sentiment,
                posts=posts,
                words=tagged,
                strength=tagged / yardstick if yardstick else None,
            )
            for ((facet, bucket, sentiment), posts, tagged), yardstick in zip(
                counts.itertuples(), yardsticks.ravel().tolist(), strict=True
            )
        ]

    def _sized(self, number: int, place: int, target: str, total: int) -> Facet:
        facet, posts = self.facets[number], self.posts(number, "during")
        negative, neutral, positive = _shares(posts)
        return Facet(
            target=target,
            facet=place,
            share=int(posts.sum()) / total,
            posts=int(posts.sum()),
            negative=negative,
            neutral=neutral,
            positive=positive,
            **facet._asdict(),
        )


def _shares(posts: np.ndarray) -> list[float | None]:
    return (posts / posts.sum()).tolist() if posts.any() else [None] * len(posts)
