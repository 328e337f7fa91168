"""The output folder. Each run gets a fresh folder in it, and becomes the current one only once it is whole."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from sentivar_spark.errors import SentivarError
from sentivar_spark.store import frames
from sentivar_spark.store.storage import Location

FORMAT_VERSION = 1
REPORT_MARK = b'<meta name="generator" content="Sentivar">'


class Output:
    def __init__(self, path: str) -> None:
        """Refuses a folder in which publishing would overwrite what Sentivar didn't write."""
        self.folder = Location.of(path)
        self.summary, self.report = self.folder / "summary.json", self.folder / "report.html"
        self.cache, self.runs = self.folder / "cache", self.folder / "runs"
        if self.folder.is_file():
            raise SentivarError(f"{self.folder} is a file. Give --output a folder.")
        if self.summary.exists():
            self._check_summary()
        if self.report.exists() and REPORT_MARK not in self.report.read_bytes():
            raise _foreign(self.report)

    @contextmanager
    def new_run(self) -> Iterator["Run"]:
        """A run that fails before it is published leaves nothing behind."""
        run = Run(self, f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:6]}")
        try:
            run.folder.filesystem.create_dir(run.folder.path)
        except OSError as error:
            raise SentivarError(f"Can't write to {self.folder}: {error}. Choose another --output.") from None
        try:
            yield run
        finally:
            (run.scratch if run.is_published else run.folder).remove_folder()

    def _check_summary(self) -> None:
        try:
            found = int(json.loads(self.summary.read_bytes())["format_version"])
        except (ValueError, LookupError, TypeError):
            raise _foreign(self.summary) from None
        if found > FORMAT_VERSION:
            raise SentivarError(
                f"{self.folder} is in format {found}, and this Sentivar knows format {FORMAT_VERSION}. "
                "Upgrade Sentivar, or choose another --output."
            )


@dataclass
class Run:
    output: Output
    id: str
    is_published: bool = False

    @property
    def folder(self) -> Location:
        return self.output.runs / self.id

    @property
    def scratch(self) -> Location:
        return self.folder / "_scratch"

    def stage(self, frame: DataFrame, schema: pa.Schema) -> DataFrame:
        """Compute a DataFrame once, for the length of this run."""
        return frames.save(frame, self.scratch / uuid.uuid4().hex, schema)

    def publish(self, summary: dict[str, Any], report: str) -> None:
        """The summary goes last, since it says which run is current."""
        contents = {"report.html": report, "summary.json": json.dumps(summary, indent=2, allow_nan=False) + "\n"}
        for folder in (self.folder, self.output.folder):
            for name, content in contents.items():
                (folder / name).write_bytes(content.encode())
            self.is_published = True


def _foreign(file: Location) -> SentivarError:
    return SentivarError(
        f"{file} wasn't written by Sentivar, so it won't be replaced. Move it, or choose another --output."
    )
