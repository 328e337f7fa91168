"""Forecasts of a cell's sentiment shares if nothing has happened, with their uncertainty. Only the past is used."""

from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sentivar_spark.tracking.curves import Cells
from sentivar_spark.tracking.shifts import Shift

CYCLES_REMEMBERED = 8  # How many cycles of past forecast errors the noise and the seasonal pattern are learnt from
OUTLIER = 3.0  # Deviations are clipped to this many standard errors, so that outliers have limited influence.
OWN_NOISE = 0.5  # The weight of a sentiment's own noise against all three's. Less is steadier, if they are alike.
FEWEST_ERRORS = 7  # With fewer errors than this, the three sentiments share one estimate of noise.
RECURRING = 2 / 3  # A rise recurs if earlier ones were this part of it. Less would mistake more events for a rhythm.


class Forecast(NamedTuple):
    """A forecast has a value for each sentiment, on the arcsine scale, where noise doesn't depend on the share."""

    level: np.ndarray
    variance: np.ndarray


class Baseline:
    """A baseline learns a curve's overdispersion and its rhythm (seasonal pattern) from its own forecast errors."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.posts = cells.counts.sum(axis=1, keepdims=True)
        # Anscombe's transform makes the sampling variance about 1 / (4·posts + 2), whatever the share.
        self.values = np.arcsin(np.sqrt((cells.counts + 3 / 8) / (self.posts + 3 / 4)))
        self.sampling = 1 / (4 * self.posts + 2)
        self.relearn([])

    @property
    def own_weight(self) -> float:
        """The weight of a sentiment's own noise against all three's. A few errors can't tell the sentiments apart."""
        return OWN_NOISE if len(self.remembered) >= FEWEST_ERRORS else 0

    @property
    def freedom(self) -> float:
        """The degrees of freedom of the overdispersion estimate.

        Each forecast error adds up to two, since the three shares sum to one and their noise is pooled.
        """
        return len(self.remembered) * 2 / (1 + self.own_weight**2)

    def scores(self, cell: int, before: list[int], slope: np.ndarray | None = None) -> np.ndarray:
        """Return how many standard errors each sentiment of a cell lies above the forecast from `before`.

        With a `slope`, the forecast is carried forward by that much for each cell.
        """
        forecast = self._forecast(before)
        error = self.adjusted(cell) - forecast.level
        if slope is not None:
            error = error - slope * (cell - sum(before) / len(before))
        return error / np.sqrt(self.variance(cell) + forecast.variance)

    def sampling_scores(self, cell: int, before: list[int]) -> np.ndarray:
        """Return each sentiment's z-score against the cells `before`, allowing for sampling noise only."""
        posts = self.posts[before, 0]
        error = self.values[cell] - posts @ self.values[before] / posts.sum()
        return 2 * error / np.sqrt(1 / self.posts[cell] + 1 / posts.sum())

    def recurs(self, cell: int, before: list[int]) -> np.ndarray:
        """Return whether each sentiment rose about as much at this phase in each of the one or two cycles so far.

        It takes three cycles to learn a rhythm, and until then such a rise may be part of one.
        """
        past = self.by_phase[self.cells.phases[cell]]
        if not 0 < len(past) < 3:
            return np.zeros(3, bool)
        return np.min(past, axis=0) > RECURRING * (self.values[cell] - self._forecast(before).level)

    def adjusted(self, cells: int | np.ndarray) -> np.ndarray:
        """Return the cells' values less the rhythm, for the sentiments in which taking it off has helped."""
        return self.values[cells] - self.rhythm[self.cells.phases[cells]] * (self.rhythm_gain > 0)

    def variance(self, cells: int | np.ndarray) -> np.ndarray:
        """Return the cells' sampling variance plus their excess variance, for each sentiment.

        The excess grows in a cell with fewer posts than usual, but doesn't shrink in one with more.
        """
        return self.sampling[cells] + self.excess * np.maximum(1, self.usual_posts / self.posts[cells])

    def slope(self, cells: list[int]) -> np.ndarray:
        """Return each sentiment's weighted least-squares slope over some cells."""
        at = np.array(cells)
        weights = 1 / self.variance(at).mean(axis=1)
        distances = at - weights @ at / weights.sum()
        return (weights * distances) @ self.adjusted(at) / (weights @ distances**2)

    def measured(self, shift: Shift) -> Shift:
        """Return the shift with its margin filled in."""
        variance = np.zeros(3)
        for window in (np.array(shift.before), np.array(shift.during)):
            weights = self.posts[window, 0] / self.posts[window].sum()
            variance += np.sin(2 * weights @ self.values[window]) ** 2 * (weights**2 @ self.variance(window))
        return shift._replace(margin=float(stdtrit(self.freedom, 0.975) * np.sqrt(variance[shift.sentiment])))

    def learn(self, cell: int, before: list[int], is_calm: bool) -> None:
        """Record a cell's forecast error.

        Only calm cells update the overdispersion. All update the rhythm, since a burst that recurs is part of it.
        """
        phase = self.cells.phases[cell]
        error, rhythm = self.values[cell] - self._forecast(before).level, self.rhythm[phase]
        self.rhythm_gain += np.abs(error) - np.abs(error - rhythm)
        self.squares[:, cell] = np.array([error, error - rhythm]) ** 2 / (1 + 1 / len(before))
        past = self.by_phase[phase]
        past.append(error)
        if len(past) > 1:  # The zero keeps the rhythm at zero until two cycles agree in sign.
            self.rhythm[phase] = _median(np.array([np.zeros(3), *past]))
        if is_calm:
            self.remembered.append(cell)
            self._fit_excess()

    def relearn(self, calm: list[int]) -> None:
        """Forget everything, and learn again from these cells alone."""
        self.remembered: deque[int] = deque(maxlen=CYCLES_REMEMBERED * self.cells.cycle)
        self.squares = np.zeros((2, *self.values.shape))  # Each cell's squared error, without and with the rhythm
        self.by_phase: defaultdict[int, deque[np.ndarray]] = defaultdict(lambda: deque(maxlen=CYCLES_REMEMBERED))
        self.rhythm = np.zeros((self.cells.phases.max() + 1, 3))  # The median error at each hour or weekday
        self.rhythm_gain = np.zeros(3)  # How much absolute error subtracting the rhythm would have saved so far
        self.excess = np.zeros(3)  # The variance that a cell has beyond its sampling noise
        self.usual_posts = 1.0
        self.forecasts: dict[tuple[int, ...], Forecast] = {}  # Those made since the excess last changed
        for count, cell in enumerate(calm[1:], 1):
            self.learn(cell, calm[:count][-self.cells.cycle :], is_calm=True)

    def _forecast(self, before: list[int]) -> Forecast:
        """Return the inverse-variance weighted mean of the cells `before`, with outliers clipped."""
        if (key := tuple(before)) not in self.forecasts:
            at = np.array(before)
            values, variance = self.values[at], self.variance(at)
            middle, reach = _median(values), OUTLIER * np.sqrt(variance)
            clipped, total = np.minimum(np.maximum(values, middle - reach), middle + reach), (1 / variance).sum(axis=0)
            self.forecasts[key] = Forecast((clipped / variance).sum(axis=0) / total, 1 / total)
        return self.forecasts[key]

    def _fit_excess(self) -> None:
        """Estimate the excess variance at which past standardised errors have unit variance, by reweighting."""
        at = np.array(self.remembered)
        plain, adjusted = self.squares[:, at]
        squares, posts, sampling = np.where(self.rhythm_gain > 0, adjusted, plain), self.posts[at], self.sampling[at]
        self.usual_posts = float(_median(posts)[0])
        spread = np.maximum(1, self.usual_posts / posts)
        excess, across = _median(squares), spread[:, 0]
        for _ in range(5):
            variance = sampling + excess * spread
            weights = 1 / (variance * variance)
            surplus = np.minimum(squares, OUTLIER**2 * variance) - sampling
            excess = np.maximum(across @ (weights * surplus) / (across * across @ weights), 0)
        # The sentiments are about equally noisy, so each estimate is shrunk toward their mean.
        self.excess = self.own_weight * excess + (1 - self.own_weight) * excess.sum() / 3
        self.forecasts.clear()


def _median(values: np.ndarray) -> np.ndarray:
    """Return the median of each column. On arrays this small, `np.median` takes several times as long."""
    ordered = np.sort(values, axis=0)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
