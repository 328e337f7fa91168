"""The files that a run publishes at the top of the output folder."""

import json
from typing import Any

from sentivar_spark.report.page import render
from sentivar_spark.report.spreadsheets import sheets
from sentivar_spark.store import names
from sentivar_spark.store.runs import Run


def published_files(summary: dict[str, Any], run: Run) -> dict[str, bytes]:
    tables = {name: run.table(name) for name in ("series", "dynamics", "quotes") if name in summary["tables"]}
    links = dict(zip(*(tables["quotes"][name].to_pylist() for name in ("text", "link")), strict=True))
    return {
        names.REPORT: render(summary, tables).encode(),
        **sheets(summary, links),
        names.SUMMARY: f"{json.dumps(summary, indent=2, allow_nan=False)}\n".encode(),
    }
