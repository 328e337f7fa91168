"""`report.html`: one file that works offline."""

from typing import Any

import jinja2
import pandas as pd
import pyarrow as pa
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from sentivar_spark.report import sentences
from sentivar_spark.sentiment import SENTIMENTS


def render(summary: dict[str, Any], series: pa.Table) -> str:
    charts = {
        target: _chart(
            rows, [item for item in summary["variations"] if item["target"] == target], summary["settings"]["timezone"]
        )
        for target, rows in series.to_pandas().groupby("target")
    }
    return _fill("run.html", summary, charts=charts, plotly=Markup(get_plotlyjs()))


def render_comparison(summary: dict[str, Any]) -> str:
    return _fill("comparison.html", summary)


def _fill(template: str, summary: dict[str, Any], **more: Any) -> str:
    loader = jinja2.PackageLoader(__package__)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(template).render(**summary, **more, summary=summary, say=sentences)


def _chart(series: pd.DataFrame, variations: list[dict[str, Any]], timezone: str) -> dict[str, Any]:
    """One target's curves on the zone's wall clock, each point in the middle of its bucket, with nulls for the gaps."""

    def local(time: Any) -> str:
        return f"{pd.Timestamp(time).tz_convert(timezone):%Y-%m-%d %H:%M}"

    counts = series.pivot(index=["bucket", "end"], columns="sentiment", values="posts")[list(SENTIMENTS)]
    points, previous_end = [], None
    for (start, end), posts in zip(counts.index, counts.to_numpy().tolist(), strict=True):
        if previous_end not in (None, start):
            points.append((local(previous_end), None))
        points.append((local(start + (end - start) / 2), posts))
        previous_end = end
    spans = [
        {
            "id": item["variation"],
            "sentiment": item["sentiment"],
            "start": local(item["start"]),
            "end": local(item["end"]),
        }
        for item in variations
    ]
    return {"points": points, "variations": spans}
