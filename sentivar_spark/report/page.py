"""`report.html`: one file that works offline. The same templates show a result in a notebook."""

import base64
import gzip
import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa
from markupsafe import Markup

from sentivar_spark.report import breakdowns, charts, dates, sentences
from sentivar_spark.schema.summary import RunSummary, Summary
from sentivar_spark.text.printable import printable

IN_FULL = 20  # The largest variations, whose markup lies in the page as it is. That of the others is packed.
STORIES_IN_FULL = 60


class Packed:
    """The charts and markup that the page's script unpacks when they are needed, which keeps a large report small."""

    def __init__(self) -> None:
        self.items: list[Any] = []

    def add(self, item: Any) -> int:
        self.items.append(item)
        return len(self.items) - 1

    def content(self) -> str:
        return base64.b64encode(gzip.compress(json.dumps(self.items).encode(), 6, mtime=0)).decode()


def render(summary: Summary, tables: dict[str, pa.Table]) -> str:
    """Return the page of a run.

    `tables` has its `quotes` and, unless it is a comparison, its `series`, `segment_series` and `dynamics`.
    """
    library = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return _fill(
        f"{summary.command}.html",
        summary,
        quotes={(row.get("variation"), row["text"]): row for row in tables["quotes"].to_pylist()},
        charts=charts.Charts(summary, tables.get("series"), tables.get("dynamics"), tables.get("segment_series")),
        packed=Packed(),
        in_full=_in_full(summary) if isinstance(summary, RunSummary) else set(),
        plotly=Markup(Path(str(library)).read_text(encoding="utf-8")),
    )


def render_notebook(summary: Summary) -> str:
    return _fill("notebook.html", summary)


def _in_full(summary: RunSummary) -> set[str]:
    """Return the ids of the variations and stories that are shown with all their details."""
    variations = {variation.variation for variation in summary.variations[:IN_FULL]}
    return variations | {story.story for story in summary.stories[:STORIES_IN_FULL]}


def _fill(template: str, summary: Summary, **more: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals |= {"summary": summary, "settings": summary.settings, "say": sentences, "dates": dates, **more}
    environment.globals |= {"tell": breakdowns, "waterfall": charts.waterfall, "side_by_side": charts.side_by_side}
    return environment.get_template(template).render()
