"""A first look at each input file, before any cluster time is spent: its layout, or why it can't be read."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow.parquet as pq

from sentivar_spark.errors import SentivarError, UsageError
from sentivar_spark.ingest import streams
from sentivar_spark.ingest.columns import AUTHOR, ID, LINK, TEXT, Columns, NoPostsError
from sentivar_spark.ingest.formats import Csv, Format, Prose, Snap, Unusable
from sentivar_spark.ingest.layout import UNUSABLE_ALLOWANCE, Health, Layout
from sentivar_spark.ingest.sniff import HEAD, sniff
from sentivar_spark.ingest.sources import PROSE, SNAP, SOURCES, Fields, Source
from sentivar_spark.ingest.times import infer_date_order
from sentivar_spark.sentiment.given import label_mapping
from sentivar_spark.settings import InputSettings, flag
from sentivar_spark.store.names import CACHE, PUBLISHED, RUN
from sentivar_spark.store.storage import File, Location, list_files

log = logging.getLogger("sentivar")

EMPTY = "empty"
RECORDS = 1000  # The records of each file that are looked at.
SAMPLE_BYTES = 2**23
_DATA_NAME = re.compile(r"(?i)\.(csv|tsv|json|jsonl|ndjson|parquet|xlsx?|gz|bz2|zst|xz|zip|7z|tar|avro|orc)$")
_NOTE_NAME = re.compile(
    r"(?i)^(_[^.]*|~\$.*|(readme|licen[cs]e)(\.\w+)?)$|\.(html?|pdf|docx?|png|jpe?g|py|sh|toml|ya?ml|ipynb)$"
)
_TABLE_NAME = re.compile(r"(?i)\.(csv|tsv|xlsx)\b")
_OWN_FILE = re.compile(f"(.*)/(runs/{RUN}|cache/{CACHE})/")
_UNKNOWN = Source("unknown", ())


class Skipped(NamedTuple):
    """A file that is left out of the run, with the reason."""

    why: str


def find_files(patterns: Iterable[str]) -> list[File]:
    """Return the files that the patterns name, each once.

    Sentivar's own output is left out, unless it is all there is.
    """
    files: dict[str, File] = {}
    for pattern in patterns:
        found = {str(file.location): file for file in list_files(pattern)}
        if not found:
            raise UsageError(f"There is no file at {pattern}. Check the path, and put a glob in quotes.")
        outputs = {own[1] for name in found if (own := _OWN_FILE.match(name))}
        published = {f"{output}/{name}" for output in outputs for name in PUBLISHED}
        files |= {
            name: file for name, file in found.items() if name not in published and not _OWN_FILE.match(name)
        } or found
    return [files[name] for name in sorted(files)]


def is_read_differently_alone(file: Location, settings: InputSettings) -> bool:
    """Return whether the file may be read in another way when it is the only input, as a lone text file is."""
    return not settings.needs_times or bool(_NOTE_NAME.search(file.name))


def survey(file: Location, settings: InputSettings, alone: bool = False) -> list[Layout] | Skipped:
    """Return the file's layout, or one for each sheet of a workbook. A note is skipped unless it is the only input."""
    if _NOTE_NAME.search(file.name) and not alone:
        return Skipped("not a data file")
    with streams.blamed_on(file):
        sheets = streams.sheet_names(file) if streams.container(file) == "excel" else [None]
        layouts, refusals = [], []
        for sheet in sheets:
            try:
                layouts += _survey(file, sheet, settings, alone)
            except NoPostsError as error:
                refusals.append(error)
                if sheet is not None:
                    log.info(f"Skipping the sheet {sheet} of {file}: {error}")
        if refusals and not layouts and (alone or _DATA_NAME.search(file.name)):
            raise refusals[0]
    return layouts or Skipped(str(refusals[0]).partition(". ")[0] if refusals else EMPTY)


def _survey(file: Location, sheet: str | None, settings: InputSettings, alone: bool) -> list[Layout]:
    layout = Layout(file, None, _UNKNOWN, sheet=sheet, encoding=settings.encoding, timezone=settings.timezone)
    layout, utc = replace(layout, needs_times=settings.needs_times), False
    if streams.container(file) == "parquet":
        with file.open() as raw:
            table = pq.ParquetFile(raw)
            sample = list(
                enumerate(row for batch in islice(table.iter_batches(RECORDS), 1) for row in batch.to_pylist())
            )
            utc = any(column.physical_type == "INT96" for column in table.schema)  # Spark's and Hive's instants
    else:
        with streams.open_stream(file, settings.encoding, sheet) as stream:
            head = stream.read(HEAD)
        asked_for = [name for name in (settings.text_column, settings.time_column, settings.label_column) if name]
        if not (sniffed := sniff(head, asked_for)):
            return []
        if not (settings.needs_times or settings.needs_labels or asked_for) and _is_prose(file, sniffed[0]):
            sniffed = Prose(by_line=alone), 0
        layout = replace(layout, format=sniffed[0], start=sniffed[1])
        sample = _sample(layout)
    if not sample:
        return []

    documents = [document for _, document in sample if not isinstance(document, Unusable)]
    health = Health(len(sample))
    for position, document in sample:
        if isinstance(document, Unusable):
            health.note(position, document)
    if not documents:
        _refuse_unreadable(health)
    source = _source(layout, documents, settings)
    layout = replace(layout, source=replace(source, utc=utc or source.utc))
    _check_encoding(health, documents)

    posts = [(at, post) for at, document in sample for post in layout.fields(document) if isinstance(post, Fields)]
    if source.time:
        layout = replace(
            layout, date_order=settings.date_order or _date_order(layout, [post.time for _, post in posts])
        )
    if source.label:
        layout = replace(layout, labels=_labels(layout, [post.label for _, post in posts], settings))
    for position, post in posts:
        if post.text.strip() and isinstance(trouble := layout.interpret(post), Unusable):
            health.note(position, trouble)
    health.seen += len(posts) - len(documents)
    health.check(min(UNUSABLE_ALLOWANCE, health.seen - 1))
    return [layout]


def _is_prose(file: Location, format: Format) -> bool:
    """Any text can be read as CSV, so take a file for prose unless its name or its header shows it to be a table."""
    if not isinstance(format, Csv) or _TABLE_NAME.search(file.name):
        return False
    return len(format.columns) < 2 or not any(map(TEXT.is_plain, format.columns))


def _sample(layout: Layout) -> list[tuple[int, Any]]:
    sample: list[tuple[int, Any]] = []
    for block in layout.blocks():
        numbers = np.arange(min(len(block.positions), RECORDS - len(sample)))
        sample += zip(block.positions[numbers].tolist(), block.parse(numbers), strict=True)
        if len(sample) == RECORDS or block.positions[-1] > SAMPLE_BYTES:
            break
    return sample


def _source(layout: Layout, documents: list[Any], settings: InputSettings) -> Source:
    """Return the declared source that the documents fit, or else make one from the columns. The user's choices win."""
    declared = (source for source in SOURCES if any(map(source.recognises, documents)))
    source = {Snap: SNAP, Prose: PROSE}.get(type(layout.format)) or next(declared, None)
    columns = Columns([post for document in documents for post in (source or _UNKNOWN).posts(document)])
    asked = {
        role: columns.named(name, flag(f"{role}_column"))
        for role in ("text", "time", "label")
        if (name := getattr(settings, f"{role}_column"))
    }
    dated = settings.needs_times or (settings.takes_times and bool(source or "time" in asked or columns.has_time()))
    if settings.needs_labels and "label" not in asked:
        asked["label"] = columns.label()
    if source is None:
        text = (asked["text"],) if "text" in asked else columns.text()
        time = (asked.get("time") or columns.time(),) if dated else ()
        source = Source(
            "Excel" if layout.sheet else layout.format.name if layout.format else "Parquet",
            text=text,
            time=time,
            time_of_day=columns.time_of_day(*time) if dated else (),
            id=columns.optional(ID),
            author=columns.optional(AUTHOR),
            link=columns.optional(LINK),
        )
    if "text" in asked:
        source = replace(source, text=(asked["text"],), title=())
    if "time" in asked:
        source = replace(source, time=(asked["time"],))
    if "label" in asked:
        source = replace(source, label=(asked["label"],))
    if settings.column_of_targets:
        source = replace(source, target=(columns.named(settings.column_of_targets, "--target-column"),))
    carried = tuple(columns.named(name, option) for name, option in settings.own_columns)
    return replace(source, time=source.time if dated else (), carried=carried)


def _refuse_unreadable(health: Health) -> None:
    try:
        health.check(allowance=0)
    except SentivarError as error:
        raise NoPostsError(*error.args) from None


def _check_encoding(health: Health, documents: list[Any]) -> None:
    """In a file of another encoding nearly every accent is broken. In a damaged one, few are."""
    broken = health.reasons["bad_encoding"]
    if broken > health.seen / 100 and broken > sum(not str(document).isascii() for document in documents):
        health.fail("bad_encoding")


def _date_order(layout: Layout, times: list[str]) -> str | None:
    try:
        return infer_date_order(times, RECORDS)
    except SentivarError:  # A file in order of time can stay below the 13th for a long while.
        return infer_date_order((post.time for post in _every_post(layout)), RECORDS)


def _labels(layout: Layout, labels: list[str], settings: InputSettings) -> dict[str, str]:
    seen = set(labels) - {""}
    if len(seen) < 3 and not settings.label_map:  # A file in order of label doesn't show its scale at its start.
        seen = {post.label for post in _every_post(layout)} - {""}
    return label_mapping(seen, settings.label_map)


def _every_post(layout: Layout) -> Iterator[Fields]:
    return (post for post in layout.records() if isinstance(post, Fields))
