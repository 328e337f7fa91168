"""Where each source keeps a post's fields. To add a source, add its declaration to `SOURCES`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

from sentivar_spark.ingest.times import MIDNIGHT
from sentivar_spark.schema.posts import Details

_BREAK = re.compile(r"<br ?/?>|</p>\s*<p>")
_TAG = re.compile(r"<[^<>]*>")


class Fields(NamedTuple):
    """A post's fields as its file spells them. A missing one is empty."""

    text: str
    time: str
    label: str
    target: str
    details: Details
    carried: tuple[str, ...]  # The values of the user's own columns.


@dataclass(frozen=True)
class Source:
    """Where the records of one kind of export keep each field of a post.

    Each field is given as a list of dotted paths, of which the first that has a value counts.

    In a list, the step `0` takes the first item, and one such as `type=retweeted` the first that fits.
    """

    name: str
    text: tuple[str, ...]
    time: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    author: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    target: tuple[str, ...] = ()  # If it is set, this names a post's target, and no keyword does.
    link: tuple[str, ...] = ()
    link_form: str = ""  # The post's address, if it is made of its `{id}`, `{author}` or `{link}`.
    carried: tuple[str, ...] = ()  # One path for each of the user's own columns.
    title: tuple[str, ...] = ()  # A title is put in front of the text.
    time_of_day: tuple[str, ...] = ()  # It is needed if `time` is only a date.
    signs: Mapping[str, str] = field(default_factory=dict)  # Paths, with patterns for their values, that identify it.
    only: Mapping[str, str] = field(default_factory=dict)  # Such signs that tell its posts from its other records.
    placeholders: tuple[str, ...] = ()  # Texts that mean that there is no text, such as "[deleted]".
    unpack: Callable[[Any], list[Any]] | None = None  # A function that gives the posts, if a record holds many.
    html: bool = False  # Whether the text is HTML.
    utc: bool = False  # Whether times without a zone are in UTC, whatever the user's zone.

    @property
    def is_searchable(self) -> bool:
        """Whether a record is one post, whose raw bytes hold its words."""
        return not (self.unpack or self.html)

    @property
    def paths(self) -> tuple[str, ...]:
        """All the paths that are read."""
        details = (path for paths in self._detail_paths for path in paths)
        return (
            *self.title,
            *self.text,
            *self.time,
            *self.time_of_day,
            *self.label,
            *self.target,
            *details,
            *self.carried,
        )

    @cached_property
    def _detail_paths(self) -> list[tuple[str, ...]]:
        return [getattr(self, name) for name in Details._fields]

    def recognises(self, document: Any) -> bool:
        texts = (_follow(post, path) for post in self.posts(document) for path in self.text)
        return _shows(document, self.signs) and (bool(self.only) or any(text is not None for text in texts))

    def posts(self, document: Any) -> list[Any]:
        return (self.unpack(document) if self.unpack else None) or [document]

    def fields(self, post: Any) -> Fields:
        if self.only and not _shows(post, self.only):
            post = {}
        text, time = value_at(post, self.text), value_at(post, self.time)
        if text in self.placeholders:
            text = ""
        if self.html:
            text = _TAG.sub("", _BREAK.sub("\n", text))
        if self.title:
            text = f"{value_at(post, self.title)}\n{text}".strip()
        if self.time_of_day:
            time = f"{MIDNIGHT.sub('', time)} {value_at(post, self.time_of_day)}"
        return Fields(
            text,
            time,
            value_at(post, self.label).strip() if self.label else "",
            " ".join(value_at(post, self.target).split()) if self.target else "",
            Details._make([value_at(post, paths).strip() if paths else "" for paths in self._detail_paths]),
            tuple(value_at(post, (path,)).strip() for path in self.carried) if self.carried else (),
        )


def value_at(document: Any, paths: tuple[str, ...]) -> str:
    """Return the first of the paths' values that isn't empty, as text."""
    for path in paths:
        value = document[path] if type(document) is dict and path in document else _follow(document, path)
        if isinstance(value, str):
            if value:  # JSON can spell half of an emoji, which UTF-8 can't.
                return value if value.isascii() else value.encode(errors="replace").decode()
        elif value is not None and value == value and not isinstance(value, dict | list):
            return str(value)
    return ""


def _shows(document: Any, signs: Mapping[str, str]) -> bool:
    return all(re.match(pattern, value_at(document, (path,))) for path, pattern in signs.items())


def _follow(document: Any, path: str) -> Any:
    if not isinstance(document, dict):
        return None
    if path in document:
        return document[path]
    for step in path.split("."):
        if isinstance(document, dict):
            document = document.get(step)
        elif isinstance(document, list) and step == "0":
            document = document[0] if document else None
        elif isinstance(document, list):
            key, _, wanted = step.partition("=")
            document = next((item for item in document if isinstance(item, dict) and item.get(key) == wanted), None)
        else:
            return None
    return document


def _v2_tweets(response: Any) -> list[Any]:
    """Return a response's tweets, each with the whole text of what it retweets, which lies apart in `includes`."""
    tweets, included = _follow(response, "data"), _follow(response, "includes.tweets")
    whole = {value_at(tweet, ("id",)): tweet for tweet in (included if isinstance(included, list) else [])} | {"": None}
    return [
        tweet | {"retweeted": whole.get(value_at(tweet, ("referenced_tweets.type=retweeted.id",)))}
        for tweet in (tweets if isinstance(tweets, list) else [tweets])
        if isinstance(tweet, dict)
    ]


def _under(parents: tuple[str, ...], *paths: str) -> tuple[str, ...]:
    return tuple(parent + path for parent in parents for path in paths)


TWEET_TEXT = _under(("retweeted_status.", ""), "extended_tweet.full_text", "full_text", "text")
TWEET = "https://twitter.com/i/status/{id}"
_ANY = r"(?s)."
_V2_TEXT = _under(("retweeted.", "referenced_tweets.type=retweeted.", ""), "note_tweet.text", "text")
_v2 = partial(Source, text=_V2_TEXT, time=("created_at",), id=("id",), author=("author_id",), link_form=TWEET)

SNAP = Source("SNAP", ("W",), ("T",), author=("U",), placeholders=("No Post Title",), utc=True)
PROSE = Source("plain text", ("text",))
SOURCES = (
    Source(
        "Twitter API v1.1",
        signs={"id_str": r"\d", "created_at": r"\w{3} \w{3} \d"},
        text=TWEET_TEXT,
        time=("created_at",),
        id=("id_str",),
        author=("user.screen_name",),
        link_form=TWEET,
    ),
    _v2("Twitter API v2 pages", signs={"data.0.text": _ANY}, unpack=_v2_tweets),
    _v2("Twitter API v2 stream", signs={"data.text": _ANY, "data.id": r"\d"}, unpack=_v2_tweets),
    _v2("Twitter API v2", signs={"text": _ANY, "id": r"\d", "author_id": r"\d", "created_at": r"\d{4}-"}),
    Source(
        "snscrape",
        signs={"url": r"https://(twitter|x)\.com/", "renderedContent": _ANY},
        text=_under(("retweetedTweet.", ""), "rawContent", "content"),
        time=("date",),
        id=("id",),
        author=("user.username",),
        link_form=TWEET,
    ),
    Source(
        "Sentiment140",
        signs={"1": "[024]$", "2": r"\d+$", "3": r"\w{3} \w{3} \d", "6": _ANY},
        text=("6",),
        time=("3",),
        id=("2",),
        author=("5",),
        link_form=TWEET,
    ),
    Source(
        "Reddit",
        signs={"subreddit": _ANY, "created_utc": r"\d", "author": _ANY},
        title=("title",),
        text=("body", "selftext"),
        time=("created_utc",),
        id=("id",),
        author=("author",),
        link=("permalink",),
        link_form="https://www.reddit.com{link}",
        placeholders=("[deleted]", "[removed]"),
    ),
    Source(
        "Bluesky Jetstream",
        signs={"did": "did:", "time_us": r"\d"},
        only={"commit.collection": r"app\.bsky\.feed\.post$", "commit.operation": "create"},
        text=("commit.record.text",),
        time=("commit.record.createdAt",),
        id=("commit.rkey",),
        author=("did",),
        link_form="https://bsky.app/profile/{author}/post/{id}",
    ),
    Source(
        "Mastodon",
        signs={"account.acct": _ANY, "created_at": _ANY},
        text=("reblog.content", "content"),
        time=("created_at",),
        id=("uri", "id"),
        author=("account.acct",),
        link=("url", "uri"),
        html=True,
    ),
)
