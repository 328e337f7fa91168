"""Counting each sentiment's share of the posts, bucket by bucket (Tan et al. 2014, section 3.3)."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.windows import FIRST_MONDAY, Clock


def bucket_start(time: Column, clock: Clock, later: int = 0) -> Column:
    """Return the start of each time's bucket, or of a later bucket. The session's own time zone has no effect."""
    step, timezone = clock.step, clock.timezone
    wall_clock = F.unix_seconds(F.from_utc_timestamp(time, timezone))
    to_start = later * step - F.pmod(wall_clock - FIRST_MONDAY, F.lit(step))
    if clock.bucket == "hour":  # The hour that repeats in autumn is two buckets.
        return F.timestamp_seconds(F.unix_seconds(time) + to_start)
    return F.to_utc_timestamp(F.timestamp_seconds(wall_clock + to_start), timezone)


def sentiment_shares(posts: DataFrame, clock: Clock) -> DataFrame:
    """Return the `series` table of posts that have a `target`, a `time` and a `sentiment`."""
    return _shares(posts, clock, [], {}).drop("total")


def tally(sifted: DataFrame, clock: Clock) -> DataFrame:
    """Return `tables.TALLIES`: the series of the kept records and of each kind of dropped ones, made in one pass."""
    more = {"records": F.sum("records"), "newest": F.max("time"), "digest": F.bit_xor("key")}
    return _shares(sifted, clock, ["dropped"], more)


def _shares(posts: DataFrame, clock: Clock, by: list[str], more: dict[str, Column]) -> DataFrame:
    counts = posts.groupBy("target", bucket_start(F.col("time"), clock).alias("bucket"), *by).agg(
        F.count("*").alias("total"),
        *(F.count_if(F.col("sentiment") == name).alias(name) for name in SENTIMENTS),
        *(column.alias(name) for name, column in more.items()),
    )
    by_sentiment = F.create_map(*(part for name in SENTIMENTS for part in (F.lit(name), F.col(name))))
    return counts.select("*", F.explode(by_sentiment).alias("sentiment", "posts")).select(
        "target",
        "bucket",
        bucket_start(F.col("bucket"), clock, later=1).alias("end"),
        "sentiment",
        "posts",
        (F.col("posts") / F.col("total")).alias("share"),
        "total",
        *by,
        *more,
    )
