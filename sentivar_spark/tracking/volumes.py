"""Faults that show in the numbers of posts by bucket: gaps, silences, round counts, and changes that targets share."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

MISSING_POSTS = 30  # Empty buckets are a fault if this many posts were due in them. Fewer would flag thin curves.
NEARLY_EMPTY = 0.1  # A bucket counts as empty with this part of its usual posts,
BUSY = 100  # if it usually has this many.
NEARBY = 4  # What is usual is taken from this many cycles.
SHARED_JUMP = 2.0  # The least lasting change in volume that is a fault if every target has it
LONE_JUMP = 4.0  # The same if there is only one target, whose news can't be told from a fault except by lasting
SUDDEN = 1.7  # A jump changes the volume by this factor within two buckets, which steady growth doesn't.
SURGE = 4.0  # The least brief rise in volume that is a fault if every target has it
FEWEST_POSTS = 10  # A target has no say in whether a change is shared unless it has this many posts a bucket.
REPEATS = 3  # A small round count is a cut only if this many buckets have it, since one may by chance.


class Fault(NamedTuple):
    """A fault covers the places from `start` to `end`, which is exclusive. Its numbers are a `FeedWarning`'s."""

    start: int
    end: int
    buckets: int
    posts: int
    usual: int


def gaps(posts: pd.Series, cycle: int) -> Iterator[Fault]:
    """Yield the runs of empty or nearly empty buckets. `posts` has the non-empty buckets' counts, by place."""
    around = posts.rolling(2 * cycle + 1, center=True, min_periods=1).median()
    is_low = ((posts < NEARLY_EMPTY * around) & (around >= BUSY)).to_numpy()
    places = posts.index.to_numpy()[~is_low]
    for at in np.flatnonzero(np.diff(places) > 1):
        start, end = int(places[at]) + 1, int(places[at + 1])
        if posts.loc[start - cycle : end + cycle].max() * (end - start) < MISSING_POSTS:
            continue
        sides = (_due(posts, start, end, cycle, is_after) for is_after in (False, True))
        due = float(np.minimum(*sides).mean())
        left = posts.loc[start : end - 1].sum() / (end - start)
        if due * (end - start) >= MISSING_POSTS and left < NEARLY_EMPTY * due:
            neighbours = posts[places[max(at - 2, 0) : at + 4]]
            yield Fault(start, end, end - start, int(np.ceil(left)), round(neighbours.median()))


def silence(posts: pd.Series, end: int, cycle: int) -> Iterator[Fault]:
    """Yield the empty buckets from the last post to the place `end`, if many posts were due in them."""
    start = int(posts.index[-1]) + 1
    if end > start and (due := _due(posts, start, end, cycle, is_after=False).mean()) * (end - start) >= MISSING_POSTS:
        yield Fault(start, end, end - start, 0, round(due))


def cuts(posts: pd.Series, cycle: int) -> Iterator[Fault]:
    """Yield the runs of buckets whose count is too round for chance, as a limit on an export leaves it."""
    is_top = posts >= posts.rolling(2 * cycle + 1, center=True, min_periods=1).max()
    is_repeated = posts.map(posts[is_top].value_counts()) >= REPEATS
    is_cut = (posts % 5000 == 0) | (is_top & ((posts % 1000 == 0) | ((posts % 100 == 0) & is_repeated)))
    for count, own in posts[is_cut].groupby(posts[is_cut]):
        for run in _runs(own.index.to_numpy(), cycle):
            yield Fault(int(run[0]), int(run[-1]) + 1, len(run), int(count), 0)


def jumps(posts: pd.DataFrame, cycle: int) -> Iterator[Fault]:
    """Yield the sudden and lasting changes in volume, up or down, that all the targets (the columns) share."""
    is_alone = len(posts.columns) == 1
    before, after = _medians(posts, cycle)
    changes = [np.log((after + 0.5) / (before + 0.5))]
    if is_alone:  # The volume must also differ a cycle earlier and a cycle later, as it wouldn't around a big story.
        changes.append(np.log((after.shift(-cycle).fillna(after) + 0.5) / (before.shift(cycle).fillna(before) + 0.5)))
    has_say = np.maximum(before, after) >= FEWEST_POSTS
    total = np.log(posts.sum(axis=1))
    pairs = total.rolling(2).mean()
    suddenness = (pairs.shift(-1) - pairs.shift(1)).to_numpy()
    for sign in (1, -1):
        is_large = np.all([sign * own >= np.log(LONE_JUMP if is_alone else SHARED_JUMP) for own in changes], axis=0)
        is_shared = (is_large | ~has_say).all(axis=1) & (has_say.sum(axis=1) >= (1 if is_alone else 2))
        for run in _runs(np.flatnonzero(is_shared), cycle):
            at = run[np.argmax(sign * suddenness[run])]
            if sign * suddenness[at] >= np.log(SUDDEN):
                place = int(posts.index[at])
                yield Fault(place, place + 1, 1, round(after.iloc[at].sum()), round(before.iloc[at].sum()))


def surges(posts: pd.DataFrame, cycle: int) -> Iterator[Fault]:
    """Yield the runs of buckets in which two or more targets (the columns) all have many times their usual posts."""
    before, _ = _medians(posts, cycle)
    usual = np.maximum(before, posts.shift(cycle).fillna(0))
    has_say = np.maximum(usual, posts / SURGE) >= FEWEST_POSTS
    is_shared = ((posts >= SURGE * usual) | ~has_say).all(axis=1) & (has_say.sum(axis=1) >= 2)
    for run in _runs(np.flatnonzero(is_shared), 1):
        start, end = int(posts.index[run[0]]), int(posts.index[run[-1]]) + 1
        yield Fault(start, end, len(run), round(posts.iloc[run].sum(axis=1).mean()), round(before.iloc[run[0]].sum()))


def _due(posts: pd.Series, start: int, end: int, cycle: int, is_after: bool) -> np.ndarray:
    """Return how many posts were due in the first buckets of a gap, by the cycles on one side of it.

    That is the nearest cycle's median count, or less at an hour or a weekday that is usually quiet.
    """
    places, counts, reach = posts.index.to_numpy(), posts.to_numpy(), NEARBY * cycle
    side = np.arange(end, min(end + reach, places[-1] + 1)) if is_after else np.arange(start - reach, start)[::-1]
    side = side[side >= places[0]]
    rows = np.searchsorted(places, side)
    nearby = np.where(places[rows] == side, counts[rows], 0)
    level, overall = np.median(nearby[:cycle]), max(np.median(nearby), 1)
    alike = (nearby[side % cycle == place % cycle] for place in range(start, min(end, start + cycle)))
    return np.array([level * min(np.median(own) / overall, 1) if len(own) else level for own in alike])


def _medians(posts: pd.DataFrame, cycle: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the median count in the cycle before each bucket, and in the cycle that it starts."""
    medians = posts.rolling(cycle).median()
    return medians.shift(1), medians.shift(1 - cycle)


def _runs(numbers: np.ndarray, apart: int) -> list[np.ndarray]:
    """Split rising numbers wherever two are more than `apart` from each other."""
    return np.split(numbers, 1 + np.flatnonzero(np.diff(numbers) > apart)) if len(numbers) else []
