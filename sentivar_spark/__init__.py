"""When did public sentiment toward something shift, and why? docs/python.md describes the names that are exported."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that `sentivar --help` and `label_texts` don't wait for Spark.
_MODULES = {
    "find_posts": "api.stages",
    "label_posts": "api.stages",
    "drop_floods": "api.stages",
    "sentiment_series": "api.stages",
    "find_variations": "api.stages",
    "find_stories": "api.stages",
    "find_reasons": "api.stages",
    "find_facets": "api.stages",
    "open_run": "api.results",
    "label_texts": "sentiment.classifiers",
    "SentivarError": "errors",
}
__all__ = [*_MODULES, "commands"]


def __getattr__(name: str) -> Any:
    if name == "commands":
        return import_module(f"{__name__}.api.commands")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
