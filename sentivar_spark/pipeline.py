"""The main job: scan, label, track, explain, publish."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from sentivar_spark import tables
from sentivar_spark.explain.explanation import explain
from sentivar_spark.ingest import posts as ingest
from sentivar_spark.ingest.splits import Split, split_file
from sentivar_spark.ingest.survey import Skipped, find_files, survey
from sentivar_spark.ingest.targets import parse_targets
from sentivar_spark.report.page import render
from sentivar_spark.report.summary import summarise
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.sentiment.udf import label_records
from sentivar_spark.session import spark_session
from sentivar_spark.settings import InputSettings, RunSettings
from sentivar_spark.store import frames
from sentivar_spark.store.runs import Output
from sentivar_spark.store.shards import Shards
from sentivar_spark.store.storage import File
from sentivar_spark.tracking.series import sentiment_series
from sentivar_spark.tracking.variations import variations_in

log = logging.getLogger("sentivar")


class Plan(NamedTuple):
    splits: dict[str, Split]  # By the name of the shard that each will become.
    inputs: dict[str, int]
    skipped: dict[str, str]


def run(settings: RunSettings) -> dict[str, Any]:
    """Publish a run in the output folder, and give its summary."""
    targets = parse_targets(settings.target, settings.exclude)
    as_paper = settings.method == "paper"
    labeller = Labeller(tuple(targets), as_paper)
    output = Output(settings.output)
    files = find_files(settings.input, apart_from=output.own_places)
    shards = Shards(output.cache, (labeller, msgspec.convert(settings, InputSettings, from_attributes=True)))
    plan = _plan(files, shards, settings)
    timings: dict[str, float] = {}
    clock = {"bucket": settings.bucket, "timezone": settings.timezone}

    with spark_session() as spark, output.new_run() as run:
        with _stage("scan", timings, f"Scanning and labelling {plan.inputs['scanned']:,} of {len(files):,} files"):
            if plan.splits:
                shards.save(label_records(ingest.scan(spark, plan.splits, targets), labeller))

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
            variations = variations_in(series, as_paper=as_paper, **clock)

        with _stage("explain", timings, f"Explaining {len(variations):,} variations"):
            explanation = explain(posts, variations, run.stage, seed=settings.seed, as_paper=as_paper, **clock)
            frames.save(explanation.assignments, run.folder / "assignments", tables.ASSIGNMENTS)

        small = {"series": series, "variations": variations, **explanation.tables}
        for name, table in small.items():
            frames.save_small(table, run.folder / name)
        facts = {"run": f"runs/{run.id}", "inputs": plan.inputs, "skipped": plan.skipped, "counts": counts}
        summary = summarise(facts, small, [target.name for target in targets], settings, timings)
        run.publish(summary, render(summary, series))
    return summary


def _plan(files: list[File], shards: Shards, settings: RunSettings) -> Plan:
    """Look at the files that have no shards yet. A file that can't be read fails here, before Spark starts."""
    reused = shards.whole(files)
    splits, skipped, readings = {}, {}, Counter[str]()
    for file in (file for file in files if str(file.location) not in reused):
        layouts = survey(file.location, settings, alone=len(files) == 1)
        if isinstance(layouts, Skipped):
            skipped[str(file.location)] = layouts.why
            continue
        own = [split for layout in layouts for split in split_file(layout, file.size)]
        splits |= {shards.name(file, number, len(own)): split for number, split in enumerate(own)}
        readings.update({layout.describe() for layout in layouts})
    for reading, count in readings.items():
        log.info(f"Reading {count:,} {'file' if count == 1 else 'files'} as {reading}")
    for name, why in skipped.items():
        log.info(f"Skipping {name}: {why}")
    return Plan(splits, {"scanned": len(files) - len(reused) - len(skipped), "reused": len(reused)}, skipped)


@contextmanager
def _stage(name: str, timings: dict[str, float], message: str) -> Iterator[None]:
    log.info(message)
    start = time.perf_counter()
    yield
    timings[name] = round(time.perf_counter() - start, 2)
