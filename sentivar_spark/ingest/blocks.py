"""Reading a file as blocks of whole records, which can be searched and counted without being parsed."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentivar_spark.errors import SentivarError
from sentivar_spark.ingest.formats import RECORD_LIMIT, Format, Unusable
from sentivar_spark.ingest.sources import Source
from sentivar_spark.text.strings import buffers

BLOCK = 2**20  # Small enough to stay in the processor's cache between inflating and searching.
EXCERPT = 300  # The bytes of an unusable record that are kept to show.
END = 2**63 - 1  # A position beyond the end of any file.


class Block(NamedTuple):
    """Consecutive records, of which record `n` is `data[edges[n] : edges[n + 1]]`. The next block reuses `data`."""

    data: np.ndarray
    edges: np.ndarray
    positions: np.ndarray  # Bytes into the decompressed file, or rows into a Parquet one.
    parse: Callable[[np.ndarray], list[Any]]  # Gives a document, or an `Unusable`, for each record's number.
    cut_off: bool = False  # Whether the file ends in the middle of this block's last line.

    def without_first(self) -> "Block":
        return self._replace(edges=self.edges[1:], positions=self.positions[1:], parse=lambda at: self.parse(at + 1))


def text_blocks(stream: IO[bytes], format: Format, position: int, end: int = END) -> Iterator[Block]:
    """Yield the records that start before `end`. The stream must stand at `position`, the start of a record."""
    buffer = np.empty(RECORD_LIMIT + BLOCK, np.uint8)
    starts = np.empty(len(buffer) // 2 + 2, np.int32)  # Memory that is never written costs nothing.
    starts[0] = held = 0
    while position < end:
        if held > RECORD_LIMIT:
            raise SentivarError(
                f"the record at byte {position:,} is over {RECORD_LIMIT >> 20} MB, the limit. "
                "Look there for a missing line break or an unclosed quote."
            )
        got = stream.readinto(buffer[held : held + BLOCK].data)  # type: ignore[attr-defined]
        held += got
        whole = format.find_starts(buffer[:held], not got, starts[1:])
        if not got and held:
            whole += 1
            starts[whole] = held
        if count := int(np.searchsorted(starts[:whole], end - position)):
            edges = starts[: count + 1].astype(np.int64)
            cut_off = not got and count == whole and buffer[held - 1] != ord("\n")
            yield Block(buffer, edges, position + edges[:-1], partial(_parse, format, buffer.data, edges), cut_off)
        if not got:
            return
        if used := int(starts[whole]):
            buffer[: held - used] = buffer[used:held]
            position, held = position + used, held - used


def parquet_blocks(file: pq.ParquetFile, source: Source, groups: range) -> Iterator[Block]:
    """Yield the rows of some row groups. Only the source's columns are read, and only its text is searched."""
    paths = source.paths
    columns = [name for name in file.schema_arrow.names if any(f"{path}.".startswith(f"{name}.") for path in paths)]
    position = sum(file.metadata.row_group(group).num_rows for group in range(groups.start))
    for batch in file.iter_batches(row_groups=groups, columns=columns, use_threads=False):
        data, edges = buffers(_texts(batch, source))
        yield Block(data, edges, position + np.arange(len(batch)), partial(_rows, batch))
        position += len(batch)


def _texts(batch: pa.RecordBatch, source: Source) -> pa.Array:
    if len(source.text) == 1 and not source.title and source.text[0] in batch.schema.names:
        return batch[source.text[0]]
    return pa.array([source.fields(row).text for row in batch.to_pylist()], pa.large_string())


def _rows(batch: pa.RecordBatch, numbers: np.ndarray) -> list[Any]:
    return batch.take(numbers).to_pylist()


def _parse(format: Format, data: memoryview, edges: np.ndarray, numbers: np.ndarray) -> list[Any]:
    documents = []
    for start, stop in zip(edges[numbers].tolist(), edges[numbers + 1].tolist(), strict=True):
        try:
            documents.append(format.parse(str(data[start:stop], "utf-8")))
        except ValueError as error:
            reason = "bad_encoding" if isinstance(error, UnicodeDecodeError) else "malformed"
            documents.append(Unusable(reason, str(data[start:stop][:EXCERPT], "utf-8", "replace").strip()))
    return documents
