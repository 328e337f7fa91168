"""How a curve's shifts relate: which undoes which, and so when a step ends and what is a recovery or a relapse."""

from sentivar_spark.schema.variations import Course
from sentivar_spark.tracking.curves import Cells
from sentivar_spark.tracking.shifts import NEGATIVE, Shift

UNDONE = 0.5  # A shift is undone when less than this part of it is left.
RELAPSE_WITHIN = 8  # A rise in negative posts is a relapse only within this many cycles of their fall.


def undoes(cells: Cells, later: Shift, earlier: Shift) -> bool:
    """Return whether a shift takes the three shares most of the way back to where they were before an earlier one."""
    move, left = cells.rises(earlier.before, earlier.during), cells.rises(earlier.before, later.during)
    return cells.rises(later.before, later.during) @ move < 0 and left @ move < UNDONE * move @ move


def course(cells: Cells, shift: Shift, earlier: list[Shift]) -> Course | None:
    """Return whether a shift is a recovery or a relapse, given the steps, drifts and opening event before it."""
    rises = cells.rises(shift.before, shift.during)
    was, now = cells.shares(shift.before), cells.shares(shift.during)
    moves = [move for own in earlier if (move := _negative_move(cells, own))]
    if not shift.is_sure or shift.is_opening:
        return None
    if rises.argmin() == NEGATIVE and (shift.kind != "spike" or shift.is_ongoing):
        follows_rise = bool(moves) and moves[-1][1] > 0
        return "recovery" if follows_rise or was.argmax() == NEGATIVE != now.argmax() else None
    if shift.sentiment == NEGATIVE and moves:
        when, fall = moves[-1]
        is_soon = cells.starts[shift.first] - cells.ends[when] <= RELAPSE_WITHIN * cells.cycle
        return "relapse" if is_soon and rises[NEGATIVE] > -fall / 3 > 0 else None
    return None


def _negative_move(cells: Cells, shift: Shift) -> tuple[int, float] | None:
    """Return the cell by which a shift had moved the negative share, and by how much, if that share led the move."""
    rises = cells.rises(shift.before, shift.during) * (-1 if shift.is_opening else 1)
    is_led = NEGATIVE in (rises.argmin(), rises.argmax())
    return (shift.during[0], float(rises[NEGATIVE])) if is_led else None
