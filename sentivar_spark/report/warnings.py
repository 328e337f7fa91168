"""Warnings about the feed of posts in plain words, for the terminal and the page alike."""

from sentivar_spark.report.sentences import period
from sentivar_spark.schema.tracking import FeedWarning
from sentivar_spark.settings import LabelSettings
from sentivar_spark.text.printable import plural


def sentence(warning: FeedWarning, settings: LabelSettings) -> str:
    """Return one sentence that says what is odd about the feed, and when."""
    dates, bucket = period(warning.start, warning.end, settings), settings.bucket
    about = f" about {warning.target}" if warning.target else ""
    each = "an hour" if bucket == "hour" else f"a {bucket}"
    posts, usual = _roughly(warning.posts), _roughly(warning.usual)
    match warning.kind:
        case "gap":
            found = f"Only {plural(warning.posts, 'post')}" if warning.posts else "No posts"
            rate = f" {each}" if warning.posts and warning.buckets > 1 else ""
            around = "it" if warning.buckets == 1 else "them"
            return f"{found}{rate}{about} on {dates}, though the {bucket}s around {around} have {usual}."
        case "jump":
            return (
                f"All posts together {'rose' if warning.posts > warning.usual else 'fell'} from {usual} to {posts} "
                f"{each} on {dates} and stayed there, so the way they are collected may have changed."
            )
        case "surge":
            return (
                f"Every target had several times its usual posts on {dates}, {posts} {each} in all against {usual}, "
                "which may come from the way they are collected."
            )
        case "cut":
            when = dates if warning.buckets == 1 else f"{plural(warning.buckets, bucket)} of {dates}"
            return f"There are exactly {warning.posts:,} posts{about} on {when}, so a limit may have cut off the rest."
        case "silence":
            return (
                f"No new posts{about} for {plural(warning.buckets, bucket)} ({dates}), "
                f"though there were {usual} {each} before."
            )


def _roughly(count: int) -> str:
    """Return a count to two significant digits, as in `about 1,200`."""
    return f"about {round(count, 2 - len(str(count))):,}"
