"""The main job: scan, label, track, explain, publish."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from sentivar_spark import tables
from sentivar_spark.errors import SentivarError
from sentivar_spark.explain.explanation import explain
from sentivar_spark.ingest import posts as ingest
from sentivar_spark.ingest.plan import Plan, plan
from sentivar_spark.ingest.splits import Split, split_file
from sentivar_spark.ingest.survey import EMPTY, find_files
from sentivar_spark.reasons.method import Method
from sentivar_spark.report.page import render
from sentivar_spark.report.summary import summarise
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.sentiment.udf import label_records
from sentivar_spark.session import spark_session
from sentivar_spark.settings import InputSettings, RunSettings
from sentivar_spark.store import frames
from sentivar_spark.store.runs import Output
from sentivar_spark.store.shards import Shards
from sentivar_spark.tracking.series import sentiment_series
from sentivar_spark.tracking.variations import variations_in

log = logging.getLogger("sentivar")


def run(settings: RunSettings) -> dict[str, Any]:
    """Publish a run in the output folder, and give its summary."""
    labeller, method = Labeller.of(settings), Method(settings.seed, settings.method == "paper")
    output = Output(settings.output)
    files = find_files(settings.input)
    shards = Shards(output.cache, (labeller, msgspec.convert(settings, InputSettings, from_attributes=True)))
    reused = shards.whole(files)
    new = plan([file for file in files if str(file.location) not in reused], settings, alone=len(files) == 1)
    if not (new.layouts or reused) and set(new.skipped.values()) != {EMPTY}:
        raise SentivarError(
            "None of the files has posts, for the reasons above. Give one of them alone to see the cure."
        )
    timings: dict[str, float] = {}
    clock = {"bucket": settings.bucket, "timezone": settings.timezone}

    with spark_session() as spark, output.new_run() as run:
        with _stage("scan", timings, f"Scanning and labelling {len(new.layouts):,} of {len(files):,} files"):
            if new.layouts:
                shards.save(label_records(ingest.scan(spark, _splits(new, shards), labeller.targets), labeller))

        with _stage("track", timings, "Tracking sentiment"):
            records = frames.load(
                spark, [shard for own in shards.whole(files).values() for shard in own], tables.LABELLED
            )
            sifted = run.stage(ingest.sift(records, settings.since, settings.until, settings.timezone), tables.SIFTED)
            counts = ingest.count_records(sifted)
            frames.save(ingest.rejects(sifted), run.folder / "rejects", tables.REJECTS)
            posts = frames.save(ingest.kept_posts(sifted), run.folder / "posts", tables.POSTS)
            series = frames.collect(sentiment_series(posts, **clock), tables.SERIES)
            series = series.sort_by([(name, "ascending") for name in ("target", "bucket", "sentiment")])
            variations = variations_in(series, as_paper=method.as_paper, **clock)

        with _stage("explain", timings, f"Looking for the reasons of {len(variations):,} shifts"):
            explanation = explain(posts, variations, run.stage, method, **clock)
            frames.save(explanation.assignments, run.folder / "assignments", tables.ASSIGNMENTS)

        small = {"series": series, **explanation.tables}
        for name, table in small.items():
            frames.save_small(table, run.folder / name)
        inputs = {"scanned": len(new.layouts), "reused": len(reused)}
        facts = {"run": f"runs/{run.id}", "inputs": inputs, "skipped": new.skipped, "counts": counts}
        summary = summarise(facts, small, [target.name for target in labeller.targets], settings, timings)
        run.publish(summary, render(summary, series))
    return summary


def _splits(new: Plan, shards: Shards) -> dict[str, Split]:
    """By the name of the shard that each will become."""
    splits: dict[str, Split] = {}
    for file, layouts in new.layouts:
        own = [split for layout in layouts for split in split_file(layout, file.size)]
        splits |= {shards.name(file, number, len(own)): split for number, split in enumerate(own)}
    return splits


@contextmanager
def _stage(name: str, timings: dict[str, float], message: str) -> Iterator[None]:
    log.info(message)
    start = time.perf_counter()
    yield
    timings[name] = round(time.perf_counter() - start, 2)
