"""The numbers behind the page's charts, as JSON for its script.

Times are on the zone's wall clock, and a missing bucket is a gap.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pyarrow as pa

from sentivar_spark.schema.facets import Facet
from sentivar_spark.schema.reasons import BucketCount
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.segments import Segment
from sentivar_spark.schema.summary import Summary, TargetSummary
from sentivar_spark.schema.variations import Variation

Row = dict[str, object]
STRAY = 0.05  # Buckets at the ends with less than this part of the usual volume start out of view.


class Bar(NamedTuple):
    """The place and the length of a bar, in percent of the width."""

    left: float
    width: float


class Charts:
    """The `series`, `dynamics` and `segment_series` tables of a run, from which the templates ask for each chart."""

    def __init__(
        self, summary: Summary, series: pa.Table | None, dynamics: pa.Table | None, segments: pa.Table | None = None
    ) -> None:
        self.zone, self.last = (
            ZoneInfo(summary.settings.timezone),
            summary.last_bucket if isinstance(summary, TargetSummary) else None,
        )
        self.ends: dict[datetime, datetime] = {}
        self.series: dict[str, dict[datetime, list[int]]] = defaultdict(dict)
        self.words: dict[tuple[str, int], dict[datetime, list[int]]] = defaultdict(dict)
        self.stars: dict[str, dict[datetime, list[float]]] = defaultdict(dict)
        self.segments: dict[tuple[str, str, str], dict[datetime, list[int]]] = defaultdict(dict)
        for row in series.to_pylist() if series else ():
            self.ends[row["bucket"]] = row["end"]
            _counts(self.series[row["target"]], row["bucket"])[SENTIMENTS.index(row["sentiment"])] = row["posts"]
            if row.get("rated"):
                self.stars[row["target"]][row["bucket"]] = [round(row["stars"], 3)]
        for row in segments.drop_columns("stars").drop_null().to_pylist() if segments else ():
            own = self.segments[row["target"], row["column"], row["value"]]
            own[row["bucket"]] = [row[f"{sentiment}_posts"] for sentiment in SENTIMENTS]
        for row in dynamics.to_pylist() if dynamics else ():
            own = self.words[row.get("variation", row["target"]), row["facet"]]
            _counts(own, row["bucket"])[SENTIMENTS.index(row["sentiment"])] = row["words"]

    def curves(self, target: str, variations: list[Variation]) -> Row:
        """Return the chart of a target's posts of each sentiment, with its variations."""
        counts = self.series[target]
        spans = [self._span(own) | {"id": own.variation, "number": at} for at, own in enumerate(variations, 1)]
        return {
            "kind": "curves",
            **self._points(counts),
            "spans": spans,
            "view": self._view(target),
            "unfinished": self._unfinished(),
        }

    def rating(self, target: str, variations: list[Variation]) -> Row | None:
        """Return the chart of a target's mean rating, or None if it has none in two buckets."""
        stars = self.stars[target]
        return (
            {
                "kind": "rating",
                "view": self._view(target),
                **self._points(stars),
                "spans": list(map(self._span, variations)),
            }
            if len(stars) > 1
            else None
        )

    def segment(self, segment: Segment) -> Row | None:
        """Return the chart of a segment's posts of each sentiment, or None if it has them in only one bucket."""
        counts = self.segments[segment.target, segment.column, segment.value]
        return {"kind": "curves", **self._points(counts), "spans": []} if len(counts) > 1 else None

    def timeline(self, points: list[BucketCount], variation: Variation | None = None) -> Row:
        """Return the chart of a story's posts, or of a reason's with its variation."""
        counts = {point.bucket: [point.posts] for point in points}
        return {"kind": "timeline", **self._points(counts), "spans": [self._span(variation)] if variation else []}

    def dynamics(self, facet: Facet, variation: Variation | None = None) -> Row | None:
        """Return the chart of a facet's tagged words, or None if it has only one bucket."""
        counts = self.words[variation.variation if variation else facet.target, facet.facet]
        spans, unfinished = ([self._span(variation)], None) if variation else ([], self._unfinished())
        chart = {"kind": "dynamics", **self._points(counts), "spans": spans, "unfinished": unfinished}
        return chart if len(counts) > 1 else None

    def _view(self, target: str) -> list[str]:
        counts = self.series[target]
        usual = median(map(sum, counts.values()))
        busy = [start for start, own in counts.items() if sum(own) >= STRAY * usual]
        return [self._local(min(busy)), self._local(self.ends[max(busy)])]

    def _points(self, counts: Mapping[datetime, Sequence[float]]) -> Row:
        """Put each bucket's counts at its middle, with an empty point for each gap."""
        points: list[tuple[str, Sequence[float] | None]] = []
        previous_end = None
        for start in sorted(counts):
            if previous_end and previous_end != start:
                points.append((self._local(previous_end), None))
            previous_end = self.ends[start]
            points.append((self._local(start + (previous_end - start) / 2), counts[start]))
        return {"points": points}

    def _span(self, variation: Variation) -> Row:
        return {
            "start": self._local(variation.start),
            "end": self._local(variation.end),
            "sentiment": variation.sentiment,
            "kind": variation.kind,
        }

    def _unfinished(self) -> Row | None:
        return (
            {"start": self._local(self.last.start), "end": self._local(self.last.end)}
            if self.last and self.last.provisional
            else None
        )

    def _local(self, time: datetime) -> str:
        return f"{time.astimezone(self.zone):%Y-%m-%d %H:%M}"


def waterfall(steps: Iterable[float]) -> list[Bar]:
    """Return a bar for each step that starts where the last one ended, and then one for their sum."""
    levels = [0.0, *accumulate(steps)]
    return _bars([*pairwise(levels), (0, levels[-1])])


def side_by_side(values: Iterable[float]) -> list[Bar]:
    return _bars([(0, value) for value in values])


def _bars(spans: list[tuple[float, float]]) -> list[Bar]:
    low = min((min(span) for span in spans), default=0)
    scale = 100 / max(max((max(span) for span in spans), default=0) - low, 0.1)
    return [Bar(round((min(span) - low) * scale, 1), round(abs(span[1] - span[0]) * scale, 1)) for span in spans]


def _counts(by_bucket: dict[datetime, list[int]], bucket: datetime) -> list[int]:
    return by_bucket.setdefault(bucket, [0] * len(SENTIMENTS))
