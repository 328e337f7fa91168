"""Forecasts of a bucket's sentiment shares if nothing has happened, with their uncertainty. Only the past is used."""

from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np

CYCLES_REMEMBERED = 8  # How many cycles of past forecast errors the noise and the seasonal pattern are learnt from
OUTLIER = 3.0  # Deviations are clipped to this many standard errors, so that outliers have limited influence.


class Curve(NamedTuple):
    """A curve holds the sentiment counts of one target's non-empty buckets, in order of time."""

    counts: np.ndarray  # Shape (buckets, sentiments)
    places: np.ndarray  # Each bucket's distance in buckets from the first, which shows where empty ones were left out
    phases: np.ndarray  # Each bucket's hour of the day or day of the week. Weekly buckets have no recurring phase.
    cycle: int  # The number of buckets in a baseline

    @property
    def posts(self) -> np.ndarray:
        return self.counts.sum(axis=1)


class Forecast(NamedTuple):
    """A forecast has a value for each sentiment, on the arcsine scale, where noise doesn't depend on the share."""

    level: np.ndarray
    variance: np.ndarray


class Baseline:
    """A baseline learns a curve's overdispersion and its rhythm (seasonal pattern) from its own forecast errors."""

    def __init__(self, curve: Curve) -> None:
        self.curve = curve
        self.posts = curve.posts
        # Anscombe's transform makes the sampling variance about 1 / (4·posts + 2), whatever the share.
        self.values = np.arcsin(np.sqrt((curve.counts + 3 / 8) / (self.posts[:, None] + 3 / 4)))
        # For each calm bucket: its error, its error less the rhythm, its index, and the length of its baseline
        self.errors: deque[tuple[np.ndarray, np.ndarray, int, int]] = deque(maxlen=CYCLES_REMEMBERED * curve.cycle)
        self.by_phase: defaultdict[int, deque[np.ndarray]] = defaultdict(lambda: deque(maxlen=CYCLES_REMEMBERED))
        self.rhythm_gain = np.zeros(3)  # How much absolute error subtracting the rhythm would have saved so far
        self.excess = np.zeros(3)  # The variance that a bucket has beyond its sampling noise.
        self.usual_posts = 1.0

    @property
    def freedom(self) -> float:
        """The degrees of freedom of the overdispersion estimate. Pooling the sentiments gives over one per error."""
        return 1.6 * len(self.errors)

    def scores(self, bucket: int, before: list[int]) -> np.ndarray:
        """Return how many standard errors each sentiment of a bucket lies above the forecast from `before`."""
        forecast = self._forecast(before)
        error = self.values[bucket] - forecast.level - self._rhythm(bucket) * (self.rhythm_gain > 0)
        return error / np.sqrt(self._variance([bucket])[0] + forecast.variance)

    def sampling_scores(self, bucket: int, before: list[int]) -> np.ndarray:
        """Return each sentiment's z-score against the buckets `before`, allowing for sampling noise only."""
        posts = self.posts[before]
        error = self.values[bucket] - posts @ self.values[before] / posts.sum()
        return 2 * error / np.sqrt(1 / self.posts[bucket] + 1 / posts.sum())

    def margin(self, before: list[int], during: list[int]) -> np.ndarray:
        """Return the standard error of the difference between two windows' shares, for each sentiment."""
        variance = np.zeros(3)
        for window in (before, during):
            weights = self.posts[window] / self.posts[window].sum()
            variance += np.sin(2 * weights @ self.values[window]) ** 2 * (weights**2 @ self._variance(window))
        return np.sqrt(variance)

    def learn(self, bucket: int, before: list[int], is_calm: bool) -> None:
        """Record a bucket's forecast error.

        Only calm buckets update the overdispersion. All update the rhythm, since a burst that recurs is part of it.
        """
        error, rhythm = self.values[bucket] - self._forecast(before).level, self._rhythm(bucket)
        self.by_phase[self.curve.phases[bucket]].append(error)
        self.rhythm_gain += np.abs(error) - np.abs(error - rhythm)
        if is_calm:
            self.errors.append((error, error - rhythm, bucket, len(before)))
            self._fit_excess()

    def _variance(self, buckets: list[int] | np.ndarray) -> np.ndarray:
        """Return the buckets' sampling variance plus their excess variance, with shape (buckets, sentiments).

        The excess grows in a bucket with fewer posts than usual, but doesn't shrink in one with more.
        """
        posts = self.posts[buckets][:, None]
        return 1 / (4 * posts + 2) + self.excess * np.maximum(1, self.usual_posts / posts)

    def _forecast(self, before: list[int]) -> Forecast:
        """Return the inverse-variance weighted mean of the buckets `before`, with outliers clipped."""
        values, variance = self.values[before], self._variance(before)
        middle, reach = np.median(values, axis=0), OUTLIER * np.sqrt(variance)
        total = (1 / variance).sum(axis=0)
        return Forecast((np.clip(values, middle - reach, middle + reach) / variance).sum(axis=0) / total, 1 / total)

    def _rhythm(self, bucket: int) -> np.ndarray:
        """Return the median error at this bucket's hour or weekday. It is zero until two cycles agree in sign."""
        past = self.by_phase[self.curve.phases[bucket]]
        return np.median([np.zeros(3), *past], axis=0) if len(past) > 1 else np.zeros(3)

    def _fit_excess(self) -> None:
        """Estimate the excess variance at which past standardised errors have unit variance, by reweighting."""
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
        # The sentiments are about equally noisy, so each estimate is shrunk halfway to their mean.
        self.excess = (self.excess + self.excess.mean()) / 2
