"""The commands as functions. Each option is a keyword, and `config` names a TOML file, which keywords beat."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from sentivar_spark import comparison, faceting, pipeline, settings
from sentivar_spark.results import Result
from sentivar_spark.sentiment import training
from sentivar_spark.store.runs import Output, Run

Publishing = TypeVar("Publishing", bound=settings.PublishSettings)


def run(**options: Any) -> Result:
    return _result(pipeline.run, _load(settings.RunSettings, options))


def facets(**options: Any) -> Result:
    return _result(faceting.facets, _load(settings.FacetSettings, options))


def compare(**options: Any) -> Result:
    return _result(comparison.compare, _load(settings.CompareSettings, options))


def train(**options: Any) -> training.Trained:
    return training.train(_load(settings.TrainSettings, options))


def _load(kind: type[settings.Settings], options: dict[str, Any]) -> settings.Settings:
    plain = {name: _plain(value) for name, value in options.items()}
    return settings.load(kind, plain.pop("config", None), plain)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _result(job: Callable[[Publishing], dict[str, Any]], options: Publishing) -> Result:
    summary = job(options)
    return Result(Run.of(Output(options.output), summary), summary)
