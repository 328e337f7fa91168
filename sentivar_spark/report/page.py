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
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    timezone = summary["settings"]["timezone"]
    charts = {
        target: _chart(
            rows, [variation for variation in summary["variations"] if variation["target"] == target], timezone
        )
        for target, rows in series.to_pandas().groupby("target")
    }
    plotly = Markup(get_plotlyjs())
    return environment.get_template("report.html").render(
        **summary, summary=summary, charts=charts, say=sentences, plotly=plotly
    )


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
