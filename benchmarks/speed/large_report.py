"""A report of 50 targets with 500 variations and 500 stories, made of copies of a real run's."""

from itertools import count, cycle, islice
from typing import Any

import pyarrow as pa

from sentivar_spark.api.results import Result
from sentivar_spark.report.page import render
from sentivar_spark.schema.summary import parse_summary

TARGETS, EACH = 50, 10
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def large_report(result: Result) -> str:
    """Each copy's letters are shifted, so that the copies don't compress to nothing."""
    tables = {name: getattr(result, name).to_dict("records") for name in ("series", "dynamics", "quotes")}
    target = result.summary["variations"][0]["target"]
    originals, numbers = cycle(own for own in result.summary["variations"] if own["target"] == target), count()
    rows: dict[str, list[Any]] = {name: [] for name in (*tables, "variations")}
    for name in (f"target {number}" for number in range(TARGETS)):
        rows["series"] += [row | {"target": name} for row in tables["series"] if row["target"] == target]
        for original in islice(originals, EACH):
            number = next(numbers)
            names = {"variation": f"{number:012x}", "target": name}
            rows["variations"].append(_shifted(original, number) | names)
            for table in ("dynamics", "quotes"):
                own = (row for row in tables[table] if row["variation"] == original["variation"])
                rows[table] += [_shifted(row, number) | names for row in own]
    stories = [
        _shifted(story, number) | {"story": f"{number:012x}", "target": f"target {number % TARGETS}"}
        for number, story in enumerate(islice(cycle(result.summary["stories"]), TARGETS * EACH))
    ]
    targets = [{"target": f"target {number}", "posts": 1} for number in range(TARGETS)]
    summary = result.summary | {"targets": targets, "variations": rows.pop("variations"), "stories": stories}
    return render(parse_summary(summary), {name: pa.Table.from_pylist(own) for name, own in rows.items()})


def _shifted(value: Any, by: int, is_text: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _shifted(item, by, key in ("text", "post", "examples", "author")) for key, item in value.items()}
    if isinstance(value, list):
        return [_shifted(item, by, is_text) for item in value]
    shift = str.maketrans(_LETTERS, _LETTERS[by % 26 :] + _LETTERS[: by % 26])
    return value.translate(shift) if is_text and isinstance(value, str) else value
