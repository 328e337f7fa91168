"""Findings in plain words, for the terminal and the page alike. They take parts of the summary."""

import re
from collections import Counter
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any
from zoneinfo import ZoneInfo

from sentivar_spark.text.entities import unescape

NO_REASON = "No subject stands out: the tone changed across the talk, or there are too few posts to tell."
NO_DIFFERENCE = "No subject is significantly more common in the foreground."
LEADS = "Other foreground topics. They are leads only: chance could explain them."
NO_FACETS = "No facet stands out: there are too few posts, or they share too few words."
DROPPED = {
    "no_target": "with no mention of a target",
    "empty": "with no text",
    "not_a_post": "not posts, but notices or the like",
    "out_of_range": "outside the chosen dates",
    "duplicate": "dropped as duplicates",
    "not_english": "not in English",
    "malformed": "damaged",
    "bad_encoding": "in another encoding",
    "bad_time": "with no readable time",
    "bad_label": "with no readable label",
}
CAVEAT = "A reason is an account of what people posted about, not proof of cause."
AMPLE = 20  # Posts
_PATHS = ("input", "foreground", "background", "candidates", "model")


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


def title(subject: dict[str, Any], count: int = 3) -> str:
    """A reason's or a faded subject's leading words, as the phrases and in the letter case that its posts have."""
    if subject.get("copies"):  # Its words are whichever that one text happens to have.
        opening = re.sub(r"^RT @\w+: ", "", one_line(subject["text"])).split()
        return f"“{' '.join(opening[: 2 * count])} …”"
    words = subject["words"]
    names: list[list[str]] = []
    phrases = [phrase.split() for phrase in subject["phrases"]]
    phrases = [phrase for phrase in phrases if {phrase[0], phrase[-1]} <= set(words[: 2 * count])]
    for word in words:
        if len(names) < count and not any(word in name for name in names):
            unused = (phrase for phrase in phrases if not any({phrase[0], phrase[-1]} & set(name) for name in names))
            names.append(next((phrase for phrase in unused if word in phrase), [word]))
    posts = "\n".join([subject["text"], *subject["examples"]])
    return ", ".join(" ".join(_as_written(word, posts) for word in name) for name in names) or one_line(subject["text"])


def account(variation: dict[str, Any]) -> tuple[str, str, str]:
    """The sentence after the headline, as what comes before its subject, the subject and what comes after."""
    if variation.get("error"):
        return f"Its reasons are unknown, since the search for them failed ({variation['error']}).", "", ""
    for reason in variation["reasons"][:1]:
        some, shift = (
            f"{points:.0f}" if points >= 1 else f"{points:.1f}" for points in (reason["points"], variation["points"])
        )
        part = (
            "all of that rise"
            if some == shift or reason["points"] > variation["points"]
            else f"{some} of those {shift} points"
        )
        if reason["copies"]:
            return "", "Copies of one post", f" account for {part}."
        return (
            "Posts on ",
            title(reason),
            f"{', mostly by a few accounts,' * reason['few_authors']} account for {part}.",
        )
    for subject in variation["faded"][:1]:
        return "No new subject explains it, but talk of ", title(subject), " faded."
    return NO_REASON, "", ""


def alerts(variation: dict[str, Any], summary: dict[str, Any]) -> list[str]:
    """In a folder's first run all variations are new, which is not worth saying."""
    is_news = variation.get("new") and not all(other["new"] for other in summary["variations"])
    return ["new"] * bool(is_news) + ["provisional"] * variation.get("provisional", False)


def failures(summary: dict[str, Any]) -> list[str]:
    return [
        f"The fit for {fit['target']}{' on ' + period(fit, summary['settings']) if 'start' in fit else ''} failed, "
        f"and the next run will try it again: {fit['error']}"
        for fit in summary.get("fits", {}).get("failed", [])
    ]


def scope(target: dict[str, Any], settings: dict[str, Any]) -> str:
    return plural(target["posts"], "post") + (f" about {target['target']}" if settings["target"] else "")


def tone(facet: dict[str, Any]) -> str:
    if not facet["posts"]:
        return "no posts"
    return f"{plural(facet['posts'], 'post')}, {facet['positive']:.0%} positive and {facet['negative']:.0%} negative"


def extremes(facets: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The facets that are most talked of, and among those with enough posts the most praised and criticised."""
    ample = [facet for facet in facets if facet["posts"] >= AMPLE]
    ranks = {"Most talked about": "posts", "Most praised": "positive", "Most criticised": "negative"}
    tops = {name: max(ample, key=itemgetter(column)) for name, column in ranks.items() if len(ample) > 1}
    return {name: facet for name, facet in tops.items() if facet[ranks[name]]}


def when(time: datetime, settings: dict[str, Any]) -> str:
    local = time.astimezone(ZoneInfo(settings["timezone"]))
    return f"{local.day} {local:%b %Y}" + (f", {local:%H:%M}" if local.hour or local.minute else "")


def chosen_settings(settings: dict[str, Any]) -> dict[str, str]:
    """Those that have a value. A report gets forwarded, so files go by their names alone."""
    shown = {}
    for name, value in settings.items():
        if value not in (None, []) and name not in ("output", "keep"):
            values = map(str, value if isinstance(value, list) else [value])
            shown[name.replace("_", " ")] = "; ".join(map(file_name, values) if name in _PATHS else values)
    return shown


def file_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2] or path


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


def _as_written(word: str, posts: str) -> str:
    """Its commonest letter case, leaving aside the starts of sentences."""
    spellings = Counter(re.findall(rf"(?i)(?<=[\w,] ){re.escape(word)}(?!\w)", posts))
    return max([word, *spellings], key=spellings.__getitem__)
