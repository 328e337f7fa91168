"""The health of the feed of posts, judged from the numbers of posts that all the targets have in each bucket."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from sentivar_spark.schema.tracking import FeedWarning, WarningKind
from sentivar_spark.schema.variations import Variation
from sentivar_spark.schema.windows import Clock
from sentivar_spark.tracking import volumes
from sentivar_spark.tracking.curves import CYCLES
from sentivar_spark.tracking.volumes import Fault

LIVE = timedelta(days=7)  # A feed is live if it has had a post since this long before the first run on it.
LATE = timedelta(days=2)  # Posts may arrive this late, as a nightly export's do, before a live feed counts as silent.


class Watch(NamedTuple):
    """A watch is the time for which runs have followed a feed. It tells a feed that stopped from an archive."""

    since: datetime  # When the earliest earlier run on these posts was made
    now: datetime


def feed_warnings(
    series: pd.DataFrame, clock: Clock, records: Mapping[datetime, int] | None = None, watch: Watch | None = None
) -> list[FeedWarning]:
    """Return the warnings about a `series` table, in order of time.

    `records` has the number of records read in each bucket, kept or not, since a limit on an export applies to those.
    """
    if series.empty:
        return []
    feed, cycle = _Feed(series, clock), CYCLES[clock.bucket]
    total = feed.posts.sum(axis=1)
    jumps = list(volumes.jumps(feed.posts, cycle))
    aftermaths = [jump._replace(end=jump.start + cycle) for jump in jumps]  # Until then the old volume is the usual.
    cuts = list(volumes.cuts(feed.by_place(records), cycle)) if records else []
    shared: dict[WarningKind, list[Fault]] = {
        "gap": list(volumes.gaps(total, cycle)),
        "jump": jumps,
        "surge": _apart(volumes.surges(feed.posts, cycle), aftermaths, cycle),
        "cut": cuts + _apart(volumes.cuts(total, cycle), cuts, cycle),
        "silence": feed.silence(total, watch) if watch else [],
    }
    warnings = [feed.warning(kind, None, fault) for kind, faults in shared.items() for fault in faults]
    for target, posts in feed.posts.items() if len(feed.posts.columns) > 1 else []:
        posts = posts[posts > 0]
        own: dict[WarningKind, Iterable[Fault]] = {
            "gap": volumes.gaps(posts, cycle),
            "cut": volumes.cuts(posts, cycle),
            "silence": volumes.silence(posts, int(total.index[-1]), cycle),  # The last bucket may be unfinished.
        }
        for kind, faults in own.items():
            known = [] if kind == "silence" else shared[kind]
            warnings += [feed.warning(kind, target, fault) for fault in _apart(faults, known, cycle)]
    return sorted(warnings, key=lambda warning: (warning.start, warning.kind, warning.target or ""))


def coinciding(variation: Variation, warnings: Iterable[FeedWarning], clock: Clock) -> list[FeedWarning]:
    """Return the warnings that could account for a variation: those during a spike, or at the start of a change.

    A fault also counts just before, and a jump in volume at any time in a drift.
    """
    step = timedelta(seconds=clock.step)

    def coincides(warning: FeedWarning) -> bool:
        is_whole = variation.kind == "spike" or (variation.kind, warning.kind) == ("drift", "jump")
        end = variation.end if is_whole else variation.start + step
        aftermath = step * (1.5 if warning.buckets > 1 or warning.kind == "jump" else 0.5)
        return warning.start < end and variation.start < warning.end + aftermath

    return [warning for warning in warnings if warning.target in (None, variation.target) and coincides(warning)]


class _Feed:
    """A feed has each target's number of posts in each bucket that has any, and the times of those buckets."""

    def __init__(self, series: pd.DataFrame, clock: Clock) -> None:
        self.clock, self.origin = clock, series["bucket"].min()
        placed = series.assign(place=self._places(series["bucket"]))
        self.posts = placed.groupby(["place", "target"])["posts"].sum().unstack(fill_value=0)
        edges = placed.groupby("place")[["bucket", "end"]].first()
        self.edges = edges["bucket"].combine_first(edges["end"].set_axis(edges.index + 1))

    def by_place(self, counts: Mapping[datetime, int]) -> pd.Series:
        """Return the counts of the buckets that aren't empty, in order and by place."""
        posts = pd.Series(list(counts.values()), self._places(pd.Series(pd.to_datetime(list(counts), utc=True))))
        return posts[posts > 0].sort_index()

    def silence(self, total: pd.Series, watch: Watch) -> list[Fault]:
        """Return the whole buckets since the newest post, if the feed was live and they are far too many."""
        newest = self.edges.iloc[-1]
        if newest < watch.since - LIVE or watch.now - newest < LATE:
            return []
        end = int(self.edges.index[-1] + (watch.now - newest).total_seconds() // self.clock.step)
        return list(volumes.silence(total, end, CYCLES[self.clock.bucket]))

    def warning(self, kind: WarningKind, target: str | None, fault: Fault) -> FeedWarning:
        """Return a fault with times in place of places."""
        start, end, (buckets, posts, usual) = self._time(fault.start), self._time(fault.end), fault[2:]
        return FeedWarning(kind=kind, target=target, start=start, end=end, buckets=buckets, posts=posts, usual=usual)

    def _places(self, times: pd.Series) -> np.ndarray:
        return np.rint((times - self.origin).dt.total_seconds() / self.clock.step).to_numpy(int)

    def _time(self, place: int) -> datetime:
        """Return the start of a bucket, counting on the wall clock from the nearest known one before it."""
        at = max(self.edges.index.searchsorted(place, "right") - 1, 0)
        zone = UTC if self.clock.bucket == "hour" else ZoneInfo(self.clock.timezone)
        later = timedelta(seconds=int(place - self.edges.index[at]) * self.clock.step)
        return (self.edges.iloc[at].to_pydatetime().astimezone(zone) + later).astimezone(UTC)


def _apart(faults: Iterable[Fault], known: list[Fault], slack: int) -> list[Fault]:
    """Return the faults that don't touch a known one, or that are over `slack` buckets longer than it."""

    def is_told(fault: Fault, other: Fault) -> bool:
        touches = fault.start <= other.end and other.start <= fault.end
        return touches and fault.buckets <= other.buckets + slack

    return [fault for fault in faults if not any(is_told(fault, other) for other in known)]
