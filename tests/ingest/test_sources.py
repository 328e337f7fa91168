import json

import pytest

from tests.ingest.reading import Reading

WHOLE, ISO, TWITTER = "the whole story about nimbo", "2020-09-13T12:26:40.000Z", "Sun Sep 13 12:26:40 +0000 2020"
V1 = {"id_str": "7", "created_at": TWITTER, "user": {"screen_name": "9", "description": "nimbo fan"}}
V2 = {"id": "7", "created_at": ISO, "author_id": "9", "text": WHOLE}
V2_RETWEET = V2 | {"text": "RT @a: the whole…", "referenced_tweets": [{"type": "retweeted", "id": "6"}]}
REDDIT = {"subreddit": "phones", "created_utc": 1600000000, "author": "9", "id": "7"}
SKEET = {
    "operation": "create",
    "collection": "app.bsky.feed.post",
    "rkey": "7",
    "record": {"text": WHOLE, "createdAt": ISO},
}

RECORDS = {
    "Twitter API v1.1": [
        V1 | {"text": WHOLE},
        V1 | {"full_text": WHOLE},
        V1 | {"text": "the whole…", "extended_tweet": {"full_text": WHOLE}},
        V1
        | {"text": "RT @a: the…", "retweeted_status": {"text": "the whole…", "extended_tweet": {"full_text": WHOLE}}},
    ],
    "Twitter API v2": [V2, V2_RETWEET | {"referenced_tweets": [{"type": "retweeted", "text": WHOLE}]}],
    "Twitter API v2 pages": [{"data": [V2_RETWEET], "includes": {"tweets": [{"id": "6", "text": WHOLE}]}}],
    "Twitter API v2 stream": [{"data": V2}],
    "snscrape": [
        {
            "url": "https://twitter.com/a",
            "id": 7,
            "date": ISO,
            "content": WHOLE,
            "renderedContent": "x",
            "user": {"username": "9"},
        }
    ],
    "Reddit": [REDDIT | {"body": WHOLE}, REDDIT | {"title": WHOLE, "selftext": "[removed]"}],
    "Bluesky Jetstream": [{"did": "did:9", "time_us": 1, "commit": SKEET}],
    "Mastodon": [
        {"id": "7", "created_at": ISO, "account": {"acct": "9"}, "content": "<p>the whole story about <b>nim</b>bo</p>"}
    ],
}


@pytest.mark.parametrize("source", RECORDS)
def test_each_source_gives_the_fullest_text(tmp_path, source):
    reading = Reading(tmp_path / "a.json", "\n".join(map(json.dumps, RECORDS[source])))
    assert reading.layouts[0].describe() == source
    found = [(post["text"], post["seconds"], post["id"], post["author"][-1]) for post in reading.posts]
    assert found == [(WHOLE, 1600000000, "7", "9")] * len(RECORDS[source])


def test_sentiment140_has_no_header(tmp_path):
    reading = Reading(tmp_path / "a", f'"4","7","Sun Sep 13 05:26:40 PDT 2020","NO_QUERY","9","{WHOLE}"\n' * 2)
    assert [(post["text"], post["seconds"]) for post in reading.posts] == [(WHOLE, 1600000000)] * 2


def test_each_tweet_of_a_page_counts_as_a_record(tmp_path):
    reading = Reading(tmp_path / "a", json.dumps({"data": [V2, V2 | {"text": "tea"}, V2]}, indent=2))
    assert reading.counts == {"kept": 2, "no_target": 1}
