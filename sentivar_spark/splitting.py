"""`sentivar split`: a compressed file is read from its start, so by one core. Its parts are read by many."""

import logging
from collections import Counter
from itertools import groupby

import pyarrow as pa

from sentivar_spark.errors import UsageError
from sentivar_spark.ingest.layout import Layout
from sentivar_spark.ingest.plan import plan
from sentivar_spark.ingest.streams import blamed_on, open_stream
from sentivar_spark.ingest.survey import find_files
from sentivar_spark.session import spark_session
from sentivar_spark.settings import SplitSettings
from sentivar_spark.store import frames
from sentivar_spark.store.storage import Location

log = logging.getLogger("sentivar")


def split(settings: SplitSettings) -> int:
    """Write each file's records, unchanged and in order, as zstd parts in UTF-8. Gives the number of parts."""
    output, files = Location.of(settings.output), find_files(settings.input)
    if output.is_file() or output.children():
        raise UsageError(f"{output} is not an empty folder, and its files would be read with the parts. Name another.")
    found = plan(files, settings, alone=len(files) == 1).layouts
    for file in (file for file, layouts in found if layouts[0].format is None or layouts[0].sheet):
        raise UsageError(f"{file.location} is Parquet or Excel, which needs no splitting. Leave it out.")
    names: Counter[str] = Counter()
    pieces = []
    for file, (layout,) in found:
        name = file.location.name.partition(".")[0]
        names[name] += 1
        pieces.append((layout, name if names[name] == 1 else f"{name}.{names[name]}"))
    # Until all parts are there they lie hidden, since a run on some of them would silently lack posts.
    drafts, size = output / ".parts", settings.part_size * 2**20
    drafts.remove_folder()

    def work(task: int, own: list[tuple[Layout, str]]) -> int:
        return sum(_write_parts(layout, drafts / name, size) for layout, name in own)

    with spark_session() as spark:
        log.info(f"Splitting {len(pieces):,} of {len(files):,} files")
        parts = frames.run_tasks(spark, frames.share_out(pieces, [4 * file.size for file, _ in found]), work)
    for draft in drafts.children():
        output.filesystem.move(draft.path, (output / draft.name).path)
    drafts.remove_folder()
    return parts


def _write_parts(layout: Layout, stem: Location, size: int) -> int:
    """Each part begins with what the file has before its first record, such as a header."""
    parts = 0
    with blamed_on(layout):
        with open_stream(layout.file, layout.encoding) as stream:
            head = stream.read(layout.start)
        for _, blocks in groupby(layout.blocks(), key=lambda block: block.positions[0] // size):
            parts += 1
            with (
                stem.at(f"{stem.path}.{parts:05}.zst").replace() as raw,
                pa.CompressedOutputStream(raw, "zstd") as part,
            ):
                part.write(head)
                for block in blocks:
                    part.write(block.data[block.edges[0] : block.edges[-1]])
    return parts
