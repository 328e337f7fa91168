"""The last step of every job: write the report, the spreadsheets and the summary, and make the run the current one."""

from typing import Any

from msgspec.structs import asdict, replace

from sentivar_spark.errors import without_secrets
from sentivar_spark.report import spreadsheets
from sentivar_spark.report.alerts import with_alerts
from sentivar_spark.report.page import render
from sentivar_spark.report.warnings import with_warnings
from sentivar_spark.schema.records import to_json
from sentivar_spark.schema.summary import RunSummary, Summary
from sentivar_spark.store import names
from sentivar_spark.store.runs import REPORT_MARK, Output, Run

_MARKS = {names.REPORT: [REPORT_MARK], **{name: spreadsheets.marks(name) for name in names.SHEETS}}
_SHOWN_TABLES = ("series", "segment_series", "dynamics", "quotes")


def check_free(output: Output, command: str) -> None:
    """Refuse a folder in which the command would replace a file that Sentivar didn't write."""
    output.check_free({name: _MARKS[name] for name in (names.REPORT, *spreadsheets.COLUMNS[command])})


def publish(run: Run, summary: Summary, previous: Summary | None) -> Summary:
    """Publish a run in place of the `previous` one, and return its summary as it was published."""
    settings = {name: _without_secrets(value) for name, value in asdict(summary.settings).items()}
    summary = with_alerts(replace(summary, settings=replace(summary.settings, **settings)), previous)
    tables = {name: run.table(name) for name in _SHOWN_TABLES if name in summary.tables}
    if isinstance(summary, RunSummary):
        summary = with_warnings(summary, tables["series"], previous)
    links = dict(zip(tables["quotes"]["text"].to_pylist(), tables["quotes"]["link"].to_pylist(), strict=True))
    files = {
        names.REPORT: render(summary, tables).encode(),
        **spreadsheets.sheets(summary, links),
        names.SUMMARY: f"{to_json(summary)}\n".encode(),
    }
    run.publish(files, _MARKS)
    return summary


def _without_secrets(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_without_secrets, value))
    return without_secrets(value) if isinstance(value, str) and "://" in value else value
