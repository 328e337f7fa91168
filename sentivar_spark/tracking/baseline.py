"""What a bucket's shares should be if nothing has happened, and how far off they may be. Only the past is used."""

from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

CYCLES_REMEMBERED = 8
OUTLIER = 3.0  # In standard errors. A larger one counts only this much.


class Curve(NamedTuple):
    """One target's buckets that have posts, in order."""

    counts: np.ndarray  # bucket × sentiment
    places: np.ndarray  # In buckets from the first, so that a gap shows.
    phases: np.ndarray  # The hour of the day or the day of the week.
    cycle: int  # How many buckets a baseline has.

    @property
    def posts(self) -> np.ndarray:
        return self.counts.sum(axis=1)


class Forecast(NamedTuple):
    """By sentiment, on the arcsine scale, where sampling noise doesn't depend on the share."""

    level: np.ndarray
    variance: np.ndarray


class Baseline:
    """Learns a curve's overdispersion and its rhythm from the errors of its own past forecasts."""

    def __init__(self, curve: Curve) -> None:
        self.curve = curve
        self.posts = curve.posts
        self.values = np.arcsin(np.sqrt((curve.counts + 3 / 8) / (self.posts[:, None] + 3 / 4)))  # Anscombe's
        self.errors: deque[tuple[np.ndarray, np.ndarray, int, int]] = deque(maxlen=CYCLES_REMEMBERED * curve.cycle)
        self.by_phase: defaultdict[int, deque[np.ndarray]] = defaultdict(lambda: deque(maxlen=CYCLES_REMEMBERED))
        self.rhythm_gain = np.zeros(3)
        self.excess = np.zeros(3)  # The variance that a bucket has beyond its sampling noise.
        self.usual_posts = 1.0

    @property
    def freedom(self) -> float:
        """The degrees of freedom behind the estimate of overdispersion. Pooling adds up to one for each error."""
        return 1.6 * len(self.errors)

    def scores(self, bucket: int, before: list[int]) -> np.ndarray:
        """By sentiment, how many standard errors the bucket lies above what the buckets `before` foretell."""
        forecast = self._forecast(before)
        error = self.values[bucket] - forecast.level - self._rhythm(bucket) * (self.rhythm_gain > 0)
        return error / np.sqrt(self._variance([bucket])[0] + forecast.variance)

    def sampling_scores(self, bucket: int, before: list[int]) -> np.ndarray:
        """The same if there were no noise but that of sampling."""
        posts = self.posts[before]
        error = self.values[bucket] - posts @ self.values[before] / posts.sum()
        return 2 * error / np.sqrt(1 / self.posts[bucket] + 1 / posts.sum())

    def margin(self, before: list[int], during: list[int]) -> np.ndarray:
        """By sentiment, the standard error of the difference between two windows' shares."""
        variance = np.zeros(3)
        for window in (before, during):
            weights = self.posts[window] / self.posts[window].sum()
            variance += np.sin(2 * weights @ self.values[window]) ** 2 * (weights**2 @ self._variance(window))
        return np.sqrt(variance)

    def learn(self, bucket: int, before: list[int], is_calm: bool) -> None:
        """Take note of a bucket. Only a calm one tells of the noise, but a burst that recurs is part of the rhythm."""
        error, rhythm = self.values[bucket] - self._forecast(before).level, self._rhythm(bucket)
        self.by_phase[self.curve.phases[bucket]].append(error)
        self.rhythm_gain += np.abs(error) - np.abs(error - rhythm)
        if is_calm:
            self.errors.append((error, error - rhythm, bucket, len(before)))
            self._fit_excess()

    def _variance(self, buckets: list[int] | np.ndarray) -> np.ndarray:
        """Bucket × sentiment. The excess doesn't shrink in a large bucket, but does grow in a small one."""
        posts = self.posts[buckets][:, None]
        return 1 / (4 * posts + 2) + self.excess * np.maximum(1, self.usual_posts / posts)

    def _forecast(self, before: list[int]) -> Forecast:
        values, variance = self.values[before], self._variance(before)
        middle, reach = np.median(values, axis=0), OUTLIER * np.sqrt(variance)
        total = (1 / variance).sum(axis=0)
        return Forecast((np.clip(values, middle - reach, middle + reach) / variance).sum(axis=0) / total, 1 / total)

    def _rhythm(self, bucket: int) -> np.ndarray:
        """The usual error at this hour or weekday. It takes two cycles that agree to move it from zero."""
        past = self.by_phase[self.curve.phases[bucket]]
        return np.median([np.zeros(3), *past], axis=0) if len(past) > 1 else np.zeros(3)

    def _fit_excess(self) -> None:
        """The excess at which the past errors have unit variance, by a few rounds of reweighting."""
        plain, adjusted, buckets, lengths = (np.array(part) for part in zip(*self.errors, strict=True))
        squares = np.where(self.rhythm_gain > 0, adjusted, plain) ** 2 / (1 + 1 / lengths[:, None])
        posts = self.posts[buckets][:, None]
        self.usual_posts = float(np.median(posts))
        sampling, spread = 1 / (4 * posts + 2), np.maximum(1, self.usual_posts / posts)
        self.excess = np.median(squares, axis=0)
        for _ in range(5):
            variance = sampling + self.excess * spread
            weights = spread / variance**2
            surplus = np.minimum(squares, OUTLIER**2 * variance) - sampling
            self.excess = np.maximum((weights * surplus).sum(axis=0) / (weights * spread).sum(axis=0), 0)
        self.excess = (self.excess + self.excess.mean()) / 2  # The sentiments are about as noisy as one another.
