"""Sizing subjects: the points that each adds to a variation, or by which it sets two collections apart."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sentivar_spark.schema.reasons import Difference, Reason
from sentivar_spark.schema.variations import Variation
from sentivar_spark.stories.tallies import Tally
from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.stories.voices import Voices
from sentivar_spark.stories.wording import Wording

Z_95 = 1.96
Kind = Literal["new", "grew", "turned", "faded"]


class Size(NamedTuple):
    """A subject's points with their 95% interval, and its number of posts with the risen sentiment."""

    subject: int
    posts: int
    points: float
    points_low: float
    points_high: float

    @property
    def is_clear(self) -> bool:
        """Whether the interval excludes zero."""
        return self.points_low * self.points_high > 0


def size_of(subject: int, tally: Tally, totals: tuple[int, int], usual_share: float) -> Size:
    """Size a subject by its pull during, less its pull before. `totals` are the posts of those two windows.

    A post pulls by 1 − s if it has the risen sentiment and by −s if not, where s is that sentiment's `usual_share`.
    Summed over all posts this gives the shift exactly. So a flood gets the shift and no more, and news in the usual
    tone gets nothing. In a comparison every post counts as having the sentiment, and s is 0.
    """
    pulls, variance = [], 0.0
    windows = [tally.members[tally.members["window"] == window] for window in ("before", "during")]
    for members, total in zip(windows, totals, strict=True):
        values = members["is_own"].to_numpy() - usual_share
        pulls.append(values.sum() / total)
        if len(members):  # Copies aren't independent, so a text with n copies adds √n to the effective sample size.
            independent = np.sqrt(Voices.of(members).by_text).sum()
            # A few posts that all happen to lack the sentiment have no spread, though chance could well have done that.
            squares = max((values**2).sum(), len(values) * usual_share * (1 - usual_share))
            variance += (squares / total - pulls[-1] ** 2) / total * len(members) / independent
    points, margin = 100 * float(pulls[1] - pulls[0]), 100 * Z_95 * math.sqrt(max(variance, 0))
    return Size(subject, int(windows[1]["is_own"].sum()), points, points - margin, points + margin)


def as_difference(place: int, size: Size, tally: Tally, wording: Wording) -> Difference:
    voices = Voices.of(tally.select("during", is_own=True).members)
    return Difference(
        reason=place,
        posts=size.posts,
        posts_before=tally.select("before", is_own=True).posts,
        points=size.points,
        points_low=size.points_low,
        points_high=size.points_high,
        authors=voices.authors,
        top_author_share=voices.top_author_share,
        few_authors=voices.few_authors,
        top_text_share=voices.top_text_share,
        copies=voices.copies,
        name=wording.name,
        text=wording.text,
        words=wording.words,
        phrases=wording.phrases,
        examples=wording.examples,
        angles=wording.angles,
    )


def kind_of(tally: Tally, variation: Variation) -> Kind:
    """Tell whether a subject is new or faded, or else whether its volume or its tone changed more."""
    before, during = tally.select("before").posts, tally.select("during").posts
    growth = (during / variation.posts_during) / (before / variation.posts_before) if before else math.inf
    if growth >= TUNING.new_subject:
        return "new"
    own_before, own_during = (tally.select(window, is_own=True).posts for window in ("before", "during"))
    turn = ((own_during + 0.5) / (during + 1)) / ((own_before + 0.5) / (before + 1))
    if growth > 1 / TUNING.new_subject and abs(math.log(turn)) > abs(math.log(growth)):
        return "turned"
    return "grew" if growth >= 1 else "faded"


def is_confirmed(variation: Variation, reasons: Sequence[Reason]) -> bool:
    """A shift that might be an everyday swing is real if many people's new talk accounts for a good part of it."""
    news = (reason for reason in reasons if reason.points > 0 and _is_news(reason, variation))
    points = sum(reason.points * (1 - (reason.top_text_share or 0)) for reason in news if not reason.few_authors)
    return variation.sure or points >= TUNING.confirming * variation.points


def _is_news(reason: Reason, variation: Variation) -> bool:
    """Return whether a reason outgrew its sentiment. Thanks, say, rise with any swing to positive and so prove none."""
    own_before = variation.share_before * variation.posts_before
    own_during = variation.share_during * variation.posts_during
    return reason.kind != "faded" and reason.posts * own_before >= TUNING.news * reason.posts_before * own_during
