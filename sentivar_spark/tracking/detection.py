"""Which buckets of a curve make a variation. Each is judged by those before it, so no verdict is ever undone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sentivar_spark.tracking.baseline import Baseline, Curve

FALSE_ALARMS = 0.005  # The share of calm buckets that may open a variation, over the three sentiments.
FEWEST_POSTS = 20
FEWEST_BUCKETS = 3
SMALLEST_RISE, SMALLEST_DOUBTFUL_RISE = 0.03, 0.08
RAISED, DOUBTFUL, BEYOND_SAMPLING = 2.0, 1.5, 3.0  # Standard errors
REACH = 4  # In cycles: how old a baseline's buckets may be.
PAPER_RISE = 1.5


class Shift(NamedTuple):
    """Buckets are rows of the curve."""

    sentiment: int
    before: list[int]
    during: list[int]
    margin: float | None = None  # Half of the 95% interval of the change in share.
    is_sure: bool = True


def detect(curve: Curve) -> Iterator[Shift]:
    """Runs of buckets in which a sentiment's share is above its baseline.

    A sure run is rare in a calm curve, and is kept out of the baseline. A doubtful one is too large for sampling noise
    but not for this curve's everyday swings, and counts as calm.
    """
    baseline = Baseline(curve)
    calm: list[int] = []
    former: list[int] = []  # The baseline that a lasting shift replaced. Going back to it is no event.
    shift: Shift | None = None
    passed: set[int] = set()

    for bucket in np.flatnonzero(curve.posts >= FEWEST_POSTS).tolist():
        if shift and shift.is_sure and _goes_on(baseline, shift, bucket):
            shift = _measured(baseline, shift._replace(during=[*shift.during, bucket]))
            baseline.learn(bucket, calm, is_calm=False)
            continue
        if shift and shift.is_sure and (len(shift.during) == curve.cycle or _jumps(baseline, shift, bucket)):
            former, calm = calm, shift.during
        calm, former = (_recent(curve, buckets, bucket) for buckets in (calm, former))
        new = _opened(baseline, bucket, calm)
        if new and former and baseline.scores(bucket, former)[new.sentiment] < RAISED:
            calm, former, new = (former, [], None) if new.is_sure else (calm, former, None)
        if calm:
            baseline.learn(bucket, calm, is_calm=not (new and new.is_sure))

        if shift and new and not shift.is_sure and shift.sentiment == new.sentiment and _is_next(curve, shift, bucket):
            new = new._replace(before=shift.before, during=[*shift.during, bucket])
        elif shift:
            yield shift
            passed.update(shift.during)
        if new and len(undisturbed := [at for at in new.before if at not in passed]) >= FEWEST_BUCKETS:
            new = new._replace(before=undisturbed)
        shift = new and _measured(baseline, new)
        calm = calm if new and new.is_sure else [*calm, bucket]
    if shift:
        yield shift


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


def _measured(baseline: Baseline, shift: Shift) -> Shift:
    error = baseline.margin(shift.before, shift.during)[shift.sentiment]
    return shift._replace(margin=float(stdtrit(baseline.freedom, 0.975) * error))


def _opened(baseline: Baseline, bucket: int, before: list[int]) -> Shift | None:
    """A shift of this one bucket, under the sentiment that rose most of those that rose surely, or else doubtfully."""
    if len(before) < FEWEST_BUCKETS:
        return None
    counts, posts = baseline.curve.counts, baseline.posts
    rises = counts[bucket] / posts[bucket] - counts[before].sum(axis=0) / posts[before].sum()
    scores = baseline.scores(bucket, before)
    sure = (scores > stdtrit(baseline.freedom, 1 - FALSE_ALARMS / 3)) & (rises >= SMALLEST_RISE)
    doubtful = (
        (scores > DOUBTFUL)
        & (baseline.sampling_scores(bucket, before) > BEYOND_SAMPLING)
        & (rises >= SMALLEST_DOUBTFUL_RISE)
    )
    risen = sure if sure.any() else doubtful
    return Shift(int(np.argmax(rises * risen)), before, [bucket], is_sure=bool(sure.any())) if risen.any() else None


def _is_next(curve: Curve, shift: Shift, bucket: int) -> bool:
    """One missing bucket doesn't end a shift. A whole cycle does, and makes its level the new baseline."""
    return curve.places[bucket] - curve.places[shift.during[-1]] <= 2 and len(shift.during) < curve.cycle


def _jumps(baseline: Baseline, shift: Shift, bucket: int) -> bool:
    """Whether a new event comes on top of a shift that has lasted, and makes that shift its baseline."""
    jump = _opened(baseline, bucket, shift.during)
    return jump is not None and jump.is_sure and jump.sentiment == shift.sentiment


def _goes_on(baseline: Baseline, shift: Shift, bucket: int) -> bool:
    other = _opened(baseline, bucket, shift.before)
    is_overtaken = other is not None and other.is_sure and other.sentiment != shift.sentiment
    is_raised = baseline.scores(bucket, shift.before)[shift.sentiment] > RAISED
    return (
        _is_next(baseline.curve, shift, bucket)
        and is_raised
        and not is_overtaken
        and not _jumps(baseline, shift, bucket)
    )
