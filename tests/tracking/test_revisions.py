"""What holds of any curve, and what stays as it is when buckets are added."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.quality.curves import simulated
from sentivar_spark.tracking.curves import Curve
from sentivar_spark.tracking.detection import detect


def eventful(seed):
    """Return a curve of spikes, steps, drifts and gaps, with thin and busy stretches."""
    random = np.random.default_rng(seed)
    level, volume = random.dirichlet([3, 3, 3]), random.choice([4, 15, 100, 2000])
    shares, posts, spaces = [], [], []
    for _ in range(random.integers(1, 8)):
        length, goal = random.choice([1, 2, 5, 9, 16, 30]), random.dirichlet([2, 2, 2])
        goal = level + random.choice([0, 0.2, 0.5, 1]) * (goal - level)
        shares += list(np.linspace(level if random.random() < 0.4 else goal, goal, length))
        posts += list(1 + random.poisson(volume * random.choice([0.1, 1, 1, 1, 10]), length))
        spaces += [random.choice([1, 1, 1, 1, 3, 40])] + [1] * (length - 1)
        level = goal if random.random() < 0.6 else level
    counts = simulated(random, np.array(shares), np.array(posts), random.choice([1, 3])).counts
    places, cycle = np.cumsum(spaces) - spaces[0], int(random.choice([7, 7, 8, 24]))
    return Curve(counts, places, places if cycle == 8 else places % cycle, cycle)


def beginning(curve, buckets):
    return Curve(curve.counts[:buckets], curve.places[:buckets], curve.phases[:buckets], curve.cycle)


def assert_only_ongoing_ones_change(earlier, later):
    by_anchor = {shift.anchor: shift for shift in later}
    assert len(by_anchor) == len(later)
    for shift in earlier:
        assert shift.anchor in by_anchor
        assert shift.is_ongoing or by_anchor[shift.anchor] == shift
        assert by_anchor[shift.anchor].is_sure >= shift.is_sure


def assert_well_formed(curve, shift):
    before, during = (curve.counts[rows].sum(axis=0) for rows in (shift.before, shift.during))
    assert during[shift.sentiment] / during.sum() > before[shift.sentiment] / before.sum()
    rows = shift.during + shift.before if shift.is_opening else shift.before + shift.during
    assert rows == sorted(set(rows))
    assert shift.first <= shift.last < len(curve.counts)
    assert not shift.is_ongoing or shift.last == len(curve.counts) - 1
    assert 0 < shift.margin < np.inf


@settings(max_examples=60, deadline=None)
@given(st.integers(0, 2**32), st.floats(0, 1))
def test_a_finished_shift_never_changes_and_an_ongoing_one_keeps_its_id(seed, part):
    curve = eventful(seed)
    earlier = beginning(curve, max(round(part * len(curve.counts)), 1))
    assert_only_ongoing_ones_change(list(detect(earlier)), list(detect(curve)))


@settings(max_examples=60, deadline=None)
@given(st.integers(0, 2**32))
def test_the_windows_are_sorted_and_disjoint_and_show_a_rise(seed):
    curve = eventful(seed)
    for shift in detect(curve):
        assert_well_formed(curve, shift)
