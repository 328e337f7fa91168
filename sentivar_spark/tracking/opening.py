"""Judging a curve's first cells by those that follow, since people often start collecting because of an event."""

import numpy as np
from scipy.special import stdtrit

from sentivar_spark.tracking.baseline import Baseline
from sentivar_spark.tracking.changepoints import best_ramp
from sentivar_spark.tracking.curves import FEWEST_CELLS

FALSE_ALARMS = 0.002  # The probability that a given calm opening stands out, over the three sentiments and both signs
SMALLEST_DIFFERENCE = 0.08  # The least difference in a share between an opening and what follows
FREEDOM_PER_CELL = 1.6  # Each sentiment's noise is averaged with all three's, which gives this much freedom.
PATIENCE = 3  # An opening is judged anew with each cell of this many cycles.


def opening_length(baseline: Baseline, count: int) -> int:
    """Return how many of the first `count` cells stand out from the rest of them, which is less than a cycle, or 0.

    The noise is estimated from the rest alone. Cells that only begin a long slope don't stand out.
    """
    cells = baseline.cells
    if not FEWEST_CELLS < count <= PATIENCE * cells.cycle:
        return 0
    values, sampling = baseline.values[:count], baseline.sampling[:count]
    ramp = best_ramp(values, baseline.variance(np.arange(count)), cells.cycle)
    length = (ramp.start + ramp.end + 1) // 2
    if ramp.end >= cells.cycle or count - length < max(length, FEWEST_CELLS):
        return 0
    rest = values[length:]
    excess = np.maximum(rest.var(axis=0, ddof=1) - sampling[length:].mean(), 0)
    variance = sampling + (excess + excess.mean()) / 2
    means, errors = [], np.zeros(3)
    for part in (slice(length), slice(length, count)):
        weights = 1 / variance[part]
        means.append((weights * values[part]).sum(axis=0) / weights.sum(axis=0))
        errors += 1 / weights.sum(axis=0)
    threshold = stdtrit(FREEDOM_PER_CELL * (len(rest) - 1), 1 - FALSE_ALARMS / 6)
    is_sure = np.abs(means[0] - means[1]) > threshold * np.sqrt(errors)
    is_large = np.abs(cells.rises(list(range(length)), list(range(length, count)))) >= SMALLEST_DIFFERENCE
    return length if (is_sure & is_large).any() else 0
