"""The comparing job: what one collection has that another lacks (Tan et al. 2014, sections 4.4 and 4.5)."""

import logging
from datetime import UTC, datetime
from functools import reduce
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sentivar_spark import tables
from sentivar_spark.errors import SentivarError
from sentivar_spark.explain.explanation import explain
from sentivar_spark.ingest import posts as ingest
from sentivar_spark.ingest.plan import Plan, plan
from sentivar_spark.ingest.splits import split_file
from sentivar_spark.ingest.streams import blamed_on
from sentivar_spark.ingest.survey import find_files
from sentivar_spark.ingest.targets import Target
from sentivar_spark.reasons.method import Method
from sentivar_spark.report.page import render_comparison
from sentivar_spark.report.summary import summarise_comparison
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.sentiment.udf import label_records
from sentivar_spark.session import spark_session
from sentivar_spark.settings import CompareSettings
from sentivar_spark.store import frames
from sentivar_spark.store.runs import Output
from sentivar_spark.store.storage import Location

log = logging.getLogger("sentivar")
MOST_CANDIDATES = 200

# The collections are explained as one variation, in which each is a day and every post has the one sentiment.
_DAYS = {"background": datetime(1970, 1, 1, tzinfo=UTC), "foreground": datetime(1970, 1, 2, tzinfo=UTC)}
_SAME = {"target": "", "sentiment": "any"}


def compare(settings: CompareSettings) -> dict[str, Any]:
    """Publish a comparison in the output folder, and give its summary."""
    method = Method(settings.seed, settings.method == "paper", is_comparison=True, candidates=_candidates(settings))
    output = Output(settings.output)
    files = {side: find_files(getattr(settings, side)) for side in _DAYS}
    plans = {side: plan(files[side], settings, alone=len(files[side]) == 1) for side in _DAYS}

    with spark_session() as spark, output.new_run() as run:
        log.info("Reading both collections")
        records = reduce(DataFrame.unionByName, (_records(spark, side, plans[side]) for side in _DAYS))
        sifted = run.stage(ingest.sift(records), tables.SIFTED)
        posts = ingest.kept_posts(sifted)
        sizes = dict.fromkeys(_DAYS, 0) | dict(map(tuple, posts.groupBy("target").count().collect()))
        for side in (side for side, size in sizes.items() if not size):
            raise SentivarError(f"The {side} has no texts. Check --{side}.")

        log.info("Comparing them")
        day = F.when(F.col("target") == "foreground", _DAYS["foreground"]).otherwise(_DAYS["background"])
        placed = posts.withColumns({"time": day, **{name: F.lit(value) for name, value in _SAME.items()}})
        explanation = explain(placed, _variation(sizes), run.stage, method)
        frames.save(explanation.assignments, run.folder / "assignments", tables.COMPARED["assignments"])
        frames.save(ingest.rejects(sifted), run.folder / "rejects", tables.REJECTS)
        small = {name: explanation.tables[name].select(tables.COMPARED[name].names) for name in ("reasons", "topics")}
        for name, table in small.items():
            frames.save_small(table, run.folder / name)

        facts = {
            "run": f"runs/{run.id}",
            "inputs": {"scanned": sum(len(plans[side].layouts) for side in _DAYS), "reused": 0},
            "skipped": plans["foreground"].skipped | plans["background"].skipped,
            "counts": ingest.count_records(sifted),
            "posts": sizes,
        }
        summary = summarise_comparison(facts, small, settings)
        run.publish(summary, render_comparison(summary))
    return summary


def _candidates(settings: CompareSettings) -> tuple[str, ...]:
    if not settings.candidates:
        return ()
    file = Location.of(settings.candidates)
    if not file.is_file():
        raise SentivarError(f"There is no file at {settings.candidates}. Check --candidates.")
    with blamed_on(file):
        lines = file.read_bytes().decode(settings.encoding).removeprefix("\ufeff").splitlines()
    candidates = tuple(dict.fromkeys(filter(None, map(str.strip, lines))))
    if not 0 < len(candidates) <= MOST_CANDIDATES:
        raise SentivarError(
            f"{file} has {len(candidates):,} candidates. Give it from 1 to {MOST_CANDIDATES}, one a line."
        )
    return candidates


def _records(spark: SparkSession, side: str, files: Plan) -> DataFrame:
    """Each side is a target that every text mentions, so a duplicate is never looked for across them."""
    splits = [split for file, layouts in files.layouts for layout in layouts for split in split_file(layout, file.size)]
    records = ingest.scan(spark, {str(number): split for number, split in enumerate(splits)}, (Target(side, ()),))
    return label_records(records.withColumn("sentiment", F.lit(_SAME["sentiment"])), Labeller(()))


def _variation(sizes: dict[str, int]) -> pa.Table:
    windows = {"before": [_DAYS["background"]], "during": [_DAYS["foreground"]]}
    counts = {"posts_before": sizes["background"], "posts_during": sizes["foreground"], "points": 0, "sure": True}
    return pa.Table.from_pylist([{"variation": "", **_SAME, **windows, **counts}], tables.VARIATIONS)
