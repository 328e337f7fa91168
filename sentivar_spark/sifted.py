"""The second step of every job: shards → the run's posts and rejects, and the tallies of all records."""

from dataclasses import dataclass
from functools import reduce
from operator import xor

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession

from sentivar_spark import tables
from sentivar_spark.explain.groups import Rows, Shelf
from sentivar_spark.ingest.posts import kept_posts, rejects, sift
from sentivar_spark.intake import Intake
from sentivar_spark.progress import Progress
from sentivar_spark.sentiment import SENTIMENTS
from sentivar_spark.settings import LabelSettings, PublishSettings
from sentivar_spark.store import frames
from sentivar_spark.store.keys import key
from sentivar_spark.store.runs import Run
from sentivar_spark.store.storage import Location, files_under
from sentivar_spark.tracking.series import tally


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
        there = {file.location.name for file in files_under(folder) if file.size}
        stored = {group for group, name in keys.items() if f"{name}.fit" in there}
        return Shelf({group: folder / f"{name}.fit" for group, name in keys.items()}, stored, gauges)


def sift_shards(
    spark: SparkSession, run: Run, inputs: list[Intake], settings: PublishSettings, gauges: Location
) -> pa.Table:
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
