"""Finding steps and drifts: changes of level among the cells that are in no sure spike."""

import math
from bisect import bisect_left
from collections import deque

import numpy as np

from sentivar_spark.tracking.baseline import OUTLIER, Baseline
from sentivar_spark.tracking.changepoints import Ramp, best_ramp, best_split, squared_scores
from sentivar_spark.tracking.curves import FEWEST_CELLS
from sentivar_spark.tracking.shifts import Anchor, Shift

FALSE_ALARMS = 0.005  # A bound on the probability that a calm stretch shows a change, at any one look
SMALLEST_CHANGE = 0.05  # The least change in a share that is reported. Real curves wander by less all the time.
LONG_RAMP = 1.5  # A slope of this many cycles needs little evidence against a step. A shorter one needs more.
STRETCH = 2  # The levels before and after a change are taken from this many cycles, or more if those are too noisy.
PRECISE = 1.5  # They are too noisy unless the rise is this many times its margin.
BORROWED = 1 / 8  # A drift's level has at least this part of its length. More is steadier, and understates it.
SETTLED = 2  # A drift is over once its last level has held for this many cycles, and has clearly stopped moving.
CLEAR = 14.0  # The difference in χ² that makes that clear. Less ends drifts sooner, and cuts more of them in two.
SEQUEL = 0.25  # A clear move that goes on from a change, and is this part of its size or more, belongs to it.
HELD = 120  # A drift whose level has held for this many cells, and for as long as it took, is over in any case.
ON_TOP = 2.0  # A doubtful spike this many times as high as a change is an event on top of it, and not its start.
LEADING = 2 / 3  # A change keeps its sentiment while that rose by this part of the largest rise, so it seldom flips.
WANDERING_CYCLES = 26  # How far a curve wanders is learnt from this many cycles,
SUSPECT_CYCLES = 3  # less the latest ones, in which a drift would hide itself,
STEADY_CYCLES = 4  # and plus this many in which it is taken not to, which steady the estimate.
MEMORY = 400  # The most cells that are searched for a change. More would find slower drifts, and take longer.
LONGEST = 1500  # A drift is closed once it is fitted to this many cells, so that time stays linear.


class Lasting:
    """A detector of lasting changes is given the calm cells in order. It keeps refitting its latest change.

    That change is settled when its new level has held for long enough, or when another change follows.
    """

    def __init__(self, baseline: Baseline) -> None:
        self.baseline, self.cells, self.cycle = baseline, baseline.cells, baseline.cells.cycle
        self.long = round(LONG_RAMP * self.cycle)
        self.stretch: list[int] = []  # The calm cells since the last settled change
        self.settled: list[Shift] = []
        self.change: Shift | None = None  # The change that is still being refitted
        self.ramp = Ramp(0, 0)  # Its shape, in positions of the stretch
        self.found_at = 0  # The cell at which it was found
        self.moves: deque[float] = deque(maxlen=WANDERING_CYCLES)  # Squared z-scores from each cycle to the next

    @property
    def wandering(self) -> float:
        """How many times more the means of whole cycles vary than they would if the cells were independent."""
        known = list(self.moves)[:-SUSPECT_CYCLES]
        return max((STEADY_CYCLES + sum(known)) / (STEADY_CYCLES + len(known)), 1)

    def slope(self) -> np.ndarray | None:
        """Return the recent slope of the shares that the unsettled change raised, which a spike must exceed."""
        if not self.change:
            return None
        recent = self.stretch[self.ramp.start :][-3 * self.cycle :]
        if len(recent) < FEWEST_CELLS:
            return None
        return self.baseline.slope(recent) * (self.cells.rises(self.change.before, self.change.during) > 0)

    def see(self, cell: int, suspect: Shift | None) -> None:
        """Add a calm cell. If it shows a change in the direction of a doubtful spike, that `suspect` becomes it."""
        self.stretch.append(cell)
        if self.change and cell % (1 + (cell - self.found_at) // (2 * self.cycle)) == 0:  # Old changes move slowly.
            self._refit()
        if self.change and self._has_settled():
            self._settle()
        if not self.change:
            del self.stretch[:-MEMORY]
        level = self.stretch[self.ramp.end :][-MEMORY:]
        if len(level) < 2 * self.cycle:
            return
        at = np.array(level)
        values, variance = self.baseline.adjusted(at), self.baseline.variance(at)
        split = best_split(values, variance * self.wandering, self.cycle, self.baseline.freedom)
        if split.p_value < FALSE_ALARMS:
            self._consider(level, split.at, suspect)
        elif cell % self.cycle == 0:
            last_two = slice(-2 * self.cycle, None)
            move = squared_scores(values[last_two], variance[last_two], self.cycle).mean()
            self.moves.append(min(move, OUTLIER**2))

    def _consider(self, level: list[int], split: int, suspect: Shift | None) -> None:
        """Open a change in the last cells, which differ surely on both sides of `split`, if it is large and stays."""
        rises = self.cells.rises(level[:split], level[split:])
        sentiment = int(rises.argmax())
        anchor = Anchor(level[-1], sentiment, is_lasting=True)
        if suspect:
            rise, own = rises[suspect.sentiment], self.cells.rises(level[:split], suspect.during)[suspect.sentiment]
            anchor = suspect.anchor if rise > max(rises.max() / 4, own / ON_TOP) else anchor
        seed = Shift(sentiment, level[:split], level[split:], level[split], level[-1], anchor)
        kept = self.cells.rises(level[:split], level[-max(self.cycle // 2, FEWEST_CELLS) :])
        if kept @ rises < rises @ rises / 2 or np.abs(rises).max() < SMALLEST_CHANGE:
            return
        ramp = self._fit(seed, level, level[-1])
        change = self._described(seed, level, ramp)
        if change and np.abs(self.cells.rises(change.before, change.during)).max() >= SMALLEST_CHANGE:
            if self.change:
                del self.stretch[bisect_left(self.stretch, level[max(ramp.start, FEWEST_CELLS)]) :]
                self._refit()
                self._settle()
            self.stretch, self.change, self.ramp, self.found_at = level, change, ramp, level[-1]

    def adopt(self, spike: Shift) -> None:
        """Make a change of a spike that has lasted."""
        if self.change:
            self._settle()
        before = [cell for cell in self.stretch if cell < spike.first] or spike.before
        self.stretch, self.ramp = [*before, *spike.during], Ramp(len(before), len(before))
        self.change, self.found_at = spike._replace(kind="step"), spike.last
        self._refit()

    def _fit(self, change: Shift, stretch: list[int], found_at: int) -> Ramp:
        """Return the best ramp for a change, joined with a second one if the level clearly moves on after it."""
        at, latest = np.array(stretch), bisect_left(stretch, found_at)
        values, variance = self.baseline.adjusted(at), self.baseline.variance(at)
        direction = self.cells.rises(change.before, change.during)
        ramp = best_ramp(values, variance, self.long, direction, latest)
        if len(stretch) - ramp.end < self.cycle:
            return ramp
        rest = stretch[ramp.end :]
        more = best_ramp(values[ramp.end :], variance[ramp.end :], self.long, direction, SETTLED * self.cycle)
        first = self.cells.rises(stretch[: ramp.start], rest[: more.start])
        second = self.cells.rises(rest[: more.start], rest[more.end :])
        if more.gain > CLEAR and second @ first > SEQUEL * first @ first:
            return more._replace(start=ramp.start, end=ramp.end + more.end)
        may_go_on = more.gain > CLEAR / 2 and second @ first > SEQUEL / 2 * first @ first
        return ramp._replace(lead=more.lead) if may_go_on else ramp

    def _refit(self) -> None:
        """Fit the change to all the stretch. It keeps its last description if the new one shows no rise."""
        if self.change:
            ramp = self._fit(self.change, self.stretch, self.found_at)
            if change := self._described(self.change, self.stretch, ramp):
                self.change, self.ramp = change, ramp

    def _described(self, change: Shift, stretch: list[int], ramp: Ramp) -> Shift | None:
        """Return the change with this ramp's kind, dates and windows, or None if those don't show it.

        A level that has few cells or none, as at the end of an ongoing drift, borrows the nearest ones of the slope.
        """
        length = ramp.end - ramp.start
        is_drift = length >= self.cycle
        change = change._replace(
            kind="drift" if is_drift else "step", first=stretch[ramp.start], last=stretch[ramp.end]
        )
        overall = self.cells.rises(stretch[: ramp.start], stretch[ramp.end :])
        for widening in (1, 2, 4):
            size = widening * STRETCH * self.cycle
            borrowed = min(widening * math.ceil(length * BORROWED), length // 2) if is_drift else 0
            before = stretch[: max(ramp.start, borrowed)][-size:]
            during = stretch[min(ramp.end, len(stretch) - borrowed) if is_drift else ramp.start :][:size]
            rises = self.cells.rises(before, during)
            sentiment = change.sentiment if rises[change.sentiment] > LEADING * rises.max() else int(rises.argmax())
            change = self.baseline.measured(change._replace(sentiment=sentiment, before=before, during=during))
            agrees = rises @ overall > overall @ overall / 2
            if agrees and rises[sentiment] > PRECISE * (change.margin or 0):
                return change
        return change if agrees and rises[sentiment] > (change.margin or 0) / 2 else None

    def _has_settled(self) -> bool:
        held, length = len(self.stretch) - self.ramp.end, self.ramp.end - self.ramp.start
        if length < self.cycle:
            return held >= MEMORY
        has_stopped = held >= max(SETTLED * self.cycle, length / 4) and self.ramp.lead > CLEAR
        return has_stopped or held >= max(HELD, length) or len(self.stretch) >= LONGEST

    def _settle(self) -> None:
        """Stop refitting the change, and keep only the cells of its new level."""
        if self.change:
            self.settled.append(self.change)
        self.stretch = self.stretch[min(self.ramp.end, max(len(self.stretch) - FEWEST_CELLS, 0)) :]
        self.change, self.ramp = None, Ramp(0, 0)
