"""What `run`, `compare` and `facets` have in common: read what is new, sift, analyse, publish and prune."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import xor
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession

from sentivar_spark import tables
from sentivar_spark.explain.groups import Rows, Shelf
from sentivar_spark.ingest.posts import kept_posts, rejects, sift
from sentivar_spark.intake import Intake, make_shards
from sentivar_spark.progress import Progress
from sentivar_spark.report import spreadsheets
from sentivar_spark.report.alerts import with_alerts
from sentivar_spark.report.files import published_files
from sentivar_spark.report.sentences import plural
from sentivar_spark.report.summary import count_records, summarise
from sentivar_spark.sentiment import SENTIMENTS
from sentivar_spark.session import spark_session
from sentivar_spark.settings import LabelSettings, PublishSettings
from sentivar_spark.store import frames, names
from sentivar_spark.store.keys import key
from sentivar_spark.store.pruning import prune
from sentivar_spark.store.runs import REPORT_MARK, Output, Run
from sentivar_spark.store.storage import Location, files_under
from sentivar_spark.tracking.series import tally

log = logging.getLogger("sentivar")
Summary = dict[str, Any]


@dataclass
class Sifted:
    """A run whose posts are in its folder."""

    spark: SparkSession
    run: Run
    progress: Progress
    intakes: list[Intake]
    tallies: pa.Table

    def posts(self, choose: frames.Choice = lambda batch: batch) -> DataFrame:
        columns = pa.schema(field for field in tables.POSTS if field.name not in ("file", "position"))
        return frames.load(self.spark, files_under(self.run.folder / "posts"), columns, choose)

    @property
    def kept(self) -> pa.Table:
        """The tallies of the posts."""
        order = [(name, "ascending") for name in ("target", "bucket", "sentiment")]
        return self.tallies.filter(self.tallies["dropped"].is_null()).sort_by(order)

    def digest(self, target: str) -> int:
        """It changes if any of the target's posts does."""
        return reduce(xor, self.kept.filter(pc.field("target") == target)["digest"].to_pylist()[:: len(SENTIMENTS)])

    def save(self, rows: Rows, schemas: dict[str, pa.Schema], **written: pa.Schema) -> dict[str, pa.Table]:
        """Save the small tables, and an empty file for each table that tasks have `written` none of."""
        made = {name: pa.Table.from_pylist(rows[name], schema) for name, schema in schemas.items()}
        unwritten = {name: schema.empty_table() for name, schema in written.items() if not self.run.parts(name)}
        for name, table in (made | unwritten).items():
            self.run.save(name, table)
        return made

    def shelf(self, depends: dict[str, object], gauges: Location) -> Shelf:
        """Where each group's fit is kept, given what it depends on beside the reading and the labels."""
        folder, labels = self.intakes[0].shards.folder, [intake.shards.entry("") for intake in self.intakes]
        keys = {group: key(labels, group, own) for group, own in depends.items()}
        self.run.use(f"{folder.name}/{name}" for name in keys.values())
        there = {file.name for file in folder.children()}
        stored = {group for group, name in keys.items() if f"{name}.fit" in there}
        return Shelf({group: folder / f"{name}.fit" for group, name in keys.items()}, stored, gauges)


def run_job(
    command: str,
    settings: PublishSettings,
    intakes: Callable[[Location], list[Intake]],
    analyse: Callable[[Sifted], Summary],
    also_depends: object = None,
) -> Summary:
    """Publish a run and give its summary. `analyse` saves its own tables, and gives its part of the summary."""
    output = Output(settings.output)
    previous = output.summary()
    output.check_free(
        {names.REPORT: [REPORT_MARK], **{name: spreadsheets.marks(name) for name in spreadsheets.COLUMNS[command]}}
    )
    inputs = intakes(output.cache)
    entries = [entry for intake in inputs for entry in intake.entries]
    run_key = key(command, msgspec.structs.replace(settings, output="", keep=2), entries, also_depends)

    if previous and previous.get("key") == run_key and _is_whole(output, previous):
        log.info("Nothing has changed since the last run")
        summary = previous | {
            "inputs": {"scanned": 0, "reused": sum(previous["inputs"].values())},
            "fits": {"fitted": 0, "reused": previous["fits"]["fitted"] + previous["fits"]["reused"], "failed": []},
            "seconds": {},
        }
        summary = _publish(Run.of(output, previous), summary, previous)
    else:
        pieces = [piece for intake in inputs for piece in intake.survey()]
        size = sum(file.size for intake in inputs for file in intake.files.values())
        with spark_session(size) as spark, output.new_run() as run:
            run.use(entries)
            progress = Progress(run.scratch / "progress")
            scanned, reused = (sum(getattr(intake, name) for intake in inputs) for name in ("scanned", "reused"))
            message = f"Scanning and labelling {scanned:,} of {plural(scanned + reused, 'file')}"
            with progress.stage("scan", message, "records") as gauges:
                if pieces:
                    make_shards(spark, pieces, gauges)
            with progress.stage("track", "Dropping duplicates and counting", "rows") as gauges:
                sifted = Sifted(spark, run, progress, inputs, _sift(spark, run, inputs, settings, gauges))
                sifted.save({}, {}, posts=tables.POSTS, rejects=tables.REJECTS)
            facts = {
                "command": command,
                "run": f"runs/{run.id}",
                "key": run_key,
                "inputs": {"scanned": scanned, "reused": reused},
                "skipped": {name: why for intake in inputs for name, why in intake.skipped.items()},
                "counts": count_records(sifted.tallies),
                **analyse(sifted),
                "tables": run.tables(),
                "seconds": progress.seconds,
            }
            summary = _publish(run, summarise(facts, settings), output.summary())
    with suppress(PermissionError):  # Another user's runs are theirs to prune.
        prune(output, settings.keep)
    return summary


def _sift(spark: SparkSession, run: Run, inputs: list[Intake], settings: PublishSettings, gauges: Location) -> pa.Table:
    """One Spark job writes the posts and the rejects, and tallies every record."""
    records = frames.load(spark, [shard for intake in inputs for shard in intake.made()], tables.LABELLED)
    since, until, bucket = None, None, "day"
    if isinstance(settings, LabelSettings):
        since, until, bucket = settings.since, settings.until, settings.bucket
    sinks = [
        frames.Sink(run.folder / "posts", tables.POSTS, kept_posts),
        frames.Sink(run.folder / "rejects", tables.REJECTS, rejects),
    ]
    passed = ["target", "time", "sentiment", "dropped", "records", "key"]
    sifted = frames.tee(sift(records, since, until, settings.timezone), sinks, passed, gauges)
    return frames.collect(tally(sifted, bucket, settings.timezone), tables.TALLIES)


def _is_whole(output: Output, summary: Summary) -> bool:
    run = Run.of(output, summary)
    return not summary["fits"]["failed"] and all(run.parts(name) for name in summary["tables"])


def _publish(run: Run, summary: Summary, previous: Summary | None) -> Summary:
    summary = with_alerts(summary, previous)
    run.publish(published_files(summary, run))
    spreadsheets.remove_others(run.output.folder, summary["command"])
    return summary
