"""What `run`, `compare` and `facets` have in common: read what is new, sift, analyse, publish and prune."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from sentivar_spark import tables
from sentivar_spark.intake import Intake, make_shards
from sentivar_spark.progress import Progress
from sentivar_spark.report import spreadsheets
from sentivar_spark.report.alerts import with_alerts
from sentivar_spark.report.files import published_files
from sentivar_spark.report.sentences import plural
from sentivar_spark.report.summary import count_records, shown_settings, summarise
from sentivar_spark.session import spark_session
from sentivar_spark.settings import PublishSettings
from sentivar_spark.sifted import Sifted, sift_shards
from sentivar_spark.store import names
from sentivar_spark.store.keys import key
from sentivar_spark.store.pruning import prune
from sentivar_spark.store.runs import REPORT_MARK, Output, Run
from sentivar_spark.store.shards import entry_of
from sentivar_spark.store.storage import File, Location

log = logging.getLogger("sentivar")
Summary = dict[str, Any]
_MARKS = {names.REPORT: [REPORT_MARK], **{name: spreadsheets.marks(name) for name in names.SHEETS}}


def run_job(
    command: str,
    settings: PublishSettings,
    intakes: Callable[[Location], list[Intake]],
    analyse: Callable[[Sifted], Summary],
    also_depends: object = None,
) -> Summary:
    """Publish a run and give its summary. `analyse` saves its own tables, and gives its part of the summary."""
    output = Output(settings.output)
    previous = output.summary()
    output.check_free({name: _MARKS[name] for name in (names.REPORT, *spreadsheets.COLUMNS[command])})
    inputs = intakes(output.cache)
    entries = [entry for intake in inputs for entry in intake.entries]
    run_key = key(command, msgspec.structs.replace(settings, output="", keep=2), entries, also_depends)

    if previous and previous.get("key") == run_key and _is_whole(Run.of(output, previous), previous):
        log.info("Nothing has changed since the last run")
        summary = _publish(Run.of(output, previous), _unchanged(previous, settings), previous)
    else:
        with output.new_run() as run:
            run.use(entries)
            facts = {"command": command, "run": f"runs/{run.id}", "key": run_key}
            facts |= _work(run, inputs, settings, analyse)
            summary = _publish(run, summarise(facts, settings), output.summary())
    with suppress(PermissionError):  # Another user's runs are theirs to prune.
        prune(output, settings.keep)
    return summary


def _work(run: Run, inputs: list[Intake], settings: PublishSettings, analyse: Callable[[Sifted], Summary]) -> Summary:
    pieces = [piece for intake in inputs for piece in intake.survey()]
    run.use(entry_of(piece.source.location) for piece in pieces if isinstance(piece.source, File))
    scanned, reused = sum(intake.scanned for intake in inputs), sum(intake.reused for intake in inputs)
    progress = Progress(run.scratch / "progress")
    with spark_session(sum(file.size for intake in inputs for file in intake.files.values())) as spark:
        if pieces:
            message = f"Scanning and labelling {scanned:,} of {plural(scanned + reused, 'file')}"
            with progress.stage("scan", message if scanned else "Labelling the cached posts anew", "record") as gauges:
                make_shards(spark, pieces, gauges)
        with progress.stage("track", "Dropping duplicates and counting", "row") as gauges:
            sifted = Sifted(spark, run, progress, inputs, sift_shards(spark, run, inputs, settings, gauges))
            sifted.save({}, {}, posts=tables.POSTS, rejects=tables.REJECTS)
        return {
            "inputs": {"scanned": scanned, "reused": reused},
            "skipped": {name: why for intake in inputs for name, why in intake.skipped.items()},
            "counts": count_records(sifted.tallies),
            **analyse(sifted),
            "tables": run.tables(),
            "seconds": {"scan": 0.0} | progress.seconds,
        }


def _is_whole(run: Run, summary: Summary) -> bool:
    return not summary["fits"]["failed"] and all(run.parts(name) for name in summary["tables"])


def _unchanged(previous: Summary, settings: PublishSettings) -> Summary:
    return previous | {
        "inputs": {"scanned": 0, "reused": sum(previous["inputs"].values())},
        "fits": {"fitted": 0, "reused": previous["fits"]["fitted"] + previous["fits"]["reused"], "failed": []},
        "seconds": dict.fromkeys(previous["seconds"], 0.0),
        "settings": shown_settings(settings),
    }


def _publish(run: Run, summary: Summary, previous: Summary | None) -> Summary:
    summary = with_alerts(summary, previous)
    run.publish(published_files(summary, run), _MARKS)
    return summary
