"""The output folder. Each run gets a fresh folder in it, and becomes the current one only once it is whole."""

import json
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentivar_spark.errors import RunError, UsageError
from sentivar_spark.store import names
from sentivar_spark.store.storage import Location, files_under

FORMAT_VERSION = 1
REPORT_MARK = b'<meta name="generator" content="Sentivar">'
Marks = Mapping[str, list[bytes]]  # By name: how a file begins if Sentivar wrote it.
_HEAD = 1000  # Bytes


class Output:
    def __init__(self, path: str) -> None:
        self.folder = Location.of(path)
        self.cache, self.runs = self.folder / "cache", self.folder / "runs"
        if self.folder.is_file():
            raise UsageError(f"{self.folder} is a file. Name a folder.")

    def summary(self) -> dict[str, Any] | None:
        """The current run's. A folder in a newer format is refused."""
        file = self.folder / names.SUMMARY
        if not file.exists():
            return None
        try:
            summary = json.loads(file.read_bytes())
            if (found := int(summary["format_version"])) > FORMAT_VERSION:
                raise UsageError(
                    f"{self.folder} is in format {found}, and this Sentivar knows format {FORMAT_VERSION}. "
                    "Upgrade Sentivar, or choose another --output."
                )
            if not re.fullmatch(f"runs/{names.RUN}", summary["run"]):
                raise ValueError(summary["run"])
        except (ValueError, LookupError, TypeError):
            raise _foreign(file) from None
        return summary

    def check_free(self, marks: Marks) -> None:
        """Refuse to replace a file that doesn't begin with one of the `marks` for its name."""
        for name, own in marks.items():
            if (file := self.folder / name).exists() and not is_marked(file, own):
                raise _foreign(file)

    @contextmanager
    def new_run(self) -> Iterator["Run"]:
        """A run that fails before it is published leaves nothing behind but what it added to the cache."""
        run = Run(self, f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:6]}")
        try:
            (run.scratch / "started").write_bytes(b"")
        except OSError as error:
            raise RunError(f"Can't write to {self.folder}: {error}. Mend that, or choose another --output.") from None
        try:
            yield run
        except BaseException:
            with suppress(OSError):
                if self.current() != run.id:
                    run.folder.remove_folder()
            raise
        run.scratch.remove_folder()

    def current(self) -> str | None:
        summary = self.summary()
        return Run.of(self, summary).id if summary else None

    def settle(self, marks: Marks) -> None:
        """Make the top files the current run's. Another command, or a run beside this one, may have left some."""
        settled = None
        while (current := self.current()) != settled:
            contents = Run(self, current or "").published()
            for name, own in marks.items():
                file = self.folder / name
                if name not in contents and is_marked(file, own):
                    file.remove()
                elif name in contents and not (file.exists() and file.read_bytes() == contents[name]):
                    file.write_bytes(contents[name])
            settled = current


@dataclass
class Run:
    output: Output
    id: str
    uses: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, output: Output, summary: dict[str, Any]) -> "Run":
        return cls(output, summary["run"].removeprefix("runs/"))

    @property
    def folder(self) -> Location:
        return self.output.runs / self.id

    @property
    def scratch(self) -> Location:
        return self.folder / names.SCRATCH

    def use(self, entries: Iterable[str]) -> None:
        """Keep entries of the cache from being pruned, by this run or by another."""
        self.uses.update(entries)
        (self.folder / names.USES).write_bytes("".join(f"{entry}\n" for entry in sorted(self.uses)).encode())

    def save(self, name: str, table: pa.Table) -> None:
        (self.folder / name / "part-00000.parquet").write_parquet(table.schema, table.to_batches())

    def tables(self) -> list[str]:
        return [child.name for child in self.folder.children() if child.name[0] != "_" and not child.is_file()]

    def parts(self, name: str) -> list[Location]:
        return [file.location for file in files_under(self.folder / name) if file.location.name.endswith(".parquet")]

    def table(self, name: str, **options: Any) -> pa.Table:
        return pq.read_table([part.path for part in self.parts(name)], filesystem=self.folder.filesystem, **options)

    def published(self) -> dict[str, bytes]:
        return {name: file.read_bytes() for name in names.PUBLISHED if (file := self.folder / name).exists()}

    def publish(self, contents: Mapping[str, bytes], marks: Marks) -> None:
        _write_together(self.folder, contents)
        _write_together(self.output.folder, contents)
        self.output.settle(marks)


def is_marked(file: Location, marks: Iterable[bytes]) -> bool:
    if not file.is_file():
        return False
    with file.open() as raw:
        head = raw.read(_HEAD)
    return any(mark in head for mark in marks)


def _write_together(folder: Location, contents: Mapping[str, bytes]) -> None:
    """All are written before any takes its place, in case the disk fills. The summary, which names the run, is last."""
    with ExitStack() as drafts:
        for name in sorted(contents, key=lambda name: name != names.SUMMARY):
            drafts.enter_context((folder / name).replace()).write(contents[name])


def _foreign(file: Location) -> UsageError:
    return UsageError(
        f"{file} wasn't written by Sentivar, so it won't be replaced. Move it, or choose another --output."
    )
