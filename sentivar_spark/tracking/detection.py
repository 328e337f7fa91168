"""Detection of a curve's shifts. Each bucket is judged only by earlier ones, so new data never undoes a verdict."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sentivar_spark.tracking.baseline import Baseline, Curve

FALSE_ALARMS = 0.005  # The probability that a calm bucket starts a sure shift, over the three sentiments together
FEWEST_POSTS = 20  # A bucket with fewer posts is ignored.
FEWEST_BUCKETS = 3  # A baseline needs this many buckets.
SMALLEST_RISE = 0.03  # The least rise in share that starts a sure shift
SMALLEST_DOUBTFUL_RISE = 0.08  # The least rise in share that starts a doubtful shift
RAISED = 2.0  # A sure shift continues while its buckets are this many standard errors above the baseline.
DOUBTFUL = 1.5  # A doubtful shift must be this many standard errors above the baseline,
BEYOND_SAMPLING = 3.0  # and this many if only sampling noise is counted.
REACH = 4  # A bucket leaves the baseline once it is more than this many cycles old.
PAPER_RISE = 1.5  # Tan et al.'s threshold on the ratio of a share to the previous bucket's


class Shift(NamedTuple):
    """A shift is a rise in one sentiment's share. `before` and `during` list its windows' rows of the curve."""

    sentiment: int
    before: list[int]
    during: list[int]
    margin: float | None = None  # Half the width of the 95% confidence interval of the change in share
    is_sure: bool = True


def detect(curve: Curve) -> Iterator[Shift]:
    """Yield the runs of buckets in which a sentiment's share is above its baseline.

    A sure shift is one that a calm curve would rarely show, and it is kept out of the baseline. A doubtful one is too
    large for sampling noise but not for this curve's everyday swings, and its buckets still count as calm.
    """
    baseline = Baseline(curve)
    calm: list[int] = []
    former: list[int] = []  # The baseline that a lasting shift replaced. Going back to it is no event.
    shift: Shift | None = None
    passed: set[int] = set()  # The buckets of the shifts that have been yielded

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
    """Yield shifts by Tan et al.'s rule (section 4.1): the positive or negative share rises by more than half.

    The window before a shift reaches back until it has twice as many posts of that sentiment as the shift has.
    """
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
    """Return the last cycle's worth of `buckets`, without those that are too old for a baseline at bucket `now`."""
    return [at for at in buckets[-curve.cycle :] if curve.places[now] - curve.places[at] <= REACH * curve.cycle]


def _measured(baseline: Baseline, shift: Shift) -> Shift:
    """Return the shift with its margin filled in."""
    error = baseline.margin(shift.before, shift.during)[shift.sentiment]
    return shift._replace(margin=float(stdtrit(baseline.freedom, 0.975) * error))


def _opened(baseline: Baseline, bucket: int, before: list[int]) -> Shift | None:
    """Return the one-bucket shift that this bucket makes against the buckets `before`, or None if it makes none.

    Its sentiment is the one that rose most among those with a sure rise or, failing that, with a doubtful rise.
    """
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
    """Return whether a bucket is near enough to extend a shift. One bucket may be missing in between.

    A shift that has lasted a whole cycle can't be extended, since its level becomes the new baseline.
    """
    return curve.places[bucket] - curve.places[shift.during[-1]] <= 2 and len(shift.during) < curve.cycle


def _jumps(baseline: Baseline, shift: Shift, bucket: int) -> bool:
    """Return whether a bucket is a sure rise in the same sentiment even when the shift itself is the baseline."""
    jump = _opened(baseline, bucket, shift.during)
    return jump is not None and jump.is_sure and jump.sentiment == shift.sentiment


def _goes_on(baseline: Baseline, shift: Shift, bucket: int) -> bool:
    """Return whether a bucket continues a sure shift: it is still raised, and starts no new sure shift."""
    other = _opened(baseline, bucket, shift.before)
    is_overtaken = other is not None and other.is_sure and other.sentiment != shift.sentiment
    is_raised = baseline.scores(bucket, shift.before)[shift.sentiment] > RAISED
    return (
        _is_next(baseline.curve, shift, bucket)
        and is_raised
        and not is_overtaken
        and not _jumps(baseline, shift, bucket)
    )
