"""The contents of `summary.json`."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime
from importlib.metadata import version
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyspark

from sentivar_spark.errors import without_secrets
from sentivar_spark.explain.groups import Shelf
from sentivar_spark.ingest.posts import midnight
from sentivar_spark.ingest.targets import Target
from sentivar_spark.sentiment import SENTIMENTS
from sentivar_spark.settings import InputSettings, LabelSettings
from sentivar_spark.store.runs import FORMAT_VERSION

LULL = 0.05  # The part of a bucket, at its end, that may have no post though the bucket is finished


def summarise(facts: dict[str, Any], settings: InputSettings) -> dict[str, Any]:
    versions = {"sentivar": version("sentivar"), "pyspark": pyspark.__version__}
    return _plain(
        {"format_version": FORMAT_VERSION, **facts, "settings": shown_settings(settings), "versions": versions}
    )


def shown_settings(settings: InputSettings) -> dict[str, Any]:
    return _plain({name: _without_secrets(value) for name, value in msgspec.to_builtins(settings).items()})


def records_by(column: str, tallies: pa.Table) -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for row in tallies.filter(pc.field("sentiment") == SENTIMENTS[0]).select([column, "records"]).to_pylist():
        counts[row[column]] += row["records"]
    return counts


def count_records(tallies: pa.Table) -> dict[str, Any]:
    counts = records_by("dropped", tallies)
    kept = counts.pop(None, 0)
    dropped = {reason: count for reason, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])) if count}
    return {"read": kept + sum(dropped.values()), "kept": kept, "dropped": dropped}


def listed_targets(targets: tuple[Target, ...], kept: pa.Table) -> list[dict[str, Any]]:
    posts = {
        row["target"]: row["posts_sum"] for row in kept.group_by("target").aggregate([("posts", "sum")]).to_pylist()
    }
    return [{"target": target.name, "posts": posts.get(target.name, 0)} for target in targets]


def listed_fits(shelf: Shelf, failed: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "fitted": len(shelf.places) - len(shelf.stored) - len(failed),
        "reused": len(shelf.stored),
        "failed": failed,
    }


def last_bucket(tallies: pa.Table, settings: LabelSettings) -> dict[str, Any] | None:
    """The latest bucket that has begun and has posts, and whether the corpus reaches its end."""
    begun = tallies.filter(pc.field("bucket") <= datetime.now(UTC))
    kept = begun.filter(begun["dropped"].is_null())
    if not len(kept):
        return None
    start, end, newest = (pc.max(column).as_py() for column in (kept["bucket"], kept["end"], begun["newest"]))
    if settings.until:
        newest = min(newest, midnight(settings.until, 1, settings.timezone))
    return {"start": start, "end": end, "covered": newest >= end - LULL * (end - start)}


def listed_variations(tables: dict[str, pa.Table], errors: dict[str, str]) -> list[dict[str, Any]]:
    parts = {name: _by_variation(tables[name]) for name in ("reasons", "faded", "facets")}
    variations = []
    for variation in tables["variations"].drop_columns(["before", "during"]).to_pylist():
        own = {name: rows[variation["variation"]] for name, rows in parts.items()}
        remainder = variation["points"] - sum(reason["points"] for reason in own["reasons"])
        variations.append(variation | {"remainder": remainder, "error": errors.get(variation["variation"])} | own)
    return variations


def _by_variation(table: pa.Table) -> dict[str, list[dict[str, Any]]]:
    rows = defaultdict(list)
    for row in table.drop_columns("target").to_pylist():
        rows[row.pop("variation")].append(row)
    return rows


def _without_secrets(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_without_secrets, value))
    return without_secrets(value) if isinstance(value, str) and "://" in value else value


def _plain(value: Any) -> Any:
    """Only what JSON has."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value
