"""Checking the arguments and the columns that a caller gives to the stages."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, TimestampNTZType

from sentivar_spark.errors import SentivarError, UsageError
from sentivar_spark.schema.posts import NO_AUTHOR
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.variations import Variation
from sentivar_spark.schema.windows import Clock
from sentivar_spark.sentiment.given import label_mapping, plain_label
from sentivar_spark.settings import Bucket, check_choice, check_timezone
from sentivar_spark.stories.calendar import Calendar, to_seconds

MOST_LABELS = 1000  # A column with more different values holds no labels.


def clock(bucket: str, timezone: str) -> Clock:
    check_choice("bucket", bucket, get_args(Bucket))
    check_timezone(timezone)
    return Clock(bucket, timezone)


def strings(name: str, values: Iterable[str]) -> tuple[str, ...]:
    """Return a list argument's values. One string is refused, since it would be taken letter by letter."""
    if isinstance(values, str):
        raise TypeError(f"{name} is a list of strings, not one string.")
    return tuple(values)


def optional(posts: DataFrame, name: str) -> Column:
    """Return a detail of the posts as the scan gives it: as text, and null if it is missing."""
    column = (F.col(name) if name in posts.columns else F.lit(None)).cast("string")
    return F.when(~column.isin("", *(NO_AUTHOR if name == "author" else ())), column)


def times(posts: DataFrame, clock: Clock) -> Column:
    """Return the posts' `time` as instants, or nulls if they have none. One with no zone is on the clock's zone."""
    if "time" not in posts.columns:
        return F.lit(None).cast("timestamp")
    if isinstance(posts.schema["time"].dataType, TimestampNTZType):
        return F.concat(F.col("time").cast("string"), F.lit(f" {clock.timezone}")).cast("timestamp")
    return F.col("time").cast("timestamp")


def given_sentiments(posts: DataFrame, label_column: str | None, label_map: tuple[str, ...]) -> Column:
    """Return the sentiment that each post's own label means, or nulls if there is no column of labels."""
    if not label_column:
        return F.lit(None).cast("string")
    check_choice("label_column", label_column, posts.columns)
    label = F.col(f"`{label_column.replace('`', '``')}`").cast("string")
    values = [
        value for (value,) in posts.where(label.isNotNull()).select(label).distinct().limit(MOST_LABELS).collect()
    ]
    mapping = label_mapping(values, label_map)
    if unknown := [value for value in values if value.strip() and plain_label(value) not in mapping]:
        raise SentivarError(f"The label {unknown[0][:40]!r} means no sentiment. Add it to label_map, or filter it out.")
    pairs = [(value, mapping[plain_label(value)]) for value in values if value.strip()]
    return F.try_element_at(F.create_map(*(F.lit(part) for pair in pairs for part in pair)), label)


def check_series(series: pa.Table, clock: Clock) -> None:
    """Refuse a series that was made with another clock, or from labels that are no sentiments."""
    totals = series.group_by(["target", "bucket", "end"]).aggregate([("share", "sum")])
    _check_buckets(set(zip(totals["bucket"].to_pylist(), totals["end"].to_pylist(), strict=True)), clock, "series")
    if pc.any(pc.less(totals["share_sum"], 1 - 1e-9)).as_py():
        raise SentivarError(f"The shares don't add up to 1. Each post's sentiment must be one of {SENTIMENTS}.")


def check_variations(variations: list[Variation], clock: Clock) -> None:
    """Refuse variations that were found with another clock."""
    _check_buckets(
        [(max(own.before + own.during), own.compared_until or own.end) for own in variations], clock, "variations"
    )


def check_posts(variations: list[Variation], calendars: Mapping[str, Calendar]) -> None:
    """Refuse variations that were found in other posts than these, since their reasons wouldn't add up."""
    for variation in variations:
        calendar = calendars.get(variation.target)
        buckets = to_seconds(variation.before + variation.during)
        posts = calendar.posts[np.isin(calendar.starts, buckets)].sum() if calendar else 0
        if posts != variation.posts_before + variation.posts_during:
            raise UsageError(
                f"The variation {variation.variation} of {variation.target} was found in other posts than these. "
                "Give the posts that its series was made of, or leave it out."
            )


def _check_buckets(buckets: Iterable[tuple[datetime, datetime]], clock: Clock, table: str) -> None:
    """Refuse a table whose buckets, given by their starts and ends, are not those of the clock."""
    if not all(clock.is_bucket(start, end) for start, end in buckets):
        raise UsageError(
            f"The buckets of the {table} are not {clock.bucket}s in {clock.timezone}. "
            "Give every stage the same bucket and timezone."
        )


def stars(posts: DataFrame) -> Column:
    """Return the posts' `stars` if that is a column of whole numbers, and otherwise nulls."""
    has_stars = "stars" in posts.columns and isinstance(posts.schema["stars"].dataType, IntegralType)
    return (F.col("stars") if has_stars else F.lit(None)).cast("long").alias("stars")
