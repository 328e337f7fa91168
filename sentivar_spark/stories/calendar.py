"""Each target's buckets that have posts, in the form in which the search for stories uses them."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.windows import Clock


class Calendar(NamedTuple):
    """One target's buckets that have posts, in order. A bucket is known by its start, in seconds since 1970."""

    starts: np.ndarray
    ends: np.ndarray
    counts: np.ndarray
    """The number of posts, of shape (buckets, sentiments)."""
    clock: Clock
    ratings: np.ndarray | None = None
    """The sum of the stars and the number of posts that have any, of shape (buckets, 2), if some have."""

    @property
    def posts(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    def indexes(self, starts: np.ndarray | list[int]) -> np.ndarray:
        return np.searchsorted(self.starts, starts)


def calendars_of(series: pa.Table, clock: Clock) -> dict[str, Calendar]:
    """Return the calendar of each target in a `series` table."""
    calendars = {}
    for target, own in series.to_pandas().groupby("target"):
        counts = own.pivot(index=["bucket", "end"], columns="sentiment", values="posts")[list(SENTIMENTS)].sort_index()
        starts, ends = (counts.index.get_level_values(level).as_unit("s").asi8 for level in ("bucket", "end"))
        rated = own.drop_duplicates("bucket").sort_values("bucket")
        ratings = np.c_[(rated["stars"] * rated["rated"]).fillna(0), rated["rated"]] if rated["rated"].any() else None
        calendars[target] = Calendar(starts, ends, counts.to_numpy(), clock, ratings)
    return calendars


def to_seconds(times: list[datetime]) -> list[int]:
    return [int(time.timestamp()) for time in times]


def to_time(seconds: int) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
