"""Posts → each sentiment's share, bucket by bucket (Tan et al. 2014, section 3.3)."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sentivar_spark.sentiment import SENTIMENTS

SECONDS = {"hour": 3600, "day": 86400, "week": 7 * 86400}
_FIRST_MONDAY = 4 * 86400


def bucket_start(time: Column, bucket: str, timezone: str, later: int = 0) -> Column:
    """The start of the time's bucket, or of a later one, on the zone's wall clock and whatever the session's zone."""
    step = SECONDS[bucket]
    wall_clock = F.unix_seconds(F.from_utc_timestamp(time, timezone))
    to_start = later * step - F.pmod(wall_clock - _FIRST_MONDAY, F.lit(step))
    if bucket == "hour":  # The hour that repeats in autumn is two buckets.
        return F.timestamp_seconds(F.unix_seconds(time) + to_start)
    return F.to_utc_timestamp(F.timestamp_seconds(wall_clock + to_start), timezone)


def sentiment_series(posts: DataFrame, bucket: str = "day", timezone: str = "UTC") -> DataFrame:
    """From `target`, `time` and `sentiment`: a row for each target, bucket that has posts, and sentiment."""
    return _shares(posts, bucket, timezone, [], {})


def tally(sifted: DataFrame, bucket: str, timezone: str) -> DataFrame:
    """The series of the kept records and of each kind of dropped ones, in one pass: `tables.TALLIES`.

    A bucket's `digest` changes if any of its posts does.
    """
    more = {"records": F.sum("records"), "newest": F.max("time"), "digest": F.bit_xor("key")}
    return _shares(sifted, bucket, timezone, ["dropped"], more)


def _shares(posts: DataFrame, bucket: str, timezone: str, by: list[str], more: dict[str, Column]) -> DataFrame:
    counts = posts.groupBy("target", bucket_start(F.col("time"), bucket, timezone).alias("bucket"), *by).agg(
        F.count("*").alias("total"),
        *(F.count_if(F.col("sentiment") == name).alias(name) for name in SENTIMENTS),
        *(column.alias(name) for name, column in more.items()),
    )
    by_sentiment = F.create_map(*(part for name in SENTIMENTS for part in (F.lit(name), F.col(name))))
    return counts.select("*", F.explode(by_sentiment).alias("sentiment", "posts")).select(
        "target",
        "bucket",
        bucket_start(F.col("bucket"), bucket, timezone, later=1).alias("end"),
        "sentiment",
        "posts",
        (F.col("posts") / F.col("total")).alias("share"),
        *by,
        *more,
    )
