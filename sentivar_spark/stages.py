"""The stages whose results are small tables, as functions from DataFrame to DataFrame. Each runs when it is called."""

from contextlib import ExitStack

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sentivar_spark import tables
from sentivar_spark.explain.explanation import explain
from sentivar_spark.reasons.method import Method
from sentivar_spark.store.frames import collect, distribute
from sentivar_spark.tracking.variations import variations_in


def find_variations(
    series: DataFrame, bucket: str = "day", timezone: str = "UTC", method: str = "default", doubtful: bool = False
) -> DataFrame:
    """The `variations` table of a `series` table with this bucket and zone: the `sure` ones, unless `doubtful`."""
    variations = variations_in(collect(series, tables.SERIES), bucket, timezone, method == "paper")
    return distribute(series.sparkSession, variations if doubtful else variations.filter(variations["sure"]))


def find_reasons(
    posts: DataFrame,
    variations: DataFrame,
    bucket: str = "day",
    timezone: str = "UTC",
    method: str = "default",
    seed: int = 0,
) -> DataFrame:
    """The `reasons` table, from labelled posts and their variations. The posts are read twice."""
    absent = {name: F.lit(None).cast("string") for name in ("id", "author") if name not in posts.columns}
    with ExitStack() as cleanup:

        def stage(frame: DataFrame, schema: pa.Schema) -> DataFrame:
            cleanup.callback(frame.unpersist)
            return frame.persist()  # A caller's session comes with no folder to stage in.

        posts = posts.withColumns(absent).withColumns({name: F.col(name).cast("string") for name in ("id", "author")})
        found = collect(variations, tables.VARIATIONS)
        explanation = explain(posts, found, stage, Method(seed, method == "paper"), bucket, timezone)
    return distribute(posts.sparkSession, explanation.tables["reasons"])
