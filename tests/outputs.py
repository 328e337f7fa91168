"""What a run published."""

import json
import sys
from pathlib import Path

import pandas as pd

from sentivar_spark import open_run
from sentivar_spark.schema.tables import RUN_TABLES

BIN = Path(sys.executable).parent
TABLES = ["posts", "series", "assignments", "rejects", *RUN_TABLES]


def summary_of(output):
    return json.loads((Path(output) / "summary.json").read_text())


def table(output, name):
    return pd.read_parquet(Path(output) / summary_of(output)["run"] / name)


def contents(output):
    """Every table's rows, without file names, positions or order."""
    result = open_run(output)
    tables = {name: getattr(result, name).drop(columns=["file", "position"], errors="ignore") for name in result.tables}
    return {
        name: sorted(rows.to_json(orient="records", lines=True, date_format="iso").splitlines())
        for name, rows in tables.items()
    }
