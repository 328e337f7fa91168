"""The record of a shift, as the detectors pass it around before it gets its dates and becomes a variation."""

from typing import NamedTuple

from sentivar_spark.schema.variations import Course, Kind

NEGATIVE, NEUTRAL, POSITIVE = range(3)


class Anchor(NamedTuple):
    """An anchor is where and in which sentiment a shift was first seen. It is never revised, so ids are made of it."""

    at: int
    sentiment: int
    is_lasting: bool = False  # Whether it was first seen as a step or a drift. A spike may start in the same cell.


class Shift(NamedTuple):
    """A shift is a rise in one sentiment's share. Its positions are cells in a detector, and then rows of the curve."""

    sentiment: int
    before: list[int]
    during: list[int]
    first: int
    last: int
    anchor: Anchor
    margin: float | None = None  # Half the width of the 95% confidence interval of the change in share
    is_sure: bool = True
    kind: Kind = "spike"
    is_ongoing: bool = False
    is_opening: bool = False
    course: Course | None = None
