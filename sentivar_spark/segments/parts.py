"""Which segments carried a variation, and how much of it is only a change in their mix."""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sentivar_spark.schema.segments import POOLED, Mix, SegmentPart
from sentivar_spark.schema.variations import Variation
from sentivar_spark.segments.tones import COUNTS

P_VALUE = 0.002  # For all of a column's segments in one variation. It is low because a run has many variations.
SMALLEST_PART = 0.1  # The share of a variation that a segment or a mix must account for.
SMALLEST_SEGMENT = 0.01  # A segment with a smaller share of a variation's posts isn't tested.
FEWEST_POSTS = 10  # A segment with fewer posts before has no known tone, so its coming is no change of mix.


class _Window(NamedTuple):
    """Each segment's posts in a window, and those of them that have the variation's sentiment."""

    posts: np.ndarray
    own: np.ndarray

    @property
    def weights(self) -> np.ndarray:
        return self.posts / self.posts.sum()

    @property
    def share(self) -> float:
        return self.own.sum() / self.posts.sum()

    def pulls(self, share: float) -> np.ndarray:
        """Return how far each segment pulls the window's share from the given one, as a reason's posts do."""
        return (self.own - share * self.posts) / self.posts.sum()

    @property
    def variances(self) -> np.ndarray:
        """The variance that each segment's pull from the window's own share would have if the column were random."""
        return self.weights * (1 - self.weights) * self.share * (1 - self.share) / self.posts.sum()


def parts_of(variation: Variation, cells: pd.DataFrame) -> tuple[list[SegmentPart], list[Mix]]:
    """Return the segments that carried a variation, largest first, and the changes of mix that made some of it.

    `cells` is the `segment_series` table. Nothing that chance could explain is returned.
    """
    parts, mixes = [], []
    is_near = (cells["target"] == variation.target) & cells["bucket"].isin(variation.before + variation.during)
    for column, own in cells[is_near].groupby("column"):
        values = sorted(set(own["value"]))
        before, during = (
            _window(own, values, buckets, variation.sentiment) for buckets in (variation.before, variation.during)
        )
        parts += _carriers(column, values, before, during)
        if abs(points := 100 * _mix(before, during)) >= SMALLEST_PART * variation.points:
            mixes.append(Mix(column=column, points=points))
    return sorted(parts, key=lambda part: -part.points), mixes


def _window(cells: pd.DataFrame, values: list[str], buckets: list[datetime], sentiment: str) -> _Window:
    sums = cells[cells["bucket"].isin(buckets)].groupby("value")[COUNTS].sum().reindex(values, fill_value=0)
    return _Window(sums.sum(axis=1).to_numpy(), sums[f"{sentiment}_posts"].to_numpy())


def _carriers(column: str, values: list[str], before: _Window, during: _Window) -> list[SegmentPart]:
    """Any segment carries a part in proportion to its size, so the test is of what it carried beyond that."""
    is_tested = during.weights >= SMALLEST_SEGMENT
    rise, limit = during.share - before.share, -ndtri(P_VALUE / is_tested.sum())
    parts = during.pulls(before.share) - before.pulls(before.share)
    half_a_post = 0.5 / min(before.posts.sum(), during.posts.sum())
    stands_out = parts - during.weights * rise - half_a_post > limit * np.sqrt(before.variances + during.variances)
    grew = (
        (_growth(before, during) > limit) & (during.weights >= 2 * before.weights) & (during.pulls(during.share) >= 0)
    )
    is_shown = (stands_out | grew) & (parts >= SMALLEST_PART * rise) & is_tested
    return [
        SegmentPart(
            column=column,
            value=values[at],
            points=100 * float(parts[at]),
            posts=int(during.posts[at]),
            posts_before=int(before.posts[at]),
            tone_before=_ratio(before.own[at], before.posts[at]),
            tone_during=float(during.own[at] / during.posts[at]),
            tone_elsewhere=_ratio(during.own.sum() - during.own[at], during.posts.sum() - during.posts[at]),
            stands_out=bool(stands_out[at]),
        )
        for at in np.flatnonzero(is_shown)
        if values[at] != POOLED
    ]


def _growth(before: _Window, during: _Window) -> np.ndarray:
    """Return the z-score of the change in each segment's share of the posts."""
    pooled = (before.posts + during.posts) / (before.posts.sum() + during.posts.sum())
    variances = pooled * (1 - pooled) * (1 / before.posts.sum() + 1 / during.posts.sum())
    return (during.weights - before.weights) / np.sqrt(np.maximum(variances, 1e-12))


def _mix(before: _Window, during: _Window) -> float:
    """Return the rise that the segments' new sizes would give with their old tones, or 0 if that may be chance."""
    is_known, share = before.posts >= FEWEST_POSTS, before.share
    posts, changes = before.posts[is_known], (during.weights - before.weights)[is_known]
    gaps = before.own[is_known] / posts - share
    of_tones = (changes**2 / posts).sum() * share * (1 - share)
    of_sizes = gaps**2 @ (during.weights / during.posts.sum() + before.weights / before.posts.sum())[is_known]
    mix = float(changes @ gaps)
    return mix if abs(mix) > -ndtri(P_VALUE / 2) * np.sqrt(of_tones + of_sizes) else 0.0


def _ratio(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None
