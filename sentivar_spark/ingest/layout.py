"""The layout of a file, which is all that must be known to read its records."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow.parquet as pq

from sentivar_spark.errors import SentivarError
from sentivar_spark.ingest.blocks import END, Block, parquet_blocks, text_blocks
from sentivar_spark.ingest.formats import Format, JsonArray, JsonLines, Unusable
from sentivar_spark.ingest.sources import PROSE, SNAP, Fields, Source
from sentivar_spark.ingest.streams import open_stream
from sentivar_spark.ingest.times import parse_time
from sentivar_spark.sentiment.given import plain_label, star_ratings
from sentivar_spark.store.storage import Location

UNUSABLE_SHARE = 0.2
UNUSABLE_ALLOWANCE = 5  # So that a few bad records don't fail a small file.
CURES = {
    "malformed": "Look there for a stray quote or delimiter, or a record that is cut short.",
    "bad_encoding": "It is not UTF-8: name its encoding with --encoding, as in --encoding cp1252.",
    "bad_time": "Check --time-column and --date-order.",
    "bad_label": "Check --label-column and --label-map.",
}


@dataclass(frozen=True)
class Layout:
    """How one file, or one sheet of a workbook, is read."""

    file: Location
    format: Format | None  # None for Parquet.
    source: Source
    start: int = 0  # The first record's position.
    sheet: str | None = None
    encoding: str = "utf-8"
    timezone: str = "UTC"
    needs_times: bool = True  # If not, a post with a blank time is kept.
    date_order: str | None = None
    labels: dict[str, str] = field(default_factory=dict)  # The sentiment that each of the file's labels means.

    def __str__(self) -> str:
        return str(self.file) if self.sheet is None else f"{self.file} (sheet {self.sheet})"

    def describe(self) -> str:
        """Return the format and the chosen columns in words, for the user to check."""
        source = self.source
        is_declared = source.name in (SNAP.name, PROSE.name) or source.signs
        chosen = {} if is_declared else {"text": source.text, "time": source.time + source.time_of_day}
        parts = [
            f"{role} from {' / '.join(map(repr, names))}"
            for role, names in (chosen | {"labels": source.label, "targets": source.target}).items()
            if names
        ]
        return ", ".join([source.name, *parts])

    @property
    def json_keys(self) -> tuple[str, ...]:
        """The JSON keys that can hold the text. Each ending of a path counts, since a key may itself have dots."""
        paths = self.source.title + self.source.text if isinstance(self.format, JsonLines | JsonArray) else ()
        return tuple(sorted({path.split(".", steps)[-1] for path in paths for steps in range(path.count(".") + 1)}))

    def blocks(self, start: int = 0, end: int = END) -> Iterator[Block]:
        """Yield blocks of records from `start` to `end`. Both are row groups in Parquet, and otherwise byte offsets."""
        if self.format is None:
            with self.file.open() as raw:
                file = pq.ParquetFile(raw)
                yield from parquet_blocks(file, self.source, range(start, min(end, file.num_row_groups)))
            return
        with open_stream(self.file, self.encoding, self.sheet) as stream:
            if start <= self.start:
                stream.read(self.start)
                yield from text_blocks(stream, self.format, self.start, end)
                return
            # What starts one byte early is the tail of a record that belongs to the split before.
            stream.seek(start - 1)
            for block in text_blocks(stream, self.format, start - 1, end):
                yield block.without_first() if block.positions[0] < start else block

    def records(self) -> Iterator[Fields | Unusable]:
        """Yield every record, parsed."""
        for block in self.blocks():
            for document in block.parse(np.arange(len(block.positions))):
                yield from self.fields(document)

    def fields(self, document: Any) -> list[Fields | Unusable]:
        """Return the posts in one record."""
        if isinstance(document, Unusable):
            return [document]
        if not self.source.unpack:
            return [self.source.fields(document)]
        return [self.source.fields(post) for post in self.source.posts(document)]

    def interpret(self, fields: Fields) -> tuple[int | None, str | None] | Unusable:
        """Return a post's time in seconds and its sentiment. Each is None if the layout has no such field."""
        time = parse_time(fields.time, self._zone, self.date_order) if self.source.time else None
        if self.source.time and time is None and (self.needs_times or fields.time.strip()):
            return Unusable("bad_time", fields.time)
        sentiment = self.labels.get(plain_label(fields.label)) if self.labels else None
        if self.labels and sentiment is None:
            return Unusable("bad_label", fields.label)
        return time, sentiment

    def stars(self, fields: Fields) -> int | None:
        """Return a post's rating, if the file's labels are stars."""
        return self._ratings.get(plain_label(fields.label)) if self._ratings else None

    @cached_property
    def _ratings(self) -> dict[str, int]:
        return star_ratings(self.labels)

    @cached_property
    def _zone(self) -> ZoneInfo:
        return ZoneInfo("UTC" if self.source.utc else self.timezone)


@dataclass
class Health:
    """A count of the unusable records among those looked at, which fails the file if there are too many."""

    seen: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    examples: dict[str, tuple[int, str]] = field(default_factory=dict)

    def note(self, position: int, trouble: Unusable) -> None:
        self.reasons[trouble.reason] += 1
        self.examples.setdefault(trouble.reason, (position, trouble.excerpt))

    def check(self, allowance: int = UNUSABLE_ALLOWANCE) -> None:
        if self.reasons.total() > max(allowance, UNUSABLE_SHARE * self.seen):
            self.fail(self.reasons.most_common(1)[0][0])

    def fail(self, reason: str) -> None:
        position, excerpt = self.examples[reason]
        raise SentivarError(
            f"{self.reasons[reason]:,} of {self.seen:,} records looked at are unusable ({reason}), "
            f"such as {excerpt[:80]!r} at position {position:,}. {CURES[reason]}"
        )
