"""Stories and their counts over all posts → reasons, sized in posts and in points of the shift."""

import math
from typing import Any, NamedTuple

import pandas as pd

from sentivar_spark.schema.reasons import Angle, BucketCount, Difference, Reason, Subject
from sentivar_spark.schema.variations import Variation
from sentivar_spark.stories.finding import Account
from sentivar_spark.stories.method import Method

Z_95 = 1.96
SMALLEST_REASON, SMALLEST_FADED = 0.02, 0.1  # Shares of the shift
CONFIRMING = 0.5
NEW = 4  # A subject is new if its share of the talk grew this many times.


class Counts(NamedTuple):
    """One variation's row, and what was counted in its windows."""

    sentiment: str
    totals: tuple[int, int]
    tallies: pd.DataFrame  # kind, number, window, bucket, sentiment, posts
    voices: pd.DataFrame  # story, window, kind, distinct, top, leading, weight

    def of(self, kind: str, number: int, own: bool = False) -> pd.DataFrame:
        """The tallies of one story, angle, subject or faded subject; if `own`, only of the variation's sentiment."""
        rows = self.tallies[(self.tallies["kind"] == kind) & (self.tallies["number"] == number)]
        return rows[rows["sentiment"] == self.sentiment] if own else rows

    def posts(self, kind: str, number: int, own: bool = False) -> tuple[int, int]:
        """Before and during."""
        rows = self.of(kind, number, own)
        before, during = (int(rows["posts"][rows["window"] == window].sum()) for window in ("before", "during"))
        return before, during


def sized_reasons(
    account: Account, counts: Counts, variation: Variation | None, method: Method
) -> dict[int, Difference]:
    """Largest first: in points, or for the paper in posts."""
    stories = [story for story in account.stories if method.candidates or counts.posts("story", story, own=True)[1]]
    reasons = [_reason(story, account, counts) for story in stories]
    if variation:
        reasons = [
            reason | _subject(reason["story"], counts) | _timeline(reason["story"], counts, variation)
            for reason in reasons
        ]
    if not method.keeps_all:
        smallest = SMALLEST_REASON * variation.points if variation else 0
        reasons = [reason for reason in reasons if reason["points_low"] > 0 and reason["points"] >= smallest]
    reasons.sort(key=lambda reason: -reason["posts" if method.as_paper else "points"])
    kind = Reason if variation else Difference
    return {reason.pop("story"): kind(reason=place, **reason) for place, reason in enumerate(reasons, 1)}


def is_confirmed(variation: Variation, reasons: list[Difference]) -> bool:
    """A shift that might be an everyday swing is real if many people's new talk accounts for most of it."""
    points = (reason.points * (1 - (reason.top_text_share or 0)) for reason in reasons if not reason.few_authors)
    return bool(variation.sure or sum(points) >= CONFIRMING * variation.points)


def faded_subjects(account: Account, counts: Counts, variation: Variation) -> list[Subject]:
    """Subjects whose loss raised the variation's sentiment, because they were mostly of the other two."""
    faded = []
    for story, wording in account.stories.items():
        posts, own = counts.posts("faded", story), counts.posts("faded", story, own=True)
        rate_before, rate_during = posts[0] / len(variation.before), posts[1] / len(variation.during)
        if rate_during >= rate_before / 2 or posts[0] == counts.totals[0]:
            continue
        # What the share before would have been, had the subject been as small then as it is now.
        lost = 1 - rate_during / rate_before
        without = (variation.share_before * counts.totals[0] - lost * own[0]) / (counts.totals[0] - lost * posts[0])
        points = 100 * (without - variation.share_before)
        if points >= SMALLEST_FADED * variation.points:
            faded.append(Subject(**wording._asdict(), posts_before=posts[0], posts=posts[1], points=points))
    return sorted(faded, key=lambda subject: -subject.points)


def _reason(story: int, account: Account, counts: Counts) -> dict[str, Any]:
    posts = counts.posts("story", story, own=True)
    shares = [found / total for found, total in zip(posts, counts.totals, strict=True)]
    voices = {(row.window, row.kind): row for row in counts.voices[counts.voices["story"] == story].itertuples()}
    # Copies aren't independent, so a window's count is as sure as its texts' weight and no surer.
    weights = [
        voices[window, "copy"].weight if found else 1 for window, found in zip(("before", "during"), posts, strict=True)
    ]
    margin = (
        100
        * Z_95
        * math.sqrt(sum(share**2 * (1 - share) / weight for share, weight in zip(shares, weights, strict=True)))
    )
    points = 100 * (shares[1] - shares[0])
    authors = voices.get(("during", "author"))
    angles = [
        Angle(text=wording.text, words=wording.words, posts=counts.posts("angle", angle, own=True)[1])
        for angle, (parent, wording) in account.angles.items()
        if parent == story
    ]
    return {
        "story": story,
        **account.stories[story]._asdict(),
        "posts": posts[1],
        "posts_before": posts[0],
        "points": points,
        "points_low": points - margin,
        "points_high": points + margin,
        "authors": authors.distinct if authors else None,
        "top_author_share": authors.top / posts[1] if authors else None,
        "few_authors": bool(authors and 2 * authors.leading > posts[1]),
        "top_text_share": voices["during", "copy"].top / posts[1] if posts[1] else None,
        "copies": bool(posts[1] > 1 and 2 * voices["during", "copy"].top > posts[1]),
        "angles": sorted(angles, key=lambda angle: -angle.posts),
    }


def _subject(story: int, counts: Counts) -> dict[str, Any]:
    """Whether the subject is new, grew or turned: which of its volume and its tone changed by the greater factor."""
    posts, own = counts.posts("subject", story), counts.posts("subject", story, own=True)
    volumes = [found / total for found, total in zip(posts, counts.totals, strict=True)]
    tones = [found / total if total else None for found, total in zip(own, posts, strict=True)]
    growth = volumes[1] / volumes[0] if volumes[0] else math.inf
    turn = (own[1] / posts[1]) / ((own[0] + 0.5) / (posts[0] + 1))
    return {
        "kind": "new" if growth >= NEW else "turned" if turn > growth else "grew",
        "volume_before": volumes[0],
        "volume_during": volumes[1],
        "tone_before": tones[0],
        "tone_during": tones[1],
    }


def _timeline(story: int, counts: Counts, variation: Variation) -> dict[str, Any]:
    """The reason began with the unbroken run of buckets, up to its peak, that lie well above its usual share."""
    buckets = [*variation.before, *variation.during]
    posts = counts.of("story", story, own=True).groupby("bucket")["posts"].sum().reindex(buckets, fill_value=0)
    shares = posts / counts.of("all", 0).groupby("bucket")["posts"].sum()[buckets]
    peak = shares[variation.during].idxmax()
    usual = shares[variation.before].median()
    raised = shares.loc[:peak] >= min(shares[peak], max(2 * usual, usual + (shares[peak] - usual) / 10))
    began = raised.index[raised[::-1].cummin()[::-1]][0]
    return {
        "began": began,
        "peak": peak,
        "timeline": [BucketCount(bucket=at, posts=found) for at, found in posts.items()],
    }
