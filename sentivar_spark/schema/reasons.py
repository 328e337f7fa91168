"""The typed results that explain a variation or a comparison."""

from datetime import datetime
from typing import ClassVar, Literal

from sentivar_spark.schema.records import Record


class Angle(Record, kw_only=True):
    """A part of a subject that has words of its own."""

    text: str
    """Its most typical post."""
    words: list[str]
    """The words that set it apart from the rest of the subject, strongest first."""
    posts: int
    """The number of its posts."""


class BucketCount(Record, kw_only=True):
    """One point of a timeline."""

    bucket: datetime
    """The start of the bucket."""
    posts: int
    """The number of posts in it."""


class Subject(Record, kw_only=True):
    """Something that people posted about, with its size in a foreground and in the background before it."""

    name: str = ""
    """A phrase of at most 60 characters from its own posts. It is empty in a folder from before version 0.3."""
    text: str
    """Its most typical post."""
    words: list[str]
    """The words that set it apart, strongest first."""
    phrases: list[str]
    """The runs of two or three words that many of its posts share."""
    examples: list[str]
    """More of its posts, each unlike the others."""
    posts: int
    """The number of its posts in the foreground."""
    posts_before: int
    """The number of its posts in the background."""
    points: float
    """How much of the change it accounts for, in percentage points."""


class Difference(Subject, kw_only=True):
    """A subject that one collection has more of than another. These are the `reasons` of a comparison."""

    sheet_columns: ClassVar[tuple[str, ...]] = (
        "reason", "words", "points", "points_low", "points_high", "posts", "posts_before", "copies", "few_authors",
        "text", "link", "name",
    )  # fmt: skip

    reason: int
    """Its place in the list, from 1."""
    points_low: float
    """The lower end of the 95% interval of `points`."""
    points_high: float
    """The upper end of that interval."""
    authors: int | None
    """The number of different authors of its `posts`, if the source names authors."""
    top_author_share: float | None
    """The share of those posts that the busiest author wrote."""
    few_authors: bool
    """Whether three authors wrote over half of them."""
    top_text_share: float | None
    """The share of those posts that are copies of the most copied text."""
    copies: bool
    """Whether over half of them are copies of one text."""
    angles: list[Angle]
    """Its parts, largest first."""


class Reason(Difference, kw_only=True):
    """A story that moved a variation's share, up or down. Its `posts` are those with the variation's sentiment."""

    sheet_columns: ClassVar[tuple[str, ...]] = (
        *Difference.sheet_columns[:-1],
        "kind",
        "began",
        "peak",
        "name",
        "story",
    )

    story: str | None = None
    """The id of its story."""
    kind: Literal["new", "grew", "turned", "faded"]
    """Whether the subject is new, or an old one that grew, turned to another tone, or faded."""
    volume_before: float
    """The subject's share of all the posts before the variation, in any tone."""
    volume_during: float
    """The same share during the variation."""
    tone_before: float | None
    """The share of the subject's posts that had the variation's sentiment before it, if there were any."""
    tone_during: float | None
    """The same share during the variation."""
    began: datetime
    """The start of its story."""
    peak: datetime
    """The bucket in which its story had the most posts."""
    timeline: list[BucketCount]
    """Its posts in every bucket, from the first that the variation is compared with to the last."""


class Theme(Record, kw_only=True):
    """A lead for a variation that reasons don't explain: the posts with a word that rose. Chance could explain it."""

    name: str
    """A phrase from its posts."""
    words: list[str]
    """The words that set it apart, strongest first."""
    text: str
    """Its most typical post."""
    examples: list[str]
    """More of its posts."""
    posts: int
    """The number of its posts with the variation's sentiment, estimated from a sample if there are very many."""


class Topic(Record, kw_only=True):
    """A foreground topic of FB-LDA."""

    words: list[str]
    """Its likeliest words."""
    tokens: int
    """The number of the foreground's tokens that it holds."""
    entropy: float
    """Its word entropy, by Tan et al.'s equation 12. A focused topic has a low one."""
    candidate: str
    """The post that is most relevant to it."""
    reason: int | None
    """The place of the reason that it went into, if any."""
