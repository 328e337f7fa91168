"""Findings in plain words, for the terminal and the page alike. They take parts of the summary."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sentivar_spark.text.normalise import unescape

NO_REASON = "No subject stands out: the tone changed across the talk, or there are too few posts to tell."
NO_DIFFERENCE = "No subject is significantly more common in the foreground."
LEADS = "Other foreground topics. They are leads only: chance could explain them."
CAVEAT = "A reason is an account of what people posted about, not proof of cause."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(time: str, settings: dict[str, Any]) -> str:
    """The bucket that starts at this time."""
    local = datetime.fromisoformat(time).astimezone(ZoneInfo(settings["timezone"]))
    return f"{local.day} {local:%b}" + (f", {local:%H:%M}" if settings["bucket"] == "hour" else "")


def period(variation: dict[str, Any], settings: dict[str, Any]) -> str:
    start, end = (
        datetime.fromisoformat(variation[edge]).astimezone(ZoneInfo(settings["timezone"])) for edge in ("start", "end")
    )
    last = end - timedelta(seconds=1)
    day = f"{last.day} {last:%b %Y}"
    if settings["bucket"] == "hour":
        same_day = start.date() == last.date()
        return (
            f"{day}, {start:%H:%M}–{end:%H:%M}"
            if same_day
            else f"{start.day} {start:%b}, {start:%H:%M} – {day}, {end:%H:%M}"
        )
    if start.date() == last.date():
        return day
    return (
        f"{start.day}–{day}"
        if (start.year, start.month) == (last.year, last.month)
        else f"{start.day} {start:%b} – {day}"
    )


def headline(variation: dict[str, Any], settings: dict[str, Any]) -> str:
    return (
        f"{variation['sentiment'].capitalize()} posts about {variation['target']} rose from "
        f"{variation['share_before']:.0%} to {variation['share_during']:.0%} on {period(variation, settings)}."
    )


def marks(reason: dict[str, Any], sentiment: str = "") -> list[str]:
    """What a reader must know before acting on a reason."""
    known = {
        "new subject": reason.get("kind") == "new",
        "more talk of an old subject": reason.get("kind") == "grew",
        f"old subject turned {sentiment}": reason.get("kind") == "turned",
        "mostly copies of one text": reason["copies"],
        "mostly a few accounts": reason["few_authors"],
        "no clear rise": reason["points_low"] <= 0,
    }
    return [mark for mark, holds in known.items() if holds]


def leads(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """A comparison's foreground topics that are in no reason, the most focused first, as the paper ranks them."""
    return sorted((topic for topic in summary["topics"] if topic["reason"] is None), key=lambda topic: topic["entropy"])


def quiet_targets(summary: dict[str, Any]) -> list[str]:
    """A sentence for each target with no variation."""
    moved = {variation["target"] for variation in summary["variations"]}
    return [
        f"No variation was found in the {plural(target['posts'], 'post')} about {target['target']}."
        if target["posts"]
        else f"There are no posts about {target['target']}."
        for target in summary["targets"]
        if target["target"] not in moved
    ]


def accounting(counts: dict[str, Any]) -> str:
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in counts["dropped"].items())
    return f"Read {plural(counts['read'], 'record')} and kept {counts['kept']:,}." + (
        f" Dropped: {dropped}." if dropped else ""
    )


def one_line(text: str) -> str:
    return " ".join(unescape(text).split())
