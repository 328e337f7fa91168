from datetime import UTC, datetime, timedelta

import pytest

from sentivar_spark.tracking.floods import FEWEST_POSTS, BucketAuthors, find_floods


def floods(*days):
    """Each day is its total, its busiest author and that author's posts."""
    buckets = []
    for number, (total, author, posts) in enumerate(days):
        start, is_heavy = datetime(2024, 1, 1 + number, tzinfo=UTC), posts >= FEWEST_POSTS
        heavy = [author] * is_heavy, [posts] * is_heavy
        buckets.append(BucketAuthors("nimbo", start, start + timedelta(1), total, author, posts, *heavy))
    return [(flood.start.day, flood.author) for flood in find_floods(buckets)]


CALM = [(200, f"person {number}", 3) for number in range(7)]


def test_a_flood_is_found_on_each_of_its_days_and_on_the_first_of_a_corpus():
    assert floods(*CALM, *[(3200, "bot", 3000)] * 12) == [(day, "bot") for day in range(8, 20)]
    assert floods((3200, "bot", 3000), *CALM) == [(1, "bot")]


@pytest.mark.parametrize(
    "days",
    [
        [*CALM, (220, "keen", 20)],
        [*CALM, (5000, "lost in the crowd", 60)],
        [*[(50, "the brand", 10)] * 7, (150, "the brand", 110)],
        [(100, "only day", 100)],
    ],
)
def test_no_flood(days):
    assert floods(*days) == []
