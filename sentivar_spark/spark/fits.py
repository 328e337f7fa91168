"""The grouped fit: fit each group on a sample, count all of its posts by that fit, and size what was found.

These are three grouped maps in one Spark job. A group is a variation, a target or a comparison.
"""

import pickle
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sentivar_spark.schema.tables import Findings
from sentivar_spark.schema.windows import Clock, Window
from sentivar_spark.spark import frames
from sentivar_spark.spark.progress import Gauge
from sentivar_spark.spark.series import bucket_start
from sentivar_spark.store.storage import Location

PART = 50_000  # The posts of a group are counted in parts of about this many.
SIZED_TOGETHER = 4  # The groups that share a task when they are sized.
_DRAWS = 2**30  # A post is sampled by a number below this, which is taken from its key.
_RESULTS = pa.schema({"group": pa.string(), "content": pa.binary(), "error": pa.string()})
_WINDOWS = pa.schema(
    dict.fromkeys(("group", "window", "target", "own_sentiment"), pa.string())
    | dict.fromkeys(("sampling_rate", "sentiment_rate"), pa.float64())
    | {"buckets": pa.list_(pa.int64()), "parts": pa.int64()}
)


class Analysis(Protocol):
    """The work on each group. Its posts come with their `window`, and with their time and `bucket` in `seconds`."""

    def windows(self) -> list[Window]:
        """Return the windows of all the groups."""

    def fit(self, group: str, sample: pd.DataFrame) -> bytes:
        """Fit a group on its sample, and return the fit in the form in which it is cached."""

    def tally(self, group: str, part: int, posts: pd.DataFrame, fit: bytes) -> Any:
        """Count one part of a group's posts by its fit."""

    def size(self, group: str, counts: list[Any]) -> Findings:
        """Merge the counts of all of a group's parts into its findings."""


class FitCache(NamedTuple):
    """The file of each group's fit, the groups whose files exist already, and the folder to report progress in."""

    files: dict[str, Location]
    stored: set[str]
    gauges: Location


class Outcome(NamedTuple):
    """The findings of each group, or else the error that its fit raised."""

    findings: dict[str, Findings]
    errors: dict[str, str]


def analyse(posts: DataFrame, analysis: Analysis, clock: Clock, cache: FitCache | None = None) -> Outcome:
    """Run an analysis on posts that have the columns of `PostColumns.analysed`."""
    windows = analysis.windows()
    if not windows:
        return Outcome({}, {})
    parts = (pd.DataFrame(windows).groupby("group")["posts"].sum() // PART + 1).to_dict()
    placed = _place(posts, windows, parts, clock)

    def count(key: tuple[str, int], posts: pd.DataFrame, fit: pd.DataFrame) -> pd.DataFrame:
        group, content, error = fit[_RESULTS.names].iloc[0]
        _, part = key
        return _result(group, None if error else pickle.dumps(analysis.tally(group, part, posts, content)), error)

    def size(counts: pd.DataFrame) -> pd.DataFrame:
        group, _, error = counts.iloc[0]
        findings = None if error else pickle.dumps(analysis.size(group, list(map(pickle.loads, counts["content"]))))
        return _result(group, findings, error)

    part_count = F.create_map(*(F.lit(value) for pair in parts.items() for value in pair))[F.col("group")]
    each_part = F.explode(F.sequence(F.lit(0).cast("long"), part_count - 1))
    fits = _fits(placed, list(parts), analysis.fit, cache).withColumn("part", each_part)
    schema = from_arrow_schema(_RESULTS)
    counted = placed.groupBy("group", "part").cogroup(fits.groupBy("group", "part")).applyInPandas(count, schema)
    sized = counted.repartition(len(parts) // SIZED_TOGETHER + 1, "group").groupBy("group").applyInPandas(size, schema)
    rows = sized.collect()
    return Outcome(
        {group: pickle.loads(content) for group, content, error in rows if not error},
        {group: error for group, _, error in rows if error},
    )


def _place(posts: DataFrame, windows: list[Window], parts: dict[str, int], clock: Clock) -> DataFrame:
    """Return a row for each post and each window that holds it, with its `part` and whether it is `sampled`."""
    rows = [window._asdict() | {"parts": parts[window.group], "own_sentiment": window.sentiment} for window in windows]
    table = frames.distribute(posts.sparkSession, pa.Table.from_pylist(rows, _WINDOWS))
    by_bucket = any(window.buckets for window in windows)
    if by_bucket:
        table = table.withColumn("bucket", F.explode("buckets"))
    timed = posts.withColumns(
        {"seconds": F.unix_seconds("time"), "bucket": F.unix_seconds(bucket_start(F.col("time"), clock))}
    ).drop("time")
    has_own_rate = F.col("sentiment") == F.col("own_sentiment")
    rate = F.when(has_own_rate, F.col("sentiment_rate")).otherwise(F.col("sampling_rate"))
    return timed.join(F.broadcast(table), ["target", "bucket"] if by_bucket else ["target"], "inner").select(
        "group",
        "window",
        F.pmod("key", "parts").alias("part"),
        (F.pmod(F.shiftright("key", 32), F.lit(_DRAWS)) < rate * _DRAWS).alias("sampled"),
        *timed.columns,
    )


def _fits(
    placed: DataFrame, groups: list[str], fit: Callable[[str, pd.DataFrame], bytes], cache: FitCache | None
) -> DataFrame:
    """Return a row with each group's fit, or with its error.

    Fits that the cache has are read, and the rest are made.
    """
    stored = sorted(cache.stored) if cache else []
    new = [group for group in groups if group not in stored]

    def make(sample: pd.DataFrame) -> pd.DataFrame:
        group = sample["group"].iloc[0]
        try:
            content = fit(group, sample.sort_values("key", ignore_index=True))
        except Exception as error:  # The other groups go on.
            return _result(group, None, f"{type(error).__name__}: {error}")
        if cache:
            cache.files[group].write_bytes(content)
            Gauge(cache.gauges / cache.files[group].name, done=1).note()
        return _result(group, content, None)

    def read(group: str) -> Iterator[pa.RecordBatch]:
        assert cache
        yield pa.record_batch([[group], [cache.files[group].read_bytes()], [None]], _RESULTS.names).cast(_RESULTS)

    fits = []
    if new:
        # The number of tasks is set here, since adaptive execution would merge groups that are small but slow to fit.
        sample = placed.where(F.col("sampled") & F.col("group").isin(new)).repartition(len(new), "group")
        fits.append(sample.groupBy("group").applyInPandas(make, from_arrow_schema(_RESULTS)))
    if stored:
        tasks = frames.share_out(stored, [frames.SMALLEST_TASK] * len(stored))
        fits.append(frames.fan_out(placed.sparkSession, tasks, read, _RESULTS))
    return fits[0].unionByName(fits[1]) if len(fits) > 1 else fits[0]


def _result(group: str, content: bytes | None, error: str | None) -> pd.DataFrame:
    return pd.DataFrame({"group": [group], "content": [content], "error": [error]})
