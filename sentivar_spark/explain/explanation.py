"""Counts of the assigned posts → the tables that explain the variations."""

import pickle
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from sentivar_spark import tables
from sentivar_spark.explain import jobs
from sentivar_spark.explain.fits import Accounts
from sentivar_spark.facets.sizes import sized_facets
from sentivar_spark.reasons.method import Method
from sentivar_spark.reasons.sizes import FEW_AUTHORS, Counts, faded_subjects, is_confirmed, sized_reasons
from sentivar_spark.store.frames import distribute

SMALL_TABLES = {
    "variations": tables.VARIATIONS,
    "reasons": tables.REASONS,
    "faded": tables.FADED,
    "topics": tables.TOPICS,
    "facets": tables.FACETS,
    "dynamics": tables.DYNAMICS,
}


class Explanation(NamedTuple):
    tables: dict[str, pa.Table]
    assignments: DataFrame


def explain(
    posts: DataFrame,
    found: pa.Table,
    stage: Callable[[DataFrame, pa.Schema], DataFrame],
    method: Method,
    bucket: str = "day",
    timezone: str = "UTC",
) -> Explanation:
    """`stage` keeps a DataFrame that is used more than once. The tables leave out variations that aren't confirmed."""
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    assignments = distribute(posts.sparkSession, tables.ASSIGNMENTS.empty_table())
    if len(found):
        variations = pd.DataFrame(found.to_pylist())
        windowed = jobs.in_windows(posts, variations, bucket, timezone)
        fits = stage(jobs.fit_variations(windowed, len(variations), method), tables.FITS)
        assigned = stage(jobs.assign(windowed, fits, variations), tables.ASSIGNED)
        accounts = dict(map(tuple, fits.select("variation", "account").collect()))
        tallies, voices = _tallies(assigned), _voices(assigned)
        for _, variation in variations.iterrows():
            name = variation["variation"]
            counts = Counts(variation, tallies[tallies["variation"] == name], voices[voices["variation"] == name])
            for table, own in _rows(pickle.loads(accounts[name]), counts, method).items():
                rows[table] += [row | {"variation": name, "target": variation["target"]} for row in own]
        if rows["reasons"]:
            assignments = _assignments(assigned, rows["reasons"])
    return Explanation(
        {name: pa.Table.from_pylist(rows[name], schema) for name, schema in SMALL_TABLES.items()}, assignments
    )


def _rows(accounts: Accounts, counts: Counts, method: Method) -> dict[str, list[dict[str, Any]]]:
    reasons, facets = sized_reasons(accounts.reasons, counts, method), sized_facets(accounts.facets, counts)
    if not is_confirmed(counts.variation, reasons):
        return {}
    places = {reason["story"]: reason["reason"] for reason in reasons}
    return {
        "variations": [counts.variation.to_dict()],
        "reasons": reasons,
        "faded": faded_subjects(accounts.faded, counts),
        "topics": [topic._asdict() | {"reason": places.get(topic.story)} for topic in accounts.reasons.topics],
        "facets": facets,
        "dynamics": [point | {"facet": facet["facet"]} for facet in facets for point in facet["dynamics"]],
    }


def _each_of(name: str, **columns: Column) -> Column:
    """A row for each column: its `kind`, and its value under `name`."""
    pairs = (part for kind, column in columns.items() for part in (F.lit(kind), column))
    return F.explode(F.create_map(*pairs)).alias("kind", name)


def _tallies(assigned: DataFrame) -> pd.DataFrame:
    keys = ("variation", "window", "bucket", "sentiment")
    kinds = {kind: F.col(kind) for kind in ("story", "angle", "subject", "faded", "facet")}
    numbered = assigned.select(*keys, _each_of("number", all=F.lit(0).cast("long"), **kinds)).where(
        F.col("number") >= 0
    )
    tallies = _on_driver(numbered.groupBy(*keys, "kind", "number").agg(F.count("*").alias("posts")))
    return tallies.assign(bucket=pd.to_datetime(tallies["bucket"], unit="s", utc=True))


def _voices(assigned: DataFrame) -> pd.DataFrame:
    """How each story's posts are spread over texts and over authors."""
    keys = ("variation", "story", "window", "kind")
    voices = (
        assigned.where(F.col("own") & (F.col("story") >= 0))
        .select(*keys[:3], _each_of("voice", copy=F.col("copy").cast("string"), author=F.col("author")))
        .where(F.col("voice").isNotNull())
    )
    loudest_first = Window.partitionBy(*keys).orderBy(F.desc("posts"))
    ranked = (
        voices.groupBy(*keys, "voice")
        .agg(F.count("*").alias("posts"))
        .withColumn("place", F.row_number().over(loudest_first))
    )
    return _on_driver(
        ranked.groupBy(*keys).agg(
            F.count("*").alias("distinct"),
            F.max("posts").alias("top"),
            F.sum(F.when(F.col("place") <= FEW_AUTHORS, F.col("posts"))).alias("leading"),
            F.sum(F.sqrt("posts")).alias("weight"),
        )
    )


def _on_driver(frame: DataFrame) -> pd.DataFrame:
    return pd.DataFrame(frame.collect(), columns=frame.columns)


def _assignments(assigned: DataFrame, reasons: list[dict[str, Any]]) -> DataFrame:
    places = distribute(assigned.sparkSession, pa.Table.from_pylist(reasons, _PLACES))
    return (
        assigned.where(F.col("own") & (F.col("window") == "during"))
        .join(F.broadcast(places), ["variation", "story"], "inner")
        .select("variation", "target", "reason", F.timestamp_seconds("seconds").alias("time"), "text", "id", "author")
    )


_PLACES = pa.schema({"variation": pa.string(), "target": pa.string(), "story": pa.int64(), "reason": pa.int64()})
