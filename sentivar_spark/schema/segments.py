"""The typed results that describe segments. A segment is the posts that have one value in a `--by` column."""

from datetime import datetime
from typing import Literal

from sentivar_spark.schema.records import Record

POOLED, MISSING = "(other)", "(none)"  # The values that stand for all the rare ones, and for an empty cell.


class SegmentCell(Record, kw_only=True):
    """A segment's posts in one bucket. This is a row of the `segment_series` table."""

    target: str
    """The target's name."""
    column: str
    """The column's name."""
    value: str
    """Its value, or `(none)` if it is empty, or `(other)` for all the rare ones together."""
    bucket: datetime | None
    """The start of the bucket, which is null for posts with no time."""
    negative_posts: int
    """The number of its negative posts."""
    neutral_posts: int
    """The number of its neutral posts."""
    positive_posts: int
    """The number of its positive posts."""
    rated: int
    """The number of its posts that have stars."""
    stars: float | None
    """Their mean rating."""


class Segment(Record, kw_only=True):
    """A segment of a target's posts as a whole."""

    target: str
    """The target's name."""
    column: str
    """The column's name."""
    value: str
    """Its value, or `(none)` if it is empty, or `(other)` for all the rare ones together."""
    posts: int
    """The number of its posts."""
    negative: float
    """The share of them that are negative."""
    neutral: float
    """The share that are neutral."""
    positive: float
    """The share that are positive."""
    stars: float | None
    """Their mean rating, if they have stars."""
    leans: Literal["negative", "positive"] | None
    """How its net sentiment differs from that of the target's other posts, if that is beyond chance."""


class SegmentPart(Record, kw_only=True):
    """A segment that carried a variation."""

    column: str
    """The column's name."""
    value: str
    """Its value."""
    points: float
    """Its part of the rise. The parts of all a column's segments add up to the whole."""
    posts: int
    """The number of its posts during the variation, in any tone."""
    posts_before: int
    """The number of its posts before."""
    tone_before: float | None
    """The share of its posts that had the variation's sentiment before, if it had any."""
    tone_during: float
    """The same share during the variation."""
    tone_elsewhere: float | None
    """The same share among all the other posts during the variation, if there were any."""
    stands_out: bool
    """Whether it carried more than its size would explain. If not, it is listed since it at least doubled its share."""


class Mix(Record, kw_only=True):
    """The part of a variation that is only a change in the mix of a column's segments."""

    column: str
    """The column's name."""
    points: float
    """The rise that there would have been if every segment had kept its tone, and only their sizes had changed."""
