"""Finding the runs of cells in which a sentiment's share is above the baseline of the cells just before."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtrit

from sentivar_spark.tracking.baseline import Baseline
from sentivar_spark.tracking.curves import FEWEST_CELLS
from sentivar_spark.tracking.shifts import NEGATIVE, Anchor, Shift

FALSE_ALARMS = 0.005  # The probability that a calm cell starts a sure spike, over the three sentiments together
SMALLEST_RISE = 0.03  # The least rise in share that starts a sure spike
SMALLEST_DOUBTFUL_RISE = 0.08  # The least rise in share that starts a doubtful spike
RAISED = 2.0  # A sure spike continues while its cells are this many standard errors above the baseline.
DOUBTFUL = 1.5  # A doubtful spike must be this many standard errors above the baseline,
BEYOND_SAMPLING = 3.0  # and this many if only sampling noise is counted.
PASSED = 1 / 3  # A spike is over once this part of its rise is left. More ends spikes sooner, and splits small steps.
DIP = 2.5  # One low cell doesn't end it, unless that is this many standard errors below the spike.
LULL = 3  # Doubtful rises with more cells than this between them are told apart.
HOLDING = 2 / 3  # A spike of over a cycle is lasting if its latest cells keep this part of its rise,
LONGEST = 3  # or in any case after this many cycles.
EARLY = 7  # Among this many first cells, a rise may be only the end of an opening event, or a first weekend,
SMALLEST_EARLY_RISE = 0.2  # so it is doubtful unless it is this large.


@dataclass
class Run:
    """A run is a spike that isn't over yet."""

    shift: Shift
    slope: np.ndarray | None  # The trend that it must stay above
    undecided: list[int] = field(default_factory=list)  # The cells since its last, neither raised nor back to normal
    lulls: list[int] = field(default_factory=list)  # The undecided cells that raised ones followed


class Spikes:
    """A spike detector is shown the cells in order, and judges each by earlier ones alone.

    A sure spike is one that a calm curve would rarely show, and it is kept out of the baseline. A doubtful one is too
    large for sampling noise but not for this curve's everyday swings, and its cells still count as calm.
    """

    def __init__(self, baseline: Baseline) -> None:
        self.baseline, self.cells = baseline, baseline.cells
        self.calm: list[int] = []  # The cells of the baseline
        self.finished: list[Shift] = []
        self.passed: set[int] = set()  # The cells of the finished spikes
        self.run: Run | None = None
        self.peak: Run | None = None  # A sure spike on top of the run

    @property
    def ongoing(self) -> list[Shift]:
        """The spikes that aren't over."""
        return [run.shift._replace(is_ongoing=True) for run in (self.run, self.peak) if run]

    def see(self, cell: int, slope: np.ndarray | None) -> list[int]:
        """Judge a cell, allowing for the `slope` of a drift, and return the cells that are now known to be calm."""
        calm = []
        if self.run and self.run.shift.is_sure:
            if self._takes(self.run, cell):
                self.baseline.learn(cell, self.calm, is_calm=False)
                return []
            calm = self.run.undecided
            self._finish()
            self.calm = [*self.calm, *calm][-self.cells.cycle :]
        new = self._opened(cell, self.calm, slope) if len(self.calm) >= FEWEST_CELLS else None
        is_calm = not (new and new.is_sure)
        if self.calm:
            is_outlier = new is not None and self._is_significant(self._scores(cell, self.calm, slope))[new.sentiment]
            self.baseline.learn(cell, self.calm, is_calm=not is_outlier)
        self._follow_doubtful(cell, new, slope)
        if is_calm:
            self.calm = [*self.calm, cell][-self.cells.cycle :]
        return [*calm, cell] if is_calm else calm

    def adopt(self, spike: Shift) -> None:
        """Follow a sure spike that was found elsewhere. It takes over the id of a doubtful one in its sentiment."""
        if self.run and self.run.shift.sentiment == spike.sentiment:
            spike, self.run = spike._replace(anchor=self.run.shift.anchor), None
        self._finish()
        self.run, self.calm = Run(self.baseline.measured(spike), None), spike.before

    def take_lasting(self) -> Shift | None:
        """Give up the sure spike that has lasted too long to be one, if there is one. It becomes the baseline."""
        if not self.run or not self.run.shift.is_sure or self.run.undecided:
            return None
        shift = self.run.shift._replace(during=sorted(self.run.shift.during + self.run.lulls))
        cycle = self.cells.cycle
        length = (self.cells.ends[shift.last] - self.cells.starts[shift.first]) / cycle
        if length <= 1 or len(self.run.shift.during) < FEWEST_CELLS:
            return None
        latest, whole = (self.cells.rises(shift.before, own) for own in (shift.during[-FEWEST_CELLS:], shift.during))
        if length <= LONGEST and latest[shift.sentiment] < HOLDING * whole[shift.sentiment]:
            return None
        self.calm, self.run, self.peak = shift.during[-cycle:], self.peak, None
        return self.baseline.measured(shift)

    def _opened(self, cell: int, before: list[int], slope: np.ndarray | None) -> Shift | None:
        """Return the one-cell spike that this cell makes against the cells `before`, or None if it makes none.

        Its sentiment is the one that rose most among those with a sure rise or, failing that, with a doubtful rise.
        """
        scores = self._scores(cell, before, slope)
        if scores.max() <= DOUBTFUL:
            return None
        rises = self.cells.rises(before, [cell])
        sure = self._is_significant(scores) & (rises >= SMALLEST_RISE)
        doubtful = sure | (
            (scores > DOUBTFUL)
            & (self.baseline.sampling_scores(cell, before) > BEYOND_SAMPLING)
            & (rises >= SMALLEST_DOUBTFUL_RISE)
            & ((cell >= EARLY) | (np.arange(3) == NEGATIVE))
        )
        sure &= (cell >= EARLY or rises >= SMALLEST_EARLY_RISE) & ~self.baseline.recurs(cell, before)
        risen = sure if sure.any() else doubtful
        if not risen.any():
            return None
        sentiment = int(np.argmax(rises * risen))
        return Shift(sentiment, before, [cell], cell, cell, Anchor(cell, sentiment), is_sure=bool(sure.any()))

    def _is_significant(self, scores: np.ndarray) -> np.ndarray:
        return scores > stdtrit(self.baseline.freedom, 1 - FALSE_ALARMS / 3)

    def _scores(self, cell: int, before: list[int], slope: np.ndarray | None) -> np.ndarray:
        """Return a cell's scores against the level of `before` or its trend, whichever is higher."""
        return self.baseline.scores(cell, before, None if slope is None else np.maximum(slope, 0))

    def _follow_doubtful(self, cell: int, new: Shift | None, slope: np.ndarray | None) -> None:
        """Let a new spike extend a doubtful run of its sentiment, or else start a run of its own."""
        run = self.run
        if run and self._is_near(run, cell) and cell - run.shift.first < LONGEST * self.cells.cycle:
            if new and self._joins(run, new):
                self._extend(run, cell)
                run.shift = run.shift._replace(is_sure=new.is_sure)
                return
            if not new and self._is_undecided(run, cell):
                run.undecided.append(cell)
                return
        self._finish()
        if new:
            undisturbed = [at for at in new.before if at not in self.passed]
            if len(undisturbed) >= FEWEST_CELLS and self.cells.rises(undisturbed, [cell])[new.sentiment] > 0:
                new = new._replace(before=undisturbed)
            self.run = Run(self.baseline.measured(new), slope)

    def _joins(self, run: Run, new: Shift) -> bool:
        """Return whether a new spike is more of a doubtful run. A sure one would be diluted by much weaker cells."""
        if new.sentiment != run.shift.sentiment:
            return False
        if new.is_sure:
            return not run.undecided and not self._is_jump(run, new.first, new.sentiment)
        return len(run.undecided) <= LULL

    def _takes(self, run: Run, cell: int) -> bool:
        """Return whether a cell belongs to a sure run, as one of its own, one of a peak on it, or an undecided one."""
        if not self._is_near(run, cell):
            return False
        if self.peak and self._is_raised(self.peak, cell):
            self._extend(self.peak, cell)
            run.shift = run.shift._replace(last=cell)
            return True
        self._finish_peak()
        if not self._is_raised(run, cell):
            other = self._opened(cell, run.shift.before, run.slope)
            is_overtaken = other and other.is_sure and self._is_jump(run, cell, other.sentiment)
            if is_overtaken or not self._is_undecided(run, cell):
                return False
            run.undecided.append(cell)
        elif run.undecided and self._is_jump(run, cell, run.shift.sentiment):
            return False
        elif not run.undecided and (peak := self._peak(run, cell)):
            self.peak, run.shift = peak, run.shift._replace(last=cell)
        else:
            self._extend(run, cell)
        return True

    def _peak(self, run: Run, cell: int) -> Run | None:
        """Return the sure spike that a cell makes even when the run itself, with its trend, is the baseline."""
        own = run.shift.during[-self.cells.cycle :]
        slope = self.baseline.slope(own) if len(own) >= FEWEST_CELLS else None
        peak = self._opened(cell, own, slope)
        if not peak or not peak.is_sure:
            return None
        if peak.sentiment == run.shift.sentiment and slope is None:  # It is still building.
            return None
        is_new_high = self._scores(cell, run.shift.before, None)[peak.sentiment] > RAISED
        return Run(self.baseline.measured(peak), slope) if is_new_high else None

    def _is_jump(self, run: Run, cell: int, sentiment: int) -> bool:
        """Return whether a sentiment is raised in a cell even when the run itself is the baseline."""
        return self._scores(cell, run.shift.during, None)[sentiment] > RAISED

    def _is_near(self, run: Run, cell: int) -> bool:
        """Return whether less than half a cycle of buckets is missing between a run and this cell."""
        gap = self.cells.starts[cell] - self.cells.ends[cell - 1]
        return gap < max(self.cells.cycle / 2, self.cells.ends[cell] - self.cells.starts[cell])

    def _is_raised(self, run: Run, cell: int) -> bool:
        return self._scores(cell, run.shift.before, run.slope)[run.shift.sentiment] > RAISED

    def _is_undecided(self, run: Run, cell: int) -> bool:
        """Return whether the cells since a run's last keep much of its move, or are one dip that may be noise."""
        shift = run.shift
        move, kept = (self.cells.rises(shift.before, own) for own in (shift.during, [*run.undecided, cell]))
        patience = self.cells.cycle * (1 if shift.is_sure else 2)  # A small step takes longer to show.
        is_kept = kept[shift.sentiment] > 0 and kept @ move > PASSED * move @ move
        may_be_dip = not run.undecided and self._scores(cell, shift.during, None)[shift.sentiment] > -DIP
        return len(run.undecided) < patience and (is_kept or may_be_dip)

    def _extend(self, run: Run, cell: int) -> None:
        run.shift = self.baseline.measured(run.shift._replace(during=[*run.shift.during, cell], last=cell))
        run.lulls, run.undecided = run.lulls + run.undecided, []

    def _finish(self) -> None:
        self._finish_peak()
        if self.run:
            self.finished.append(self.run.shift)
            self.passed.update(self.run.shift.during)
        self.run = None

    def _finish_peak(self) -> None:
        if self.peak:
            self.finished.append(self.peak.shift)
        self.peak = None
