"""Counting each sentiment's share of the posts, bucket by bucket (Tan et al. 2014, section 3.3)."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.tables import SERIES, TALLIES
from sentivar_spark.schema.windows import FIRST_MONDAY, Clock
from sentivar_spark.tracking import floods


def bucket_start(time: Column, clock: Clock, later: int = 0) -> Column:
    """Return the start of each time's bucket, or of a later bucket. The session's own time zone has no effect."""
    step, timezone = clock.step, clock.timezone
    wall_clock = F.unix_seconds(F.from_utc_timestamp(time, timezone))
    to_start = later * step - F.pmod(wall_clock - FIRST_MONDAY, F.lit(step))
    if clock.bucket == "hour":  # The hour that repeats in autumn is two buckets.
        return F.timestamp_seconds(F.unix_seconds(time) + to_start)
    return F.to_utc_timestamp(F.timestamp_seconds(wall_clock + to_start), timezone)


def sentiment_shares(posts: DataFrame, clock: Clock) -> DataFrame:
    """Return the `series` table of posts that have a `target`, a `time`, a `sentiment` and `stars`."""
    counts = posts.groupBy("target", bucket_start(F.col("time"), clock).alias("bucket")).agg(*_counts(), *ratings())
    return _by_sentiment(counts, clock).select(*SERIES.names)


def tally(sifted: DataFrame, clock: Clock) -> DataFrame:
    """Return `tables.TALLIES`: the series of the kept records and of each kind of dropped ones, made in one pass."""
    keys = "target", "bucket", "dropped"
    by_author = (
        sifted.withColumn("bucket", bucket_start(F.col("time"), clock))
        .groupBy(*keys, "author")
        .agg(
            *_counts(),
            F.sum("records").alias("records"),
            F.sum("stars").alias("all_stars"),
            F.count("stars").alias("rated"),
            F.max("time").alias("newest"),
            F.bit_xor("key").alias("digest"),
        )
    )
    author = F.when(F.col("author").isNotNull(), F.struct("total", "author"))
    by_bucket = by_author.groupBy(*keys).agg(
        *(F.sum(name).alias(name) for name in ("total", *SENTIMENTS, "records", "rated")),
        F.try_divide(F.sum("all_stars"), F.sum("rated")).alias("stars"),
        F.max("newest").alias("newest"),
        F.bit_xor("digest").alias("digest"),
        F.max(author).alias("top"),
        F.sort_array(F.collect_list(F.when(F.col("total") >= floods.FEWEST_POSTS, author)), asc=False).alias("heavy"),
    )
    authors = {
        "busiest": F.col("top.author"),
        "most_posts": F.coalesce("top.total", F.lit(0)),
        "heavy_authors": F.col("heavy.author"),
        "heavy_posts": F.col("heavy.total"),
    }
    return _by_sentiment(by_bucket, clock).withColumns(authors).select(*TALLIES.names)


def ratings() -> list[Column]:
    """Return the aggregates `rated` and `stars`: how many posts have stars, and their mean."""
    return [F.count("stars").alias("rated"), F.avg("stars").alias("stars")]


def _counts() -> list[Column]:
    return [F.count("*").alias("total"), *(F.count_if(F.col("sentiment") == name).alias(name) for name in SENTIMENTS)]


def _by_sentiment(counts: DataFrame, clock: Clock) -> DataFrame:
    """Turn each bucket's counts into a row for each sentiment, with its `posts`, its `share` and the bucket's `end`."""
    by_sentiment = F.create_map(*(part for name in SENTIMENTS for part in (F.lit(name), F.col(name))))
    return counts.select("*", F.explode(by_sentiment).alias("sentiment", "posts")).withColumns(
        {"share": F.col("posts") / F.col("total"), "end": bucket_start(F.col("bucket"), clock, later=1)}
    )
