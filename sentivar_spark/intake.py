"""What every job starts with: files → labelled shards, for those that the cache lacks."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession

from sentivar_spark.errors import SentivarError
from sentivar_spark.ingest.plan import plan
from sentivar_spark.ingest.scan import scan_split
from sentivar_spark.ingest.splits import Split, split_file
from sentivar_spark.ingest.survey import EMPTY, find_files, is_read_differently_alone
from sentivar_spark.progress import Gauge
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.settings import InputSettings
from sentivar_spark.store import frames
from sentivar_spark.store.keys import code_key, key
from sentivar_spark.store.shards import Shards
from sentivar_spark.store.storage import File, Location
from sentivar_spark.tables import LABELLED, RECORDS


class Piece(NamedTuple):
    """A shard that is still to be made: by scanning a split, or from a shard that has other labels."""

    shard: Location
    source: Split | File
    labeller: Labeller

    def make(self, gauge: Gauge) -> None:
        self.shard.write_parquet(LABELLED, (_labelled(batch, self.labeller) for batch in self._records(gauge)))

    def _records(self, gauge: Gauge) -> Iterator[pa.RecordBatch]:
        if isinstance(self.source, Split):
            yield from scan_split(self.source, self.labeller.targets, gauge.advance)
            return
        for batch in self.source.location.read_parquet(RECORDS.names):
            gauge.advance(pc.sum(batch["records"]).as_py())
            yield batch


class Intake:
    """Some input files, and what the cache has of them."""

    def __init__(self, patterns: tuple[str, ...], settings: InputSettings, labeller: Labeller, cache: Location) -> None:
        self.settings, self.labeller = settings, labeller
        reading = msgspec.convert(settings, InputSettings, from_attributes=True)
        folder = key(code_key(), reading, settings.needs_times, settings.takes_times, labeller.targets)
        self.shards = Shards(cache / folder, key(labeller))
        files = find_files(patterns)
        self.alone = len(files) == 1
        self.files = {
            key(str(at), size, modified, self.alone and is_read_differently_alone(at, settings)): File(
                at, size, modified
            )
            for at, size, modified in files
        }
        self.entries = [self.shards.entry(file) for file in self.files]

    def survey(self) -> list[Piece]:
        """The work that is left. A file that can't be read fails here, before Spark starts."""
        stored = self.shards.stored()
        new = {file: name for name, file in self.files.items() if not (stored[name] and all(stored[name]))}
        layouts, self.skipped = plan(list(new), self.settings, self.alone)
        self.scanned, self.reused = len(layouts), len(self.files) - len(new)
        if not (layouts or self.reused) and set(self.skipped.values()) != {EMPTY}:
            raise SentivarError(
                "None of the files has posts, for the reasons above. Give one of them alone to see the cure."
            )
        sources: dict[str, list[Split | File]] = {
            name: list(filter(None, stored[name])) for name, file in self.files.items() if file not in new
        }
        for file, own in layouts:
            splits = [split for layout in own for split in split_file(layout, file.size)]
            done = stored[new[file]] or [None] * len(splits)  # By a run that was cut short
            sources[new[file]] = [shard or split for shard, split in zip(done, splits, strict=True)]
        self.pieces = [
            Piece(self.shards.location(name, number, len(own)), source, self.labeller)
            for name, own in sources.items()
            for number, source in enumerate(own)
        ]
        return [piece for piece in self.pieces if piece.source[0] != piece.shard]

    def made(self) -> list[File]:
        """All the shards, once the work is done."""
        sizes = {
            shard.location.path: shard.size for own in self.shards.stored().values() for shard in filter(None, own)
        }
        return [File(piece.shard, sizes[piece.shard.path], 0) for piece in self.pieces]


def make_shards(spark: SparkSession, pieces: list[Piece], gauges: Location) -> None:
    """Scan, label and store in one pandas UDF, so that no post crosses into the JVM and back."""

    def work(task: int, own: list[Piece]) -> int:
        gauge = Gauge(gauges / str(task))
        for piece in own:
            piece.make(gauge)
        gauge.note()
        return gauge.done

    sizes = [piece.source.work if isinstance(piece.source, Split) else 4 * piece.source.size for piece in pieces]
    frames.run_tasks(spark, frames.share_out(pieces, sizes), work)


def _labelled(records: pa.RecordBatch, labeller: Labeller) -> pa.RecordBatch:
    """Records with their `tokens` and `sentiment`, and with the posts that aren't English marked as `dropped`."""
    is_post = records["target"].is_valid()
    tokens, sentiments = labeller.label(records["text"].filter(is_post), records["target"].filter(is_post))
    places = pa.array(np.cumsum(is_post) - 1, mask=~is_post.to_numpy(zero_copy_only=False))
    sentiment = records["sentiment"] if labeller.is_given else pa.array(sentiments, pa.string()).take(places)
    is_foreign = pc.and_(sentiment.is_null(), not labeller.is_given)
    dropped = pc.if_else(is_post, pc.if_else(is_foreign, "not_english", None), records["dropped"])
    columns = {name: records[name] for name in RECORDS.names}
    return pa.record_batch(columns | {"tokens": tokens.take(places), "sentiment": sentiment, "dropped": dropped})
