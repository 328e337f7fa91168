"""Posts as DataFrames: finding them in a caller's rows, and sifting what a scan found."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField, StructType

from sentivar_spark.ingest.mentions import find_mentions
from sentivar_spark.ingest.targets import parse_targets
from sentivar_spark.tables import SIFTED
from sentivar_spark.text.normalise import normalise


def find_posts(rows: DataFrame, targets: Iterable[str], exclude: Iterable[str] = ()) -> DataFrame:
    """The rows whose `text` mentions a target, once for each, with its name as `target`."""
    parsed = tuple(parse_targets(targets, exclude))

    def find(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            mentions = find_mentions(normalise(batch["text"]), parsed)
            found = batch.take(pa.array([row for row, names in mentions.items() for _ in names], pa.int64()))
            yield found.append_column("target", pa.array([name for own in mentions.values() for name in own], "string"))

    return rows.mapInArrow(find, StructType([*rows.schema, StructField("target", StringType())]))


def sift(records: DataFrame, since: date | None = None, until: date | None = None, timezone: str = "UTC") -> DataFrame:
    """Labelled records with their `key`, and with those that are out of range or duplicates marked as `dropped`.

    A duplicate has the same id and text or, with no id, the same author, time and text. The earliest is kept.
    """
    is_signed = F.col("author").isNotNull() & F.col("seconds").isNotNull()
    dropped = (
        F.when(F.col("target").isNull(), F.col("dropped"))
        .when(~_in_range(since, until, timezone), "out_of_range")
        .when((F.col("copy") > 1) & (F.col("id").isNotNull() | is_signed), "duplicate")
        .otherwise(F.col("dropped"))
    )
    numbered = with_keys(records, "file", "position")
    return numbered.withColumns({"dropped": dropped, "time": F.timestamp_seconds("seconds")}).select(*SIFTED.names)


def with_keys(posts: DataFrame, *order: str) -> DataFrame:
    """Each post's place among its copies as `copy`, and as `key` a hash that tells it even from those.

    Neither depends on the order of the posts. Samples are drawn by the key, so a much-copied text gets its fair part.
    """
    identity = F.coalesce(F.concat(F.lit("id "), "id"), F.concat_ws(" ", "seconds", "author"))
    same = F.col("target"), F.col("text"), identity
    copies = Window.partitionBy(F.xxhash64(*same), *same).orderBy("seconds", "author", "sentiment", "link", *order)
    key = F.xxhash64("id", "author", "seconds", "text", "sentiment", "link", "copy")
    return posts.withColumn("copy", F.row_number().over(copies)).withColumn("key", key)


def kept_posts(sifted: pa.RecordBatch) -> pa.RecordBatch:
    return sifted.filter(sifted["dropped"].is_null())


def rejects(sifted: pa.RecordBatch) -> pa.RecordBatch:
    """Each record that was dropped for what it is, and not for being beside the point."""
    is_reject = pc.field("position").is_valid() & (pc.field("records") > 0) & (pc.field("dropped") != "out_of_range")
    return sifted.append_column("reason", sifted["dropped"]).filter(is_reject)


def midnight(day: date, later: int, timezone: str) -> datetime:
    return datetime.combine(min(day, date(9000, 1, 1)), time(), ZoneInfo(timezone)) + timedelta(later)


def _in_range(since: date | None, until: date | None, timezone: str) -> Column:
    after = F.col("seconds") >= midnight(since, 0, timezone).timestamp() if since else F.lit(True)
    return after & (F.col("seconds") < midnight(until, 1, timezone).timestamp()) if until else after
