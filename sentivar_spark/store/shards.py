"""The labelled records of each input split, kept so that a file is scanned and labelled only once."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import groupby

import msgspec
import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from sentivar_spark.store.frames import Batches
from sentivar_spark.store.storage import File, Location, files_under
from sentivar_spark.tables import LABELLED

_CODE = ("sentivar_kernels", "sentivar_spark.ingest", "sentivar_spark.text", "sentivar_spark.sentiment")
_LIBRARIES = ("pycld2", "symspellpy", "vaderSentiment")


class Shards:
    """A shard is `<input file's key>-<split>-<splits>.parquet`, in a folder named for all else that it depends on."""

    def __init__(self, cache: Location, settings: object) -> None:
        code = [content for package in _CODE for content in _contents(files(package))]
        self.folder = cache / _key(settings, str(LABELLED), code, [version(library) for library in _LIBRARIES])

    def name(self, file: File, split: int, splits: int) -> str:
        return f"{_file_key(file)}-{split}-{splits}.parquet"

    def whole(self, inputs: list[File]) -> dict[str, list[File]]:
        """By location, the shards of those input files that have all of theirs."""
        found = defaultdict(list)
        for shard in files_under(self.folder) if self.folder.exists() else []:
            found[shard.location.name.partition("-")[0]].append(shard)
        shards = {str(file.location): found[_file_key(file)] for file in inputs}
        return {
            name: own for name, own in shards.items() if own and own[0].location.name.endswith(f"-{len(own)}.parquet")
        }

    def save(self, records: DataFrame) -> None:
        """Write labelled records, which come shard by shard with their `shard` named."""
        folder = self.folder

        def write(batches: Batches) -> Batches:
            for name, own in groupby(_by_shard(batches), key=lambda batch: batch["shard"][0].as_py()):
                (folder / name).write_parquet(LABELLED, _to_the_end(own))
            return iter(())

        records.mapInArrow(write, "shard string").collect()


def _by_shard(batches: Batches) -> Iterator[pa.RecordBatch]:
    for batch in filter(len, batches):
        firsts = np.unique(batch["shard"].dictionary_encode().indices, return_index=True)[1]
        yield from (batch[start:stop] for start, stop in zip(firsts, [*firsts[1:], len(batch)], strict=True))


def _to_the_end(batches: Batches) -> Iterator[pa.RecordBatch]:
    """When a scan fails, its rows may just stop. A whole shard ends with a tally, the only row with no position."""
    for batch in batches:
        yield batch
    if batch["position"][-1].is_valid:
        raise RuntimeError("The scan stopped before the end of its split.")


def _file_key(file: File) -> str:
    return _key(str(file.location), file.size, file.modified)


def _key(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:20]


def _contents(folder: Traversable) -> Iterable[bytes]:
    return (file.read_bytes() for file in sorted(folder.iterdir(), key=lambda file: file.name) if file.is_file())
