"""The address of a post on the web."""

import re

from sentivar_spark.ingest.sources import TWEET, Fields, Source

_TWITTER_EPOCH = 1_288_834_975  # Since then, a tweet's id has begun with its time in milliseconds.
_SLACK = 86_400  # For a time that is a bare date, or in an unknown zone
_ADDRESS = re.compile(r"https?://\S+")


def link_to(post: Fields, seconds: int | None, source: Source) -> str | None:
    """By the source's own form, by an id that shows the post to be a tweet, or from its own column."""
    if not (post.id or post.link):
        return None
    form = source.link_form or (TWEET if _is_tweet(post.id, seconds) else "{link}")
    if "{link}" in form and not post.link:
        return None
    link = form.format(id=post.id, author=post.author, link=post.link)
    return link if _ADDRESS.fullmatch(link) else None


def _is_tweet(id: str, seconds: int | None) -> bool:
    if seconds is None or not (16 < len(id) < 21 and id.isdecimal()):
        return False
    return abs((int(id) >> 22) / 1000 + _TWITTER_EPOCH - seconds) < _SLACK
