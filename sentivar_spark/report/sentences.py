"""Findings in plain words, for the terminal and the page alike. They take parts of the summary."""

import re
from collections import Counter
from datetime import datetime, timedelta
from operator import attrgetter
from zoneinfo import ZoneInfo

from msgspec.structs import asdict

from sentivar_spark.schema.facets import Facet
from sentivar_spark.schema.reasons import Difference, Reason, Subject, Topic
from sentivar_spark.schema.summary import ComparisonSummary, Counts, RunSummary, Summary, TargetTotal
from sentivar_spark.schema.variations import ExplainedVariation, Variation
from sentivar_spark.settings import InputSettings, LabelSettings
from sentivar_spark.text.entities import unescape
from sentivar_spark.text.printable import plural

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
    "spam": "adverts that list tags",
    "flood": "of one account's flood",
    "excluded_author": "by excluded authors",
    "not_english": "not in English",
    "malformed": "damaged",
    "bad_encoding": "in another encoding",
    "bad_time": "with no readable time",
    "bad_label": "with no readable label",
}
CAVEAT = "A reason is an account of what people posted about, not proof of cause."
AMPLE = 20  # Posts
_PATHS = ("input", "foreground", "background", "candidates", "model")


def moment(time: datetime, settings: LabelSettings) -> str:
    """The bucket that starts at this time."""
    local = time.astimezone(ZoneInfo(settings.timezone))
    return f"{local.day} {local:%b}" + (f", {local:%H:%M}" if settings.bucket == "hour" else "")


def period(start: datetime, end: datetime, settings: LabelSettings) -> str:
    start, end = (edge.astimezone(ZoneInfo(settings.timezone)) for edge in (start, end))
    last = end - timedelta(seconds=1)
    day = f"{last.day} {last:%b %Y}"
    if settings.bucket == "hour":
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


def headline(variation: Variation, settings: LabelSettings) -> str:
    dates = period(variation.start, variation.end, settings)
    return (
        f"{variation.sentiment.capitalize()} posts about {variation.target} rose from "
        f"{variation.share_before:.0%} to {variation.share_during:.0%} on {dates}."
    )


def title(subject: Subject, count: int = 3) -> str:
    """A reason's or a faded subject's leading words, as the phrases and in the letter case that its posts have."""
    if isinstance(subject, Difference) and subject.copies:  # Its words are whichever that one text happens to have.
        opening = re.sub(r"^RT @\w+: ", "", one_line(subject.text)).split()
        return f"“{' '.join(opening[: 2 * count])} …”"
    words = subject.words
    names: list[list[str]] = []
    phrases = [phrase.split() for phrase in subject.phrases]
    phrases = [phrase for phrase in phrases if {phrase[0], phrase[-1]} <= set(words[: 2 * count])]
    for word in words:
        if len(names) < count and not any(word in name for name in names):
            unused = (phrase for phrase in phrases if not any({phrase[0], phrase[-1]} & set(name) for name in names))
            names.append(next((phrase for phrase in unused if word in phrase), [word]))
    posts = "\n".join([subject.text, *subject.examples])
    return ", ".join(" ".join(_as_written(word, posts) for word in name) for name in names) or one_line(subject.text)


def account(variation: ExplainedVariation) -> tuple[str, str, str]:
    """The sentence after the headline, as what comes before its subject, the subject and what comes after."""
    if variation.error:
        return f"Its reasons are unknown, since the search for them failed ({variation.error}).", "", ""
    for reason in variation.reasons[:1]:
        some, shift = (
            f"{points:.0f}" if points >= 1 else f"{points:.1f}" for points in (reason.points, variation.points)
        )
        part = (
            "all of that rise"
            if some == shift or reason.points > variation.points
            else f"{some} of those {shift} points"
        )
        if reason.copies:
            return "", "Copies of one post", f" account for {part}."
        return (
            "Posts on ",
            title(reason),
            f"{', mostly by a few accounts,' * reason.few_authors} account for {part}.",
        )
    for subject in variation.faded[:1]:
        return "No new subject explains it, but talk of ", title(subject), " faded."
    return NO_REASON, "", ""


def alerts(variation: ExplainedVariation, summary: RunSummary) -> list[str]:
    """In a folder's first run all variations are new, which is not worth saying."""
    is_news = variation.new and not all(other.new for other in summary.variations)
    return ["new"] * bool(is_news) + ["provisional"] * variation.provisional


def failures(summary: Summary) -> list[str]:
    """Return a sentence for each fit that failed."""
    sentences = []
    for fit in summary.fits.failed:
        subject = fit.target
        if fit.start and fit.end and isinstance(summary, RunSummary):
            subject += f" on {period(fit.start, fit.end, summary.settings)}"
        sentences.append(f"The fit for {subject} failed, and the next run will try it again: {fit.error}")
    return sentences


def scope(target: TargetTotal, settings: LabelSettings) -> str:
    return plural(target.posts, "post") + (f" about {target.target}" if settings.target else "")


def tone(facet: Facet) -> str:
    if not facet.posts:
        return "no posts"
    return f"{plural(facet.posts, 'post')}, {facet.positive:.0%} positive and {facet.negative:.0%} negative"


def extremes(facets: list[Facet]) -> dict[str, Facet]:
    """The facets that are most talked of, and among those with enough posts the most praised and criticised."""
    ample = [facet for facet in facets if facet.posts >= AMPLE]
    ranks = {"Most talked about": "posts", "Most praised": "positive", "Most criticised": "negative"}
    tops = {name: max(ample, key=attrgetter(column)) for name, column in ranks.items() if len(ample) > 1}
    return {name: facet for name, facet in tops.items() if getattr(facet, ranks[name])}


def when(time: datetime, settings: InputSettings) -> str:
    local = time.astimezone(ZoneInfo(settings.timezone))
    return f"{local.day} {local:%b %Y}" + (f", {local:%H:%M}" if local.hour or local.minute else "")


def chosen_settings(settings: InputSettings) -> dict[str, str]:
    """Those that have a value. A report gets forwarded, so files go by their names alone."""
    shown = {}
    for name, value in asdict(settings).items():
        if value not in (None, ()) and name not in ("output", "keep"):
            values = map(str, value if isinstance(value, tuple) else [value])
            shown[name.replace("_", " ")] = "; ".join(map(file_name, values) if name in _PATHS else values)
    return shown


def file_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2] or path


def marks(reason: Difference, sentiment: str = "") -> list[str]:
    """What a reader must know before acting on a reason."""
    kind = reason.kind if isinstance(reason, Reason) else None
    known = {
        "new subject": kind == "new",
        "more talk of an old subject": kind == "grew",
        f"old subject turned {sentiment}": kind == "turned",
        "mostly copies of one text": reason.copies,
        "mostly a few accounts": reason.few_authors,
        "no clear rise": reason.points_low <= 0,
    }
    return [mark for mark, holds in known.items() if holds]


def leads(summary: ComparisonSummary) -> list[Topic]:
    """A comparison's foreground topics that are in no reason, the most focused first, as the paper ranks them."""
    return sorted((topic for topic in summary.topics if topic.reason is None), key=lambda topic: topic.entropy)


def quiet_targets(summary: RunSummary) -> list[str]:
    """A sentence for each target with no variation."""
    moved = {variation.target for variation in summary.variations}
    return [
        f"No shift was found in the {plural(target.posts, 'post')} about {target.target}."
        if target.posts
        else f"There are no posts about {target.target}."
        for target in summary.targets
        if target.target not in moved
    ]


def accounting(counts: Counts) -> str:
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in counts.dropped.items())
    return f"Read {plural(counts.read, 'record')} and kept {counts.kept:,}." + (
        f" Dropped: {dropped}." if dropped else ""
    )


def one_line(text: str) -> str:
    return " ".join(unescape(text).split())


def _as_written(word: str, posts: str) -> str:
    """Its commonest letter case, leaving aside the starts of sentences."""
    spellings = Counter(re.findall(rf"(?i)(?<=[\w,] ){re.escape(word)}(?!\w)", posts))
    return max([word, *spellings], key=spellings.__getitem__)
