"""CSV files that a spreadsheet opens as they are meant, and in which a post never becomes a formula."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from sentivar_spark.report import sentences

Row = dict[str, Any]
_OF_VARIATION = "variation target sentiment start end"
_OF_REASON = "reason words points points_low points_high posts posts_before copies few_authors text link"
COLUMNS = {  # By command and file
    "run": {
        "variations.csv": f"{_OF_VARIATION} share_before share_during points points_low points_high posts_before "
        "posts_during sure new provisional top_reason top_reason_points remainder",
        "reasons.csv": f"{_OF_VARIATION} {_OF_REASON} kind began peak",
    },
    "compare": {"reasons.csv": _OF_REASON},
    "facets": {"facets.csv": "target facet name seeded words posts share negative neutral positive"},
}
POSTS = "variation target reason time author id link text"


def sheets(summary: Row, links: dict[str, str | None]) -> dict[str, bytes]:
    """`links` are by the text of a post."""
    variations = summary.get("variations", [])
    reasons = summary.get("reasons") or [variation | own for variation in variations for own in variation["reasons"]]
    rows = {
        "variations.csv": map(_with_top_reason, variations),
        "reasons.csv": (reason | {"link": links.get(reason["text"])} for reason in reasons),
        "facets.csv": summary.get("facets", []),
    }
    return {name: b"".join(lines(columns, rows[name])) for name, columns in COLUMNS[summary["command"]].items()}


def lines(columns: str, rows: Iterable[Row]) -> Iterator[bytes]:
    yield header(columns)
    for row in rows:
        line = io.StringIO()
        # Text is always quoted, so that a spreadsheet that splits at semicolons doesn't start a cell inside it.
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(_cell(row.get(name)) for name in columns.split())
        yield line.getvalue().encode()


def header(columns: str) -> bytes:
    """Excel takes a file for UTF-8 only if it has a byte-order mark."""
    return f"{columns.replace(' ', ',')}\r\n".encode("utf-8-sig")


def marks(name: str) -> list[bytes]:
    """How a file of this name begins if Sentivar wrote it."""
    return [header(files[name]) for files in COLUMNS.values() if name in files]


def _with_top_reason(variation: Row) -> Row:
    tops = ({"top_reason": sentences.title(own), "top_reason_points": own["points"]} for own in variation["reasons"])
    return variation | next(tops, {})


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4)
    if isinstance(value, datetime):
        return value.isoformat()
    text = ", ".join(value) if isinstance(value, list) else value
    is_formula = isinstance(text, str) and (text[:1] in ("\t", "\r") or text.lstrip()[:1] in tuple("=+-@＝＋－＠"))
    return f"'{text}" if is_formula else text
