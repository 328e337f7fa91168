"""When did public sentiment toward something shift, and why? docs/python.md describes these names."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `sentivar --help` and `label_texts` don't wait for Spark.
_HOMES = {
    "find_posts": "ingest.posts",
    "label_posts": "sentiment.udf",
    "sentiment_series": "tracking.series",
    "find_variations": "stages",
    "find_reasons": "stages",
    "find_facets": "stages",
    "open_run": "results",
    "label_texts": "sentiment.labeller",
    "SentivarError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
