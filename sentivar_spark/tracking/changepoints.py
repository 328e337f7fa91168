"""The statistics of a lasting change in a stretch of cells: whether there is one, and what shape it has."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

# A ramp is chosen over a sudden step only if it lowers χ² by this much. Higher values call more drifts steps.
LONG_RAMP_PENALTY = 1.0
SHORT_RAMP_PENALTY = 4.0
GROWTH = 1.1  # The ratio between the lengths of ramp that are tried. Less dates a drift better, and is slower.


class Split(NamedTuple):
    """A split is the place at which a stretch's two parts differ most."""

    at: int  # The number of cells in the first part
    p_value: float


class Ramp(NamedTuple):
    """A ramp is a level, a straight slope over the cells from `start` to `end` (exclusive), and another level."""

    start: int
    end: int
    gain: float = 0  # How much lower its χ² is than one level's
    lead: float = 0  # How much lower its χ² is than that of the best ramp that is still rising at the last cell


def squared_scores(values: np.ndarray, variance: np.ndarray, shortest: int) -> np.ndarray:
    """Return each sentiment's squared two-sample z-score at each split into parts of `shortest` cells or more."""
    weights, sums = np.cumsum(1 / variance, axis=0), np.cumsum(values / variance, axis=0)
    left, left_sums = weights[shortest - 1 : -shortest], sums[shortest - 1 : -shortest]
    right = weights[-1] - left
    return ((sums[-1] - left_sums) / right - left_sums / left) ** 2 * left * right / weights[-1]


def best_split(values: np.ndarray, variance: np.ndarray, shortest: int, freedom: float) -> Split:
    """Return the split with the largest two-sample statistic in any sentiment, among parts of `shortest` cells or more.

    The p-value allows for the choice of the split, by the tail approximation for a maximally selected statistic, and
    for that of the sentiment, by Bonferroni's bound. `freedom` belongs to the estimate of the variance.
    """
    count, squares = len(values), squared_scores(values, variance, shortest)
    best = int(squares.argmax()) // 3
    z = float(np.clip(-ndtri(stdtr(freedom, -np.sqrt(squares[best].max()))), 1, 30))
    density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    tail = density * ((z - 1 / z) * 2 * np.log((count - shortest) / shortest) + 4 / z)
    return Split(shortest + best, min(3 * tail, 1))


def best_ramp(
    values: np.ndarray, variance: np.ndarray, long: int, direction: np.ndarray | None = None, latest: float = np.inf
) -> Ramp:
    """Return the weighted least-squares ramp that starts by the cell `latest`, and moves the shares in `direction`.

    A sudden step is a ramp with no cells, and a long ramp has `long` cells or more.
    """
    count, weights = len(values), 1 / variance.mean(axis=1)
    centred = values - weights @ values / weights.sum()
    starts, ends = _ramps(count)
    cells = np.arange(count)
    terms = np.column_stack([np.ones(count), cells, cells**2, centred, centred * cells[:, None]]) * weights[:, None]
    sums = np.vstack([np.zeros(9), np.cumsum(terms, axis=0)])
    on, after = (sums[ends] - sums[starts]).T, (sums[-1] - sums[ends]).T
    # The regressor is 0 before the slope, (cell - origin) / run on it, and 1 after it.
    origin, run = starts - 1, ends - starts + 1
    total = (on[1] - origin * on[0]) / run + after[0]
    square = (on[2] - 2 * origin * on[1] + origin**2 * on[0]) / run**2 + after[0]
    products = (on[6:] - origin * on[3:6]) / run + after[3:6]
    explained = (products**2).sum(axis=0) / (square - total**2 / weights.sum())
    # A slope inflates the forecast errors that the variance is learnt from, and the residuals show by how much.
    residual = (weights @ (centred**2).sum(axis=1) - explained.max()) / (3 * max(count - 4, 1))
    gain = 2 / 3 * explained / np.clip(residual, 0.1, 1)  # Three shares have two degrees of freedom.
    gain -= np.where(ends - starts >= long, LONG_RAMP_PENALTY, SHORT_RAMP_PENALTY * (ends > starts))
    is_onward = True if direction is None else direction @ products > 0
    gain = np.where(is_onward & (starts <= latest), gain, -1)
    best = gain.argmax()
    return Ramp(int(starts[best]), int(ends[best]), gain[best], gain[best] - gain[ends == count - 1].max())


@lru_cache(maxsize=128)
def _ramps(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and ends of the ramps to try. Each leaves a cell or more for both levels."""
    lengths = np.unique((GROWTH ** np.arange(np.log(count) / np.log(GROWTH))).astype(int))
    starts = [np.arange(count - 1 - length, 0, -max(length // 12, 1)) for length in [0, *lengths]]
    ends = [own + length for own, length in zip(starts, [0, *lengths], strict=True)]
    every = np.arange(1, count)  # Ramps that are cut off by either end of the stretch are tried at every length.
    starts += [np.ones_like(every), every]
    ends += [every, np.full_like(every, count - 1)]
    return np.concatenate(starts), np.concatenate(ends)
