"""Variations and posts → a fit for each variation, and every post of its windows assigned by that fit."""

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sentivar_spark.explain.fits import assign_posts, fit_variation
from sentivar_spark.reasons.method import Method
from sentivar_spark.store.frames import distribute
from sentivar_spark.tables import ASSIGNED, FITS
from sentivar_spark.tracking.series import bucket_start

SAMPLE = 20_000  # Posts fitted, for each window, of the variation's sentiment and again of the other two.
PART = 100_000  # Posts assigned at a time.


def in_windows(posts: DataFrame, variations: pd.DataFrame, bucket: str, timezone: str) -> DataFrame:
    """A row for each post and each variation whose `before` or `during` holds it."""
    windows = _windows(posts.sparkSession, variations)
    placed = posts.withColumn("bucket", F.unix_seconds(bucket_start(F.col("time"), bucket, timezone)))
    draw = F.xxhash64("id", "author", F.unix_seconds("time"), "text")
    return placed.join(F.broadcast(windows), ["target", "bucket"], "inner").select(
        "variation",
        "task",
        F.pmod(draw, "parts").alias("part"),
        draw.alias("draw"),
        "window",
        "bucket",
        "sentiment",
        (F.col("sentiment") == F.col("risen")).alias("own"),
        F.unix_seconds("time").alias("seconds"),
        "text",
        "tokens",
        "id",
        "author",
    )


def fit_variations(windowed: DataFrame, tasks: int, method: Method) -> DataFrame:
    """A grouped map loads its whole group, so each is capped first. Then each fit gets a task of its own."""
    by_draw = Window.partitionBy("variation", "window", "own").orderBy("draw")
    sample = windowed.withColumn("drawn", F.row_number().over(by_draw)).where(F.col("drawn") <= SAMPLE)

    def fit(posts: pd.DataFrame) -> pd.DataFrame:
        return fit_variation(posts, method)

    return (
        sample.select("task", "variation", "window", "own", "seconds", "text", "tokens")
        .repartition(tasks, "task")
        .groupBy("task")
        .applyInPandas(fit, from_arrow_schema(FITS))
    )


def assign(windowed: DataFrame, fits: DataFrame, variations: pd.DataFrame) -> DataFrame:
    """Each part of a variation's posts meets a copy of its fit."""
    counts = zip(variations["variation"], _parts(variations).tolist(), strict=True)
    parts = F.create_map(*(F.lit(value) for pair in counts for value in pair))[F.col("variation")]
    copies = fits.select("variation", "scorers", F.explode(F.sequence(F.lit(0).cast("long"), parts - 1)).alias("part"))
    return (
        windowed.drop("task", "draw")
        .groupBy("variation", "part")
        .cogroup(copies.groupBy("variation", "part"))
        .applyInPandas(assign_posts, from_arrow_schema(ASSIGNED))
    )


def _parts(variations: pd.DataFrame) -> pd.Series:
    return (variations["posts_before"] + variations["posts_during"]) // PART + 1


def _windows(spark: SparkSession, variations: pd.DataFrame) -> DataFrame:
    largest_first = (variations["posts_before"] + variations["posts_during"]).rank(method="first", ascending=False)
    rows = [
        {
            "variation": row.variation,
            "target": row.target,
            "risen": row.sentiment,
            "parts": row.parts,
            "place": row.place,
        }
        | {"window": window, "bucket": int(bucket.timestamp())}
        for row in variations.assign(parts=_parts(variations), place=largest_first.astype(int) - 1).itertuples()
        for window in ("before", "during")
        for bucket in getattr(row, window)
    ]
    # Spark sends a key to the partition that its hash names, so each gets the first key that hashes to its place.
    tasks = len(variations)
    places = F.transform(F.sequence(F.lit(1), F.lit(40 * tasks)), lambda key: F.pmod(F.hash(key), F.lit(tasks)))
    task = F.call_function("array_position", places, F.col("place").cast("int")).cast("int")
    return distribute(spark, pa.Table.from_pylist(rows)).withColumn("task", task).drop("place")
