import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentivar_spark.tracking.baseline import Curve
from sentivar_spark.tracking.detection import detect, detect_as_paper

USUAL, ANGRY, NEWS = (0.3, 0.45, 0.25), (0.55, 0.3, 0.15), (0.12, 0.73, 0.15)


def curve(shares, posts=500, places=None, cycle=7, seed=0):
    random = np.random.default_rng(seed)
    counts = [
        random.multinomial(size, mix) for size, mix in zip(np.broadcast_to(posts, len(shares)), shares, strict=True)
    ]
    places = np.arange(len(shares)) if places is None else np.array(places)
    return Curve(np.array(counts), places, places % cycle, cycle)


def found(curve, method=detect):
    return [(shift.sentiment, shift.during) for shift in method(curve) if shift.is_sure]


def test_adjacent_buckets_are_one_variation_and_the_return_to_normal_is_none():
    assert found(curve([USUAL] * 14 + [ANGRY] * 3 + [USUAL] * 10)) == [(0, [14, 15, 16])]


def test_a_shift_is_reported_under_the_sentiment_that_rose_even_if_it_is_neutral():
    assert found(curve([USUAL] * 14 + [NEWS] + [USUAL] * 3)) == [(1, [14])]


def test_a_lasting_change_is_one_variation_and_so_is_a_long_one_that_ends():
    assert found(curve([USUAL] * 14 + [ANGRY] * 25)) == [(0, list(range(14, 21)))]
    assert found(curve([USUAL] * 14 + [ANGRY] * 12 + [USUAL] * 12)) == [(0, list(range(14, 21)))]


def test_an_event_on_top_of_a_lasting_shift_is_a_variation_of_its_own():
    shares = [USUAL] * 14 + [ANGRY] * 4 + [(0.85, 0.1, 0.05)] + [ANGRY] * 3
    assert found(curve(shares)) == [(0, [14, 15, 16, 17]), (0, [18])]


def test_before_leaves_out_an_earlier_variation():
    first, second = detect(curve([USUAL] * 14 + [ANGRY] + [USUAL] * 3 + [ANGRY]))
    assert (first.during, second.during, second.before) == ([14], [18], [10, 11, 12, 13, 15, 16, 17])


def test_a_weekly_rhythm_is_learnt():
    shifts = found(curve(([USUAL] * 5 + [ANGRY] * 2) * 8 + [USUAL, ANGRY]))
    assert [during for _, during in shifts if during[0] > 21] == [[57]]


def test_the_interval_holds_the_true_shift():
    posts = curve([USUAL] * 20 + [ANGRY])
    (shift,) = detect(posts)
    rise = posts.counts[20, 0] / 500 - posts.counts[shift.before, 0].mean() / 500
    assert abs(rise - 0.25) < shift.margin < 0.08


@pytest.mark.parametrize(
    "quiet",
    [
        curve([(0, 0.6, 0.4)] * 14 + [(0.004, 0.6, 0.396)]),
        curve([USUAL] * 14 + [(1, 0, 0)], posts=[500] * 14 + [8]),
        curve([USUAL] * 14, places=[*range(7), *range(8, 15)]),
        curve([ANGRY] * 4 + [USUAL] * 10, posts=[25] * 4 + [500] * 10, places=[*range(4), *range(150, 160)]),
        curve([USUAL]),
    ],
    ids=["no negative post", "eight posts", "a missing day", "stray early dates", "one bucket"],
)
def test_no_false_alarm(quiet):
    assert found(quiet) == []


def test_overdispersion_raises_few_alarms():
    shares = np.random.default_rng(1).dirichlet(60 * np.array(USUAL), 600)
    assert sum(len(during) for _, during in found(curve(shares))) <= 6


@settings(max_examples=20)
@given(st.lists(st.sampled_from([USUAL] * 6 + [ANGRY, NEWS]), min_size=2, max_size=40), st.data())
def test_a_new_bucket_never_changes_a_finished_variation(shares, data):
    cut = data.draw(st.integers(1, len(shares) - 1))
    finished = [shift for shift in detect(curve(shares[:cut])) if shift.during[-1] < cut - 1]
    assert list(detect(curve(shares)))[: len(finished)] == finished


def test_the_paper_takes_a_rise_by_half_and_a_background_twice_as_large():
    counts = np.array([[10, 80, 10]] * 6 + [[15, 75, 10], [24, 66, 10], [24, 40, 36], [24, 16, 60]])
    shifts = list(detect_as_paper(Curve(counts, np.arange(10), np.arange(10) % 7, 7)))
    assert [shift[:3] for shift in shifts] == [(0, [2, 3, 4, 5, 6], [7]), (2, list(range(8)), [8, 9])]
