"""A target's curve of sentiment counts, and the pooling of its thin buckets into cells that can be tested."""

from typing import NamedTuple

import numpy as np

CYCLES = {"hour": 24, "day": 7, "week": 8}  # The number of buckets in a baseline
FULL_CELL = 20  # Buckets are pooled up to this many posts. More would steady the shares, and blur the dates.
SMALLEST_CELL = 10  # Thin buckets that a full one cuts short are still a cell if they have this many posts.
REACH = 4  # A cell covers at most this many cycles, and a longer gap can part a curve into eras.
FEWEST_CELLS = 3  # A baseline needs this many cells.


class Curve(NamedTuple):
    """A curve holds the sentiment counts of one target's non-empty buckets, in order of time."""

    counts: np.ndarray  # Shape (buckets, sentiments)
    places: np.ndarray  # Each bucket's distance in buckets from the first, which shows where empty ones were left out
    phases: np.ndarray  # Each bucket's hour of the day or day of the week. Weekly buckets have no recurring phase.
    cycle: int  # The number of buckets in a baseline

    @property
    def posts(self) -> np.ndarray:
        return self.counts.sum(axis=1)


class Cells(NamedTuple):
    """The cells of a curve are what is tested: each is a bucket with enough posts, or adjacent thin buckets pooled."""

    counts: np.ndarray  # Shape (cells, sentiments)
    rows: list[list[int]]  # Each cell's rows of the curve
    starts: np.ndarray  # The place of each cell's first bucket
    ends: np.ndarray  # The place after its last bucket
    phases: np.ndarray  # Each cell's phase, numbered from 0. A pooled cell shares its phase with no other.
    cycle: int

    def shares(self, cells: list[int]) -> np.ndarray:
        """Return each sentiment's share of the posts in some cells."""
        counts = self.counts[cells].sum(axis=0)
        return counts / counts.sum()

    def rises(self, before: list[int], during: list[int]) -> np.ndarray:
        """Return the change in each sentiment's share from some cells to others."""
        return self.shares(during) - self.shares(before)


def eras(curve: Curve) -> list[Cells]:
    """Return a curve's cells, in parts that are judged apart. Most curves have one part.

    Less than a cycle of cells, followed by a long gap, is taken for stray dates and is no baseline for what follows.
    """
    parts: list[list[list[int]]] = []
    for rows in _pooled(curve):
        is_after_gap = parts and curve.places[rows[0]] - curve.places[parts[-1][-1][-1]] > REACH * curve.cycle
        if not parts or (is_after_gap and len(parts[-1]) < curve.cycle):
            parts.append([])
        parts[-1].append(rows)
    return [_cells(curve, part) for part in parts]


def tested_rows(curve: Curve) -> list[int]:
    """Return the rows of the buckets that are in a cell, and have enough other cells to be compared with."""
    return [row for cells in eras(curve) if len(cells.rows) > FEWEST_CELLS for rows in cells.rows for row in rows]


def _pooled(curve: Curve) -> list[list[int]]:
    """Return the rows of each cell. A cell is closed without looking ahead, so later buckets never change it."""
    posts, places = curve.posts.tolist(), curve.places.tolist()
    cells: list[list[int]] = []
    pool: list[int] = []
    for row, size in enumerate(posts):
        is_full = size >= FULL_CELL
        is_cut_short = is_full or (pool and places[row] - places[pool[0]] >= REACH * curve.cycle)
        if is_cut_short and sum(posts[at] for at in pool) >= SMALLEST_CELL:
            cells.append(pool)
            pool = []
        pool = [row] if is_full else [at for at in [*pool, row] if places[row] - places[at] < REACH * curve.cycle]
        if sum(posts[at] for at in pool) >= FULL_CELL:
            cells.append(pool)
            pool = []
    return cells


def _cells(curve: Curve, rows: list[list[int]]) -> Cells:
    phases = [curve.phases[own[0]] if len(own) == 1 else -1 - cell for cell, own in enumerate(rows)]
    return Cells(
        counts=np.array([curve.counts[own].sum(axis=0) for own in rows]),
        rows=rows,
        starts=curve.places[[own[0] for own in rows]],
        ends=curve.places[[own[-1] for own in rows]] + 1,
        phases=np.unique(phases, return_inverse=True)[1],
        cycle=curve.cycle,
    )
