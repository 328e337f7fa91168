"""Marking what a scheduler needs to know: which variations are new, and which may still change."""

from datetime import UTC, datetime

from msgspec.structs import replace

from sentivar_spark.schema.summary import RunSummary, Summary, TargetSummary
from sentivar_spark.schema.variations import Variation


def with_alerts(summary: Summary, previous: Summary | None) -> Summary:
    """Set the `new`, `first_seen` and `provisional` fields. `previous` is the run that this one replaces."""
    if not (isinstance(summary, TargetSummary) and (last := summary.last_bucket)):
        return summary
    provisional = not last.covered or datetime.now(UTC) < last.end
    summary = replace(summary, last_bucket=replace(last, provisional=provisional))
    if not isinstance(summary, RunSummary):
        return summary
    known = (
        [(old, old.first_seen or previous.run) for old in previous.variations]
        if isinstance(previous, RunSummary)
        else []
    )
    variations = []
    for variation in summary.variations:
        runs = [run for old, run in known if _is_same(old, variation)]
        reaches_last = provisional and variation.end > last.start
        variations.append(
            replace(variation, new=not runs, first_seen=min(runs, default=summary.run), provisional=reaches_last)
        )
    return replace(summary, variations=variations)


def _is_same(old: Variation, new: Variation) -> bool:
    """Late posts can move a variation's start, and with it the id, so an overlap also makes it the same one.

    But a spike that comes on top of a lasting shift is news, and so is a lasting shift around an old spike.
    """
    overlaps = old.start < new.end and new.start < old.end
    is_alike = (old.target, old.sentiment, old.kind == "spike") == (new.target, new.sentiment, new.kind == "spike")
    return old.variation == new.variation or (overlaps and is_alike)
