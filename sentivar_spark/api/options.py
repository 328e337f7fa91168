"""Turning the keywords of a Python call into the values that the command line would have given."""

import os
from collections.abc import Mapping
from datetime import date


def plain_options(options: Mapping[str, object]) -> dict[str, object]:
    """Return the options with paths and dates as strings, and each mapping as a list such as `["version=4.2"]`."""
    return {name: _plain(value) for name, value in options.items()}


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return [f"{name}={own}" for name, own in value.items()]
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, date):
        return value.isoformat()
    return os.fspath(value) if isinstance(value, os.PathLike) else value
