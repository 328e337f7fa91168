"""Detection of a curve's shifts. The cells are judged in order, so new data never undoes a verdict."""

from collections.abc import Iterator

import numpy as np

from sentivar_spark.tracking.baseline import Baseline
from sentivar_spark.tracking.courses import course, undoes
from sentivar_spark.tracking.curves import Cells, Curve, eras
from sentivar_spark.tracking.lasting import Lasting
from sentivar_spark.tracking.opening import opening_length
from sentivar_spark.tracking.shifts import NEGATIVE, POSITIVE, Anchor, Shift
from sentivar_spark.tracking.spikes import Spikes

PAPER_RISE = 1.5  # Tan et al.'s threshold on the ratio of a share to the previous bucket's
STANDING = 8  # How many of the latest steps and drifts a shift can undo, or be a recovery from


def detect(curve: Curve) -> Iterator[Shift]:
    """Yield a curve's spikes, steps and drifts, in order of their starts."""
    parts = eras(curve)
    for cells in parts:
        tracker = _Tracker(cells)
        for cell in range(len(cells.rows)):
            tracker.see(cell)
        for shift in sorted(tracker.shifts(), key=lambda shift: (shift.first, shift.anchor)):
            shift = _in_rows(cells, shift)
            if shift.is_ongoing and cells is parts[-1]:
                yield shift._replace(last=len(curve.counts) - 1)
            else:
                yield shift._replace(is_ongoing=False)


def detect_as_paper(curve: Curve) -> Iterator[Shift]:
    """Yield shifts by Tan et al.'s rule (section 4.1): the positive or negative share rises by more than half.

    The window before a shift reaches back until it has twice as many posts of that sentiment as the shift has.
    """
    shares = curve.counts / curve.posts[:, None]
    for sentiment in (NEGATIVE, POSITIVE):
        share, counts = shares[:, sentiment], curve.counts[:, sentiment]
        rose = 1 + np.flatnonzero(
            (share[1:] > PAPER_RISE * share[:-1]) & (share[:-1] > 0) & (np.diff(curve.places) == 1)
        )
        for during in np.split(rose, 1 + np.flatnonzero(np.diff(rose) > 1)) if len(rose) else []:
            first, last = int(during[0]), int(during[-1])
            needed = 1 + np.searchsorted(np.cumsum(counts[:first][::-1]), 2 * counts[during].sum())
            yield Shift(
                sentiment,
                list(range(max(first - needed, 0), first)),
                during.tolist(),
                first,
                last,
                Anchor(first, sentiment),
            )


class _Tracker:
    """A tracker passes each cell to the detectors, and hands a shift from one to the other so that it is told once."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self.baseline = cells, Baseline(cells)
        self.spikes, self.lasting = Spikes(self.baseline), Lasting(self.baseline)
        self.opening: list[Shift] = []  # The opening event, if there was one
        self.is_untouched = True  # Whether no sure shift has been found yet
        self.ends: dict[int, int] = {}  # The last cell of each step that was undone, by its place among the settled
        self.passed: list[Shift] = []  # The finished spikes, each with the course that it had when it ended

    def see(self, cell: int) -> None:
        """Judge the next cell."""
        for calm in self.spikes.see(cell, self.lasting.slope()):
            self.lasting.see(calm, self._suspect())
            self._drop_suspect()
        if self.lasting.change or any(spike.is_sure for spike in self.spikes.ongoing):
            self.is_untouched = False
        if self.is_untouched and (length := opening_length(self.baseline, cell + 1)):
            self._open(length, cell + 1)
        self.passed += map(self._with_course, self.spikes.finished[len(self.passed) :])
        if spike := self.spikes.take_lasting():
            self.lasting.adopt(spike)
        self._end_steps()

    def shifts(self) -> list[Shift]:
        """Return all the shifts so far."""
        lasting = []
        for number, shift in enumerate(self.lasting.settled):
            if shift.kind == "step":
                shift = shift._replace(last=self.ends.get(number, shift.last), is_ongoing=number not in self.ends)
            lasting.append(shift)
        if self.lasting.change:
            lasting.append(self.lasting.change._replace(is_ongoing=True))
        earlier = self.opening + lasting
        lasting = [
            shift._replace(course=course(self.cells, shift, earlier[:number][-STANDING:]))
            for number, shift in enumerate(lasting, len(self.opening))
        ]
        return [*self.opening, *self.passed, *map(self._with_course, self.spikes.ongoing), *lasting]

    def _with_course(self, spike: Shift) -> Shift:
        earlier = [*self.opening, *self.lasting.settled[-STANDING:], *filter(None, [self.lasting.change])]
        return spike._replace(course=course(self.cells, spike, earlier))

    def _suspect(self) -> Shift | None:
        run = self.spikes.run
        return run.shift if run and not run.shift.is_sure else None

    def _drop_suspect(self) -> None:
        """Take a doubtful spike from the spike detector if it has become the start of a change."""
        suspect, change = self._suspect(), self.lasting.change
        if suspect and change and suspect.anchor == change.anchor:
            self.spikes.run = None

    def _open(self, length: int, count: int) -> None:
        """Report that the first cells stand out: as an event, unless it is negative posts that rose after them."""
        first, rest = list(range(length)), list(range(length, count))
        rises, self.is_untouched = self.cells.rises(rest, first), False
        self.baseline.relearn(rest)
        if rises.argmin() == NEGATIVE:
            self.spikes.adopt(Shift(NEGATIVE, first, rest, length, count - 1, Anchor(count - 1, NEGATIVE)))
            self.lasting.stretch = list(first)
            return
        anchor = Anchor(0, int(rises.argmax()))
        own_rises = np.array([self.cells.rises(rest, [cell])[anchor.sentiment] for cell in first])
        start = int(np.argmax(own_rises > rises.max() / 2))  # The event may have begun in the second or third cell.
        event = Shift(anchor.sentiment, rest, first[start:], start, length - 1, anchor, is_opening=True)
        self.opening = [self.baseline.measured(event)]
        self.spikes.calm, self.lasting.stretch = rest[-self.cells.cycle :], list(rest)

    def _end_steps(self) -> None:
        """End the steps that the latest change undoes, halfway through that change."""
        change, settled = self.lasting.change, self.lasting.settled
        for number in range(max(len(settled) - STANDING, 0), len(settled)):
            step = settled[number]
            if change and step.kind == "step" and number not in self.ends and undoes(self.cells, change, step):
                self.ends[number] = max((change.first + change.last) // 2 - 1, step.during[-1])


def _in_rows(cells: Cells, shift: Shift) -> Shift:
    """Return a shift with rows of the curve in place of cells."""
    rows = cells.rows
    return shift._replace(
        before=[row for cell in shift.before for row in rows[cell]],
        during=[row for cell in shift.during for row in rows[cell]],
        first=rows[shift.first][0],
        last=rows[shift.last][-1],
        anchor=shift.anchor._replace(at=rows[shift.anchor.at][0]),
    )
