"""A finished run, opened without Spark."""

import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark.errors import UsageError
from sentivar_spark.report import spreadsheets
from sentivar_spark.report.page import render_notebook
from sentivar_spark.report.printable import printable
from sentivar_spark.report.terminal import findings
from sentivar_spark.settings import nearest
from sentivar_spark.store.runs import Output, Run, is_marked
from sentivar_spark.store.storage import Location


class Result:
    """Each table is an attribute, read as a pandas DataFrame: `result.reasons`."""

    def __init__(self, run: Run, summary: dict[str, Any]) -> None:
        self._run, self.summary = run, summary
        self.tables = run.tables()

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in self.tables:
            raise AttributeError(f"This run has no table {name!r}.")
        return self._run.table(name).to_pandas()

    def posts_of(self, variation: str | None = None, reason: int = 1) -> pd.DataFrame:
        """All the posts of a reason, earliest first. A comparison has no `variation`."""
        return self._posts_of(variation, reason).to_pandas()

    def export(self, path: str, variation: str | None = None, reason: int = 1) -> int:
        """Write those posts to a CSV file, and give their number."""
        posts, file = self._posts_of(variation, reason), Location.of(str(path))
        if re.search(r"(?i)\.(xlsx?|json|parquet)$", file.name):
            raise UsageError(f"An export is CSV, so {file.name} wouldn't open. Give it a name that ends in .csv.")
        if file.exists() and not is_marked(file, [spreadsheets.header(spreadsheets.POSTS)]):
            raise UsageError(f"{file} is there already and is no export, so it won't be replaced. Name another file.")
        rows = (row for batch in posts.to_batches(10_000) for row in batch.to_pylist())
        with file.replace() as raw, pa.BufferedOutputStream(raw, 2**20) as stream:
            stream.writelines(spreadsheets.lines(spreadsheets.POSTS, rows))
        return len(posts)

    def _posts_of(self, variation: str | None, reason: int) -> pa.Table:
        if "assignments" not in self.tables:
            raise UsageError(f"{self._run.output.folder} holds facets, which have no reasons.")
        reasons, wanted = self.summary.get("reasons"), pc.field("reason") == reason
        if reasons is None:
            known = {own["variation"]: own["reasons"] for own in self.summary["variations"]}
            if variation not in known:
                cure = nearest(variation or "", known) if known else "It found none."
                raise UsageError(f"Name one of the run's variations by its id, with --variation. {cure}")
            reasons, wanted = known[variation], wanted & (pc.field("variation") == variation)
        if not 1 <= reason <= len(reasons):
            raise UsageError(f"There is no reason {reason}: the list has {len(reasons)}.")
        posts = self._run.table("assignments", filters=wanted)
        return posts.sort_by([(name, "ascending") for name in ("time", "text") if name in posts.schema.names])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return "\n".join(map(printable, findings(self.summary))).rstrip()

    def _repr_html_(self) -> str:
        return render_notebook(self.summary)


def open_run(path: str) -> Result:
    """The current run of an output folder, local or a URI."""
    output = Output(str(path))
    if not (summary := output.summary()):
        raise UsageError(f"There is no finished run in {output.folder}. Name the --output folder of one.")
    return Result(Run.of(output, summary), summary)
