"""Fit on a sample and count on everything: three grouped maps in one Spark job. A group is a variation or a target."""

import pickle
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sentivar_spark.progress import Gauge
from sentivar_spark.store import frames
from sentivar_spark.store.storage import Location
from sentivar_spark.tracking.series import bucket_start

PART = 50_000  # Posts counted at a time
SIZED_TOGETHER = 4
_DRAWS = 2**30
_RESULTS = pa.schema({"group": pa.string(), "content": pa.binary(), "error": pa.string()})
_WINDOWS = pa.schema(
    dict.fromkeys(("group", "window", "target", "own"), pa.string())
    | dict.fromkeys(("share", "own_share"), pa.float64())
    | {"buckets": pa.list_(pa.int64()), "parts": pa.int64(), "task": pa.int32()}
)
_COLUMNS = ("window", "bucket", "target", "sentiment", "seconds", "text", "tokens", "id", "author", "link", "key")

Rows = dict[str, list[dict[str, Any]]]  # By table


class Window(NamedTuple):
    """Some of a group's posts. A grouped map loads its whole group, so the fit gets only a share of them."""

    group: str
    window: str
    target: str
    buckets: list[int]  # Their starts in seconds. With none in any window, all of the target's posts.
    posts: int
    share: float
    own: str = ""  # A sentiment whose posts have a share of their own
    own_share: float = 1


class Shelf(NamedTuple):
    """Where the groups' fits are kept, which of them are there already, and where progress goes."""

    places: dict[str, Location]
    stored: set[str]
    gauges: Location


class Work(Protocol):
    def fit(self, group: str, sample: pd.DataFrame) -> bytes: ...

    def tally(self, group: str, part: int, posts: pd.DataFrame, fit: bytes) -> Any: ...

    def size(self, group: str, counts: list[Any]) -> Rows: ...


class Outcome(NamedTuple):
    sized: dict[str, Rows]
    errors: dict[str, str]  # Of the groups whose fit failed


def fit_and_count(
    posts: DataFrame, windows: list[Window], work: Work, bucket: str, timezone: str, shelf: Shelf | None = None
) -> Outcome:
    if not windows:
        return Outcome({}, {})
    sizes = pd.DataFrame(windows).groupby("group")["posts"].sum().sort_values(ascending=False, kind="stable")
    parts = (sizes // PART + 1).to_dict()
    stored = shelf.stored if shelf else set()
    new = [group for group in sizes.index if group not in stored]
    placed = _placed(posts, windows, parts, dict(zip(new, task_keys(len(new)), strict=True)), bucket, timezone)

    fits = [_fit(placed, len(new), work, shelf)] if new else []
    if shelf and stored:
        tasks = frames.share_out(sorted(stored), [frames.SMALLEST_TASK] * len(stored))
        fits.append(frames.fan_out(posts.sparkSession, tasks, lambda group: _read(group, shelf), _RESULTS))
    part_count = F.create_map(*(F.lit(value) for pair in parts.items() for value in pair))[F.col("group")]
    copies = fits[0].unionByName(fits[1]) if len(fits) > 1 else fits[0]
    copies = copies.withColumn("part", F.explode(F.sequence(F.lit(0).cast("long"), part_count - 1)))

    def count(key: tuple[str, int], posts: pd.DataFrame, fit: pd.DataFrame) -> pd.DataFrame:
        group, content, error = fit[_RESULTS.names].iloc[0]
        return _result(group, None if error else pickle.dumps(work.tally(group, key[1], posts, content)), error)

    def size(counts: pd.DataFrame) -> pd.DataFrame:
        group, _, error = counts.iloc[0]
        sized = None if error else pickle.dumps(work.size(group, list(map(pickle.loads, counts["content"]))))
        return _result(group, sized, error)

    schema = from_arrow_schema(_RESULTS)
    counted = (
        placed.select("group", "part", *_COLUMNS)
        .groupBy("group", "part")
        .cogroup(copies.groupBy("group", "part"))
        .applyInPandas(count, schema)
    )
    rows = (
        counted.repartition(len(sizes) // SIZED_TOGETHER + 1, "group")
        .groupBy("group")
        .applyInPandas(size, schema)
        .collect()
    )
    return Outcome(
        {group: pickle.loads(content) for group, content, error in rows if not error},
        {group: error for group, _, error in rows if error},
    )


def task_keys(tasks: int) -> list[int]:
    """For each partition, a number that Spark sends there. It hashes an int by Murmur3, with the seed 42."""

    def rotated(bits: np.ndarray, by: int) -> np.ndarray:
        return bits << by | bits >> (32 - by)

    bits = np.arange(50 * tasks, dtype=np.uint32)
    bits = rotated(rotated(bits * 0xCC9E2D51, 15) * 0x1B873593 ^ 42, 13) * 5 + 0xE6546B64 ^ 4
    bits = (bits ^ bits >> 16) * 0x85EBCA6B
    bits = (bits ^ bits >> 13) * 0xC2B2AE35
    return np.unique((bits ^ bits >> 16).view(np.int32) % max(tasks, 1), return_index=True)[1].tolist()


def _placed(
    posts: DataFrame, windows: list[Window], parts: dict[str, int], tasks: dict[str, int], bucket: str, timezone: str
) -> DataFrame:
    """A row for each post and each window that holds it."""
    rows = [
        window._asdict() | {"parts": parts[window.group], "task": tasks.get(window.group, -1)} for window in windows
    ]
    table = frames.distribute(posts.sparkSession, pa.Table.from_pylist(rows, _WINDOWS))
    by_bucket = any(window.buckets for window in windows)
    table = table.withColumn("bucket", F.explode("buckets")) if by_bucket else table
    timed = posts.withColumns(
        {"seconds": F.unix_seconds("time"), "bucket": F.unix_seconds(bucket_start(F.col("time"), bucket, timezone))}
    )
    share = F.when(F.col("sentiment") == F.col("own"), F.col("own_share")).otherwise(F.col("share"))
    return timed.join(F.broadcast(table), ["target", "bucket"] if by_bucket else ["target"], "inner").select(
        "group",
        "task",
        F.pmod("key", "parts").alias("part"),
        (F.pmod(F.shiftright("key", 32), F.lit(_DRAWS)) < share * _DRAWS).alias("drawn"),
        *_COLUMNS,
    )


def _fit(placed: DataFrame, tasks: int, work: Work, shelf: Shelf | None) -> DataFrame:
    """Each fit gets a task of its own, largest first. Adaptive execution would merge small, heavy groups."""

    def fit(sample: pd.DataFrame) -> pd.DataFrame:
        group = sample["group"].iloc[0]
        try:
            content = work.fit(group, sample.sort_values("key", ignore_index=True))
        except Exception as error:  # The other groups go on.
            return _result(group, None, f"{type(error).__name__}: {error}")
        if shelf:
            shelf.places[group].write_bytes(content)
            Gauge(shelf.gauges / shelf.places[group].name, done=1).note()
        return _result(group, content, None)

    sample = placed.where(F.col("drawn") & (F.col("task") >= 0)).select("task", "group", *_COLUMNS)
    return sample.repartition(tasks, "task").groupBy("task").applyInPandas(fit, from_arrow_schema(_RESULTS))


def _read(group: str, shelf: Shelf) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch([[group], [shelf.places[group].read_bytes()], [None]], _RESULTS.names).cast(_RESULTS)


def _result(group: str, content: bytes | None, error: str | None) -> pd.DataFrame:
    return pd.DataFrame({"group": [group], "content": [content], "error": [error]})
