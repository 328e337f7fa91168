"""A finished run, opened without Spark."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.errors import UsageError
from sentivar_spark.report import spreadsheets
from sentivar_spark.report.page import render_notebook
from sentivar_spark.report.terminal import findings
from sentivar_spark.schema.reasons import Difference
from sentivar_spark.schema.summary import ComparisonSummary, RunSummary
from sentivar_spark.settings import nearest
from sentivar_spark.store.runs import Output, Run, is_marked
from sentivar_spark.store.storage import Location
from sentivar_spark.text.printable import printable


class Result:
    """A finished run. Each of its `tables` is an attribute that gives a pandas DataFrame, such as `result.reasons`.

    `summary` is `summary.json` as plain JSON, and `findings` is the same as typed records.
    """

    def __init__(self, output: Output, summary: dict[str, Any]) -> None:
        self.summary, self.findings = summary, output.parse(summary)
        self._run = Run.at(output, self.findings.run)
        self.tables = self._run.tables()

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in self.tables:
            raise AttributeError(f"This run has no table {name!r}.")
        return self._run.table(name).to_pandas()

    def posts_of(self, variation: str | None = None, reason: int = 1, story: str | None = None) -> pd.DataFrame:
        """Return all the posts of a reason or of a story, earliest first. A comparison has no `variation`."""
        return self._posts_of(variation, reason, story).to_pandas()

    def export(self, path: str, variation: str | None = None, reason: int = 1, story: str | None = None) -> int:
        """Write the posts of a reason or of a story to a CSV file, and return their number."""
        return self._export(self._posts_of(variation, reason, story), Location.of(str(path)))

    def _export(self, posts: pa.Table, file: Location) -> int:
        if re.search(r"(?i)\.(xlsx?|json|parquet)$", file.name):
            raise UsageError(f"An export is CSV, so {file.name} wouldn't open. Give it a name that ends in .csv.")
        if file.exists() and not is_marked(file, [spreadsheets.mark(spreadsheets.POST_COLUMNS)]):
            raise UsageError(f"{file} is there already and is no export, so it won't be replaced. Name another file.")
        columns = list(dict.fromkeys([*spreadsheets.POST_COLUMNS, *posts.schema.names]))
        rows = (row for batch in posts.to_batches(10_000) for row in batch.to_pylist())
        with file.replace() as raw, pa.BufferedOutputStream(raw, 2**20) as stream:
            stream.writelines(spreadsheets.lines(columns, rows))
        return len(posts)

    def _posts_of(self, variation: str | None, reason: int, story: str | None) -> pa.Table:
        if story and variation:
            raise UsageError("--story and --variation each choose the posts. Keep one of them.")
        posts = self._posts_of_story(story) if story else self._posts_of_reason(variation, reason)
        return posts.sort_by([(name, "ascending") for name in ("time", "text") if name in posts.schema.names])

    def _posts_of_story(self, story: str) -> pa.Table:
        known = [own.story for own in self.findings.stories] if isinstance(self.findings, RunSummary) else []
        if story not in known:
            close = difflib.get_close_matches(story, known, n=1)
            cure = f"Did you mean {close[0]!r}?" if close else "stories.csv has the ids." if known else "It found none."
            raise UsageError(f"The run has no story {story!r}. {cure}")
        return self._run.table("posts", pc.field("story") == story).drop_columns(["tokens", "key", "file", "position"])

    def _posts_of_reason(self, variation: str | None, reason: int) -> pa.Table:
        reasons: Sequence[Difference]
        wanted = pc.field("reason") == reason
        if isinstance(self.findings, ComparisonSummary):
            reasons = self.findings.reasons
        elif isinstance(self.findings, RunSummary):
            known = {own.variation: own.reasons for own in self.findings.variations}
            if variation is None or variation not in known:
                cure = nearest(variation or "", known) if known else "It found none."
                raise UsageError(f"Name one of the run's shifts by its id, with --variation. {cure}")
            reasons, wanted = known[variation], wanted & (pc.field("variation") == variation)
        else:
            raise UsageError(f"{self._run.output.folder} holds facets, which have no reasons.")
        if not 1 <= reason <= len(reasons):
            raise UsageError(f"There is no reason {reason}: the list has {len(reasons)}.")
        return self._run.table("assignments", wanted)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return "\n".join(map(printable, findings(self.findings))).rstrip()

    def _repr_html_(self) -> str:
        return render_notebook(self.findings)


def open_run(path: str) -> Result:
    """Open the current run of an output folder, which may be local or a URI."""
    output = Output(str(path))
    if not (summary := output.document()):
        raise UsageError(f"There is no finished run in {output.folder}. Name the --output folder of one.")
    return Result(output, summary)
