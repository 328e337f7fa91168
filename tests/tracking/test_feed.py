from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks.quality.curves import as_series
from sentivar_spark.report.warnings import sentence
from sentivar_spark.schema.windows import Clock
from sentivar_spark.settings import RunSettings
from sentivar_spark.tracking.curves import Curve
from sentivar_spark.tracking.detection import detect
from sentivar_spark.tracking.feed import Watch, coinciding, feed_warnings
from sentivar_spark.tracking.variations import track

DAYS = Clock()


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(number)


def series(posts, clock=DAYS, start="2024-01-01", angry=()):
    curves = {}
    for target, own in posts.items():
        places = np.flatnonzero(own)
        totals = np.array(own)[places]
        negative = (totals * np.where(np.isin(places, angry), 0.89, 0.27)).astype(int)
        curves[target] = Curve(np.column_stack([negative, totals - negative, 0 * totals]), places, places % 7, 7)
    return as_series(curves, clock, start)


def said(posts, clock=DAYS, start="2024-01-01", **more):
    settings = RunSettings(input=("posts",), output="out", target=("nimbo",), **clock._asdict())
    warnings = feed_warnings(series(posts, clock, start).to_pandas(), clock, **more)
    return [sentence(warning, settings) for warning in warnings]


def test_days_that_all_targets_lack_are_one_warning():
    posts = [203] * 10 + [0] * 2 + [203] * 10
    assert said({"nimbo": posts, "zephyrail": posts}) == [
        "No posts on 11–12 Jan 2024, though the days around them have about 410."
    ]


def test_a_day_that_one_target_nearly_lacks_names_it():
    assert said({"nimbo": [403] * 10 + [3] + [403] * 10, "zephyrail": [403] * 21}) == [
        "Only 3 posts about nimbo on 11 Jan 2024, though the days around it have about 400."
    ]


def test_a_gap_has_its_local_dates_when_the_clocks_change():
    posts = {"nimbo": [403] * 10 + [0] * 3 + [403] * 10}
    assert "on 30 Mar – 1 Apr 2024," in said(posts, Clock("day", "Europe/London"), "2024-03-20")[0]


def test_a_jump_that_all_targets_share_is_one_warning():
    assert said({"nimbo": [101] * 20 + [505] * 20, "zephyrail": [41] * 20 + [205] * 20}) == [
        "All posts together rose from about 140 to about 710 a day on 21 Jan 2024 and stayed there, "
        "so the way they are collected may have changed."
    ]


def test_so_is_a_day_on_which_all_targets_surge():
    posts = [101] * 20 + [505] + [101] * 20
    assert said({"nimbo": posts, "zephyrail": posts})[0].startswith("Every target had several times its usual posts")


def test_a_round_count_is_found_among_the_posts_or_among_the_records_read():
    expected = ["There are exactly 10,000 posts on 11 Jan 2024, so a limit may have cut off the rest."]
    assert said({"nimbo": [7003] * 10 + [10_000] + [7003] * 10}) == expected
    assert said({"nimbo": [7003] * 21}, records={day(9): 9001, day(10): 10_000}) == expected


def test_a_small_round_count_is_a_cut_only_if_it_recurs():
    assert said({"nimbo": [403] * 10 + [500] + [403] * 10}) == []
    assert "exactly 500 posts on 3 days of 11–15 Jan" in said({"nimbo": [403] * 10 + [500, 403] * 3})[0]


def test_a_target_falls_silent():
    assert said({"nimbo": [53] * 20, "zephyrail": [403] * 26}) == [
        "No new posts about nimbo for 5 days (21–25 Jan 2024), though there were about 53 a day before."
    ]


def test_a_watched_feed_that_stops_is_warned_of_and_an_archive_is_not():
    posts = {"nimbo": [403] * 20}
    assert said(posts, watch=Watch(day(10), day(24.5)))[0].startswith("No new posts for 4 days (21–24 Jan 2024)")
    assert said(posts, watch=Watch(day(10), day(21.5))) == []
    assert said(posts, watch=Watch(day(900), day(905))) == []


@pytest.mark.parametrize(
    "posts",
    [
        {"nimbo": np.random.default_rng(0).poisson(2, 1000)},
        {"nimbo": ([403] * 5 + [0, 0]) * 8},
        {"nimbo": [101] * 20 + [505] * 20, "zephyrail": [101] * 40},
        {"nimbo": [101] * 20 + [2001, 1501, 901, 701, 501, 301, 201] + [101] * 20},
        dict.fromkeys(("nimbo", "zephyrail"), (21 * 1.12 ** np.arange(40)).astype(int) | 1),
        {"nimbo": [403] * 20 + [2], "zephyrail": [403] * 20},
    ],
    ids=["thin", "closed at weekends", "one target's jump", "a big story", "steady growth", "an unfinished last day"],
)
def test_no_warning(posts):
    assert said(posts) == []


def test_a_spike_just_after_a_gap_coincides_with_it_and_a_later_one_does_not():
    posts = series({"nimbo": [303] * 20 + [0] * 35 + [303] * 20}, angry=[56, 70])
    variations, _, warnings = track(posts, DAYS, detect)
    kinds = {found.start: [own.kind for own in coinciding(found, warnings, DAYS)] for found in variations}
    assert kinds == {day(56): ["gap"], day(70): []}
