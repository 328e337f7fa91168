"""The contents of `summary.json`."""

from collections import defaultdict
from datetime import date
from importlib.metadata import version
from typing import Any

import msgspec
import pyarrow as pa

from sentivar_spark.settings import InputSettings
from sentivar_spark.store.runs import FORMAT_VERSION


def summarise(
    facts: dict[str, Any],
    tables: dict[str, pa.Table],
    targets: list[str],
    settings: InputSettings,
    timings: dict[str, float],
) -> dict[str, Any]:
    """`facts` are what is known of the run and its inputs."""
    posts = {
        row["target"]: row["posts_sum"]
        for row in tables["series"].group_by("target").aggregate([("posts", "sum")]).to_pylist()
    }
    parts = {name: _by_variation(tables[name]) for name in ("reasons", "faded", "facets")}
    variations = []
    for variation in tables["variations"].drop_columns(["before", "during"]).to_pylist():
        own = {name: rows[variation["variation"]] for name, rows in parts.items()}
        remainder = variation["points"] - sum(reason["points"] for reason in own["reasons"])
        variations.append(variation | {"remainder": remainder} | own)
    listed = [{"target": name, "posts": posts.get(name, 0)} for name in targets]
    return _summary(facts | {"targets": listed, "variations": variations, "seconds": timings}, settings)


def summarise_comparison(facts: dict[str, Any], tables: dict[str, pa.Table], settings: InputSettings) -> dict[str, Any]:
    return _summary(facts | {name: table.to_pylist() for name, table in tables.items()}, settings)


def _summary(contents: dict[str, Any], settings: InputSettings) -> dict[str, Any]:
    versions = {name: version(name) for name in ("sentivar", "pyspark")}
    return _plain(
        {"format_version": FORMAT_VERSION, **contents, "settings": msgspec.to_builtins(settings), "versions": versions}
    )


def _by_variation(table: pa.Table) -> dict[str, list[dict[str, Any]]]:
    rows = defaultdict(list)
    for row in table.drop_columns("target").to_pylist():
        rows[row.pop("variation")].append(row)
    return rows


def _plain(value: Any) -> Any:
    """Only what JSON has."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value
