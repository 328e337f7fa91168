"""The `sentivar` command. Spark and the models are imported only once there is work for them."""

import logging
import re
from collections.abc import Callable, Iterable
from typing import Any

import click
import msgspec

from sentivar_spark import settings
from sentivar_spark.errors import SentivarError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="sentivar")
def main() -> None:
    """When did public sentiment toward something shift, and why?"""


def command(kind: type[settings.Settings]) -> Callable[[Callable[[settings.Settings], Iterable[str]]], click.Command]:
    """Make a function from settings to lines of output into a command with an option for each setting."""

    def register(function: Callable[[settings.Settings], Iterable[str]]) -> click.Command:
        def callback(config: str | None, **flags: Any) -> None:
            _show_progress()
            try:
                for line in function(settings.load(kind, config, flags)):
                    click.echo(_printable(line))
            except SentivarError as error:
                raise click.ClickException(_printable(str(error))) from None
            except (FileExistsError, NotADirectoryError, PermissionError) as error:
                raise click.ClickException(_printable(f"{error}. Check --output.")) from None

        fields = sorted(msgspec.structs.fields(kind), key=lambda field: not field.required)
        config = click.Option(["--config"], metavar="FILE", help="A TOML file with any of these. A flag beats it.")
        made = click.Command(
            function.__name__, callback=callback, params=[*map(_option, fields), config], help=function.__doc__
        )
        main.add_command(made)
        return made

    return register


def _option(field: msgspec.structs.FieldInfo) -> click.Option:
    note = "  [required]" if field.required else "" if field.default in (None, ()) else f"  [default: {field.default}]"
    return click.Option(
        [settings.flag(field.name)],
        multiple=settings.is_repeatable(field),
        metavar=settings.metavar(field),
        help=f"{settings.about(field).description}{note}",
    )


def _printable(text: str) -> str:
    """Posts and file names must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(_printable(record.getMessage()), err=True)


def _show_progress() -> None:
    log = logging.getLogger("sentivar")
    log.handlers, log.propagate = [_Progress()], False
    log.setLevel(logging.INFO)


@command(settings.RunSettings)
def run(options: settings.RunSettings) -> Iterable[str]:
    """Find when sentiment toward each target shifted, and why.

    \b
    sentivar run --input tweets/ --target obama=obama,barack --target apple --output out
    sentivar run --config conf/paper-study.toml --until 2009-07-31
    """
    return _run(options)


@command(settings.DemoSettings)
def demo(options: settings.DemoSettings) -> Iterable[str]:
    """Run the main job on generated tweets with planted events."""
    from sentivar_spark.demo.tweets import write_demo

    return _run(write_demo(options))


@command(settings.CompareSettings)
def compare(options: settings.CompareSettings) -> Iterable[str]:
    """Find what one collection of posts or documents has that another lacks.

    \b
    sentivar compare --foreground papers/2012 --background papers/2009 --output out
    """
    from sentivar_spark import comparison
    from sentivar_spark.report.terminal import differences

    return [*differences(comparison.compare(options)), _report_line(options.output)]


@command(settings.TrainSettings)
def train(options: settings.TrainSettings) -> Iterable[str]:
    """Fit a sentiment model to your own labelled posts, for run --model.

    \b
    sentivar train --input reviews.csv --label-column stars --output reviews.npz
    """
    from sentivar_spark.report.terminal import scores
    from sentivar_spark.sentiment import training

    return [*scores(training.train(options)), f"Model: {options.output}"]


def _run(options: settings.RunSettings) -> Iterable[str]:
    from sentivar_spark import pipeline
    from sentivar_spark.report.terminal import findings

    return [*findings(pipeline.run(options)), _report_line(options.output)]


def _report_line(output: str) -> str:
    from sentivar_spark.store.storage import Location

    return f"Report: {Location.of(output) / 'report.html'}"
