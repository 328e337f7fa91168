"""What a scheduler needs to know of a run: which variations are new, and which may still change."""

from datetime import UTC, datetime
from typing import Any

Summary = dict[str, Any]


def with_alerts(summary: Summary, previous: Summary | None) -> Summary:
    """`previous` is the summary of the run that this one replaces."""
    if not (last := summary.get("last_bucket")):
        return summary
    provisional = not last["covered"] or datetime.now(UTC) < datetime.fromisoformat(last["end"])
    summary = summary | {"last_bucket": last | {"provisional": provisional}}
    if "variations" not in summary:
        return summary
    known, variations = previous.get("variations", []) if previous else [], []
    for variation in summary["variations"]:
        seen = [old.get("first_seen") or previous["run"] for old in known if previous and _is_same(old, variation)]
        alerts = {"new": not seen, "first_seen": min(seen, default=summary["run"])}
        variations.append(variation | alerts | {"provisional": provisional and variation["end"] > last["start"]})
    return summary | {"variations": variations}


def _is_same(old: Summary, new: Summary) -> bool:
    """Late posts can move a variation's start, and with it the id. That is no news. Times in UTC compare as text."""
    overlap = old["start"] < new["end"] and new["start"] < old["end"]
    return overlap and (old["target"], old["sentiment"]) == (new["target"], new["sentiment"])
