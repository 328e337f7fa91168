import numpy as np
import pytest

from benchmarks.quality.curves import CASES, Maker
from sentivar_spark.tracking.curves import Curve
from sentivar_spark.tracking.curves import tested_rows as rows_tested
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


def told(curve):
    return [(shift.kind, shift.first, shift.last, shift.course) for shift in detect(curve) if shift.is_sure]


def test_adjacent_buckets_are_one_variation_and_the_return_to_normal_is_none():
    assert found(curve([USUAL] * 14 + [ANGRY] * 3 + [USUAL] * 10)) == [(0, [14, 15, 16])]


def test_a_shift_is_reported_under_the_sentiment_that_rose_even_if_it_is_neutral():
    assert found(curve([USUAL] * 14 + [NEWS] + [USUAL] * 3)) == [(1, [14])]


@pytest.mark.parametrize("name", CASES)
def test_a_known_hard_case_gets_the_right_shifts(name):
    case = CASES[name](Maker(np.random.default_rng(0), varied=False))
    assert case.holds([shift for shift in detect(case.curve) if shift.is_sure])


def test_a_lasting_change_is_an_ongoing_step_with_bounded_windows():
    (step,) = detect(curve([USUAL] * 30 + [ANGRY] * 25))
    assert (step.kind, step.first, step.last, step.is_ongoing) == ("step", 30, 54, True)
    assert (step.before, step.during) == (list(range(16, 30)), list(range(30, 44)))


def test_a_crisis_ends_in_a_recovery_and_returns_as_a_relapse():
    assert told(curve([USUAL] * 14 + [ANGRY] * 12 + [USUAL] * 12 + [ANGRY] * 12)) == [
        ("step", 14, 25, None),
        ("step", 26, 37, "recovery"),
        ("step", 38, 49, "relapse"),
    ]


def test_a_recovery_is_one_from_its_first_day():
    assert told(curve([USUAL] * 14 + [ANGRY] * 20 + [USUAL]))[1:] == [("spike", 34, 34, "recovery")]


def test_a_spike_that_stays_becomes_a_step_with_the_same_anchor():
    (spike,), (step,) = (detect(curve([USUAL] * 14 + [ANGRY] * days)) for days in (2, 12))
    assert (spike.kind, spike.is_ongoing, step.kind, step.anchor) == ("spike", True, "step", spike.anchor)


@pytest.mark.parametrize("posts", [300, 5000])
def test_a_steep_slope_is_one_drift_and_no_spike(posts):
    shares = [USUAL] * 30 + list(np.linspace(USUAL, (0.7, 0.2, 0.1), 20)) + [(0.7, 0.2, 0.1)] * 40
    (drift,) = (shift for shift in detect(curve(shares, posts)) if shift.is_sure)
    assert (drift.kind, drift.is_ongoing) == ("drift", False)
    assert (drift.first, drift.last) == pytest.approx((31, 49), abs=3)


def test_an_event_that_fades_over_ten_days_is_one_spike():
    fading = [np.add(USUAL, np.subtract((0.8, 0.1, 0.1), USUAL) * 0.75**day) for day in range(30)]
    assert [kind for kind, *_ in told(curve([USUAL] * 14 + fading))] == ["spike"]


def test_an_opening_event_is_compared_with_what_follows():
    (event,) = detect(curve([USUAL, ANGRY] + [USUAL] * 12))
    assert (event.is_opening, event.sentiment, event.during, event.before[0]) == (True, 0, [1], 2)


def test_thin_buckets_are_pooled_and_only_what_is_left_over_is_untested():
    assert rows_tested(curve([USUAL] * 43, posts=5)) == list(range(40))
    assert rows_tested(curve([USUAL] * 10, posts=[500] * 5 + [3] + [500] * 4)) == [0, 1, 2, 3, 4, 6, 7, 8, 9]
    assert rows_tested(curve([USUAL] * 3)) == []
    assert rows_tested(curve([USUAL] * 100, posts=1, places=range(0, 1000, 10))) == []


def test_an_event_on_top_of_a_lasting_shift_is_a_variation_of_its_own():
    shares = [USUAL] * 14 + [ANGRY] * 4 + [(0.85, 0.1, 0.05)] + [ANGRY] * 3
    assert told(curve(shares)) == [("step", 14, 21, None), ("spike", 18, 18, None)]


def test_before_leaves_out_an_earlier_variation():
    first, second = detect(curve([USUAL] * 14 + [ANGRY] + [USUAL] * 3 + [ANGRY]))
    assert (first.during, second.during, second.before) == ([14], [18], [10, 11, 12, 13, 15, 16, 17])


def test_a_weekly_rhythm_is_learnt():
    shifts = found(curve(([USUAL] * 5 + [ANGRY] * 2) * 8 + [USUAL, ANGRY]))
    assert [during for _, during in shifts if during[0] > 7] == [[57]]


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


def test_the_paper_takes_a_rise_by_half_and_a_background_twice_as_large():
    counts = np.array([[10, 80, 10]] * 6 + [[15, 75, 10], [24, 66, 10], [24, 40, 36], [24, 16, 60]])
    shifts = list(detect_as_paper(Curve(counts, np.arange(10), np.arange(10) % 7, 7)))
    assert [shift[:3] for shift in shifts] == [(0, [2, 3, 4, 5, 6], [7]), (2, list(range(8)), [8, 9])]
