"""Which buckets of a curve make a variation. A bucket is judged by those before it, so a new one never undoes a verdict."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sentivar_spark.tracking.baseline import Baseline, Curve

FALSE_ALARMS = 0.005  # The share of calm buckets that may open a variation, over the three sentiments.
FEWEST_POSTS = 20
FEWEST_BUCKETS = 3
SMALLEST_RISE = 0.03
STILL_RAISED = 2.0  # Standard errors
REACH = 4  # In cycles: how old a baseline's buckets may be.
PAPER_RISE = 1.5


class Shift(NamedTuple):
    """Buckets are rows of the curve."""

    sentiment: int
    before: list[int]
    during: list[int]
    margin: float | None = None  # Half of the 95% interval of the change in share.


def detect(curve: Curve) -> Iterator[Shift]:
    """Runs of buckets in which a sentiment's share is significantly above its baseline."""
    baseline = Baseline(curve)
    calm: list[int] = []
    former: list[int] = []  # The baseline that a lasting shift replaced. Going back to it is no event.
    shift: Shift | None = None

    def finished(shift: Shift) -> Shift:
        margin = stdtrit(baseline.freedom, 0.975) * baseline.margin(shift.before, shift.during)[shift.sentiment]
        return shift._replace(margin=float(margin))

    for bucket in np.flatnonzero(curve.posts >= FEWEST_POSTS).tolist():
        if shift and _goes_on(baseline, shift, bucket):
            shift.during.append(bucket)
            baseline.learn(bucket, shift.before, is_calm=False)
            continue
        if shift:
            yield finished(shift)
            if len(shift.during) == curve.cycle:
                former, calm = calm, list(shift.during)
        calm, former = (_recent(curve, buckets, bucket) for buckets in (calm, former))
        risen = _risen(baseline, bucket, calm)
        if risen is not None and former and baseline.scores(bucket, former)[risen] < _bar(baseline):
            calm, former, risen = former, [], None
        if calm:
            baseline.learn(bucket, calm, is_calm=risen is None)
        shift = None if risen is None else Shift(risen, calm, [bucket])
        calm = [*calm, bucket] if risen is None else calm
    if shift:
        yield finished(shift)


def detect_as_paper(curve: Curve) -> Iterator[Shift]:
    """Tan et al.'s section 4.1: the positive or negative share rises by half, and the background is twice as large."""
    shares = curve.counts / curve.posts[:, None]
    for sentiment in (0, 2):
        share, counts = shares[:, sentiment], curve.counts[:, sentiment]
        rose = 1 + np.flatnonzero(
            (share[1:] > PAPER_RISE * share[:-1]) & (share[:-1] > 0) & (np.diff(curve.places) == 1)
        )
        for during in np.split(rose, 1 + np.flatnonzero(np.diff(rose) > 1)) if len(rose) else []:
            needed = 1 + np.searchsorted(np.cumsum(counts[: during[0]][::-1]), 2 * counts[during].sum())
            yield Shift(sentiment, list(range(max(during[0] - needed, 0), during[0])), during.tolist())


def _recent(curve: Curve, buckets: list[int], now: int) -> list[int]:
    return [at for at in buckets[-curve.cycle :] if curve.places[now] - curve.places[at] <= REACH * curve.cycle]


def _bar(baseline: Baseline) -> float:
    return stdtrit(baseline.freedom, 1 - FALSE_ALARMS / 3)


def _risen(baseline: Baseline, bucket: int, before: list[int]) -> int | None:
    """Of the sentiments that rose significantly, the one that rose most."""
    if len(before) < FEWEST_BUCKETS:
        return None
    counts = baseline.curve.counts
    rises = counts[bucket] / counts[bucket].sum() - counts[before].sum(axis=0) / counts[before].sum()
    significant = (baseline.scores(bucket, before) > _bar(baseline)) & (rises >= SMALLEST_RISE)
    return int(np.argmax(rises * significant)) if significant.any() else None


def _goes_on(baseline: Baseline, shift: Shift, bucket: int) -> bool:
    curve = baseline.curve
    is_next = curve.places[bucket] - curve.places[shift.during[-1]] <= 2 and len(shift.during) < curve.cycle
    is_raised = baseline.scores(bucket, shift.before)[shift.sentiment] > STILL_RAISED
    return is_next and is_raised and _risen(baseline, bucket, shift.before) in (None, shift.sentiment)
