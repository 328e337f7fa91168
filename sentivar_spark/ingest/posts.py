"""The scan as a Spark job, and the sifting of what it finds."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField, StructType

from sentivar_spark.ingest.scan import scan_split
from sentivar_spark.ingest.splits import Split
from sentivar_spark.ingest.targets import Target, parse_targets
from sentivar_spark.store.frames import Batches, fan_out
from sentivar_spark.tables import RECORDS, SIFTED
from sentivar_spark.text.normalise import normalise


def scan(spark: SparkSession, splits: dict[str, Split], targets: tuple[Target, ...]) -> DataFrame:
    """The records of each split, in order, with the split's name as `shard`."""

    def read(shard: str) -> Iterator[pa.RecordBatch]:
        for batch in scan_split(splits[shard], targets):
            yield batch.append_column("shard", pa.repeat(shard, len(batch)))

    schema = RECORDS.append(pa.field("shard", pa.string()))
    return fan_out(spark, list(splits), [split.work for split in splits.values()], read, schema)


def find_posts(rows: DataFrame, targets: Iterable[str], exclude: Iterable[str] = ()) -> DataFrame:
    """The rows whose `text` mentions a target, once for each, with its name as `target`."""
    parsed = parse_targets(targets, exclude)

    def find(batches: Batches) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            plain = normalise(batch["text"])
            for target in parsed:
                found = batch.take(np.flatnonzero(target.mentioned_in(plain)))
                yield found.append_column("target", pa.repeat(target.name, len(found)))

    return rows.mapInArrow(find, StructType([*rows.schema, StructField("target", StringType())]))


def sift(records: DataFrame, since: date | None = None, until: date | None = None, timezone: str = "UTC") -> DataFrame:
    """Labelled records with those that are out of range or duplicates marked as `dropped`.

    A duplicate has the same id and text or, with no id, the same author, time and text. The earliest is kept.
    """
    has_id, is_signed = F.col("id").isNotNull(), F.col("author").isNotNull() & F.col("seconds").isNotNull()
    identity = (
        F.when(has_id, F.concat_ws(" ", F.lit("id"), "id"))
        .when(is_signed, F.concat_ws(" ", "seconds", "author"))
        .otherwise(F.concat_ws(" ", F.lit("at"), "position", "file"))
    )
    copies = Window.partitionBy("target", "text", identity).orderBy("seconds", "author", "file", "position")
    dropped = (
        F.when(F.col("target").isNull(), F.col("dropped"))
        .when(~_in_range(since, until, timezone), "out_of_range")
        .when(F.row_number().over(copies) > 1, "duplicate")
        .otherwise(F.col("dropped"))
    )
    return records.withColumns({"dropped": dropped, "time": F.timestamp_seconds("seconds")}).select(*SIFTED.names)


def kept_posts(sifted: DataFrame) -> DataFrame:
    return sifted.where(F.col("dropped").isNull()).drop("dropped", "records")


def rejects(sifted: DataFrame) -> DataFrame:
    """Each record that was dropped for what it is, and not for being beside the point."""
    is_reject = F.col("position").isNotNull() & (F.col("records") > 0) & (F.col("dropped") != "out_of_range")
    return sifted.where(is_reject).select("file", "position", F.col("dropped").alias("reason"), "text")


def count_records(sifted: DataFrame) -> dict[str, object]:
    counts = dict(map(tuple, sifted.groupBy("dropped").agg(F.sum("records")).collect()))
    kept = counts.pop(None, 0)
    dropped = {reason: count for reason, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])) if count}
    return {"read": kept + sum(dropped.values()), "kept": kept, "dropped": dropped}


def _in_range(since: date | None, until: date | None, timezone: str) -> Column:
    def midnight(day: date, later: int) -> float:
        return (datetime.combine(min(day, date(9000, 1, 1)), time(), ZoneInfo(timezone)) + timedelta(later)).timestamp()

    after = F.col("seconds") >= midnight(since, 0) if since else F.lit(True)
    return after & (F.col("seconds") < midnight(until, 1)) if until else after
