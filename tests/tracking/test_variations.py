from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks.quality.curves import as_series
from sentivar_spark.schema.records import arrow_schema, from_table, to_table
from sentivar_spark.schema.variations import Variation
from sentivar_spark.schema.windows import Clock
from sentivar_spark.tracking.curves import Curve
from sentivar_spark.tracking.detection import detect
from sentivar_spark.tracking.variations import track

CALM, CRISIS = (100, 200, 100), (248, 92, 60)


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(number)


def series(counts):
    places = np.arange(len(counts))
    return as_series({"nimbo": Curve(np.array(counts), places, places % 7, 7)}, Clock())


def tracked(counts):
    return track(series(counts), Clock(), detect)


def test_the_end_of_a_crisis_says_which_share_fell():
    variations = tracked([CALM] * 20 + [CRISIS] * 40 + [CALM] * 20).variations
    crisis, recovery = sorted(variations, key=lambda variation: variation.start)
    assert (crisis.kind, crisis.start, crisis.end, crisis.ongoing) == ("step", day(20), day(60), False)
    assert (recovery.course, recovery.start, recovery.end, recovery.ongoing) == ("recovery", day(60), day(80), True)
    assert (recovery.fallen, recovery.fallen_before, recovery.fallen_during) == ("negative", 0.62, 0.25)
    assert (recovery.posts_before, recovery.points) == (400 * len(recovery.before), pytest.approx(27))
    assert from_table(to_table(variations, arrow_schema(Variation)), Variation) == variations


def test_a_variation_keeps_its_id_as_it_turns_from_a_spike_into_a_step():
    (spike,), (step,) = (tracked([CALM] * 20 + [CRISIS] * days).variations for days in (1, 30))
    assert (spike.kind, step.kind, spike.variation) == ("spike", "step", step.variation)


def test_every_target_has_its_first_and_last_levels():
    overview = tracked([CALM] * 20 + [CRISIS] * 20 + [(1, 0, 0)]).overviews["nimbo"]
    assert (overview.first.start, overview.first.end, overview.first.negative) == (day(0), day(7), 0.25)
    assert (overview.last.start, overview.last.end, overview.last.negative) == (day(33), day(40), 0.62)
    assert (overview.buckets, overview.untested) == (41, 1)


def test_one_post_has_a_level_and_is_untested():
    variations, overviews, warnings = tracked([(1, 0, 0)])
    assert (variations, warnings, overviews["nimbo"].untested) == ([], [], 1)
    assert overviews["nimbo"].first == overviews["nimbo"].last


def test_an_empty_series_shows_nothing():
    assert track(series([CALM]).slice(0, 0), Clock(), detect) == ([], {}, [])
