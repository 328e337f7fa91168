"""Series → variations, each with the one pair of windows that its shares, fits and sizes all use."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.sentiment import SENTIMENTS
from sentivar_spark.tables import VARIATIONS
from sentivar_spark.tracking.baseline import Curve
from sentivar_spark.tracking.detection import Shift, detect, detect_as_paper
from sentivar_spark.tracking.series import SECONDS

CYCLES = {"hour": 24, "day": 7, "week": 8}


def variations_in(series: pa.Table, bucket: str, timezone: str, as_paper: bool) -> pa.Table:
    """The variations of a `series` table, largest first. One that isn't `sure` still needs a reason to confirm it."""
    rows = []
    for target, own in series.to_pandas().groupby("target"):
        counts = own.pivot(index=["bucket", "end"], columns="sentiment", values="posts")[list(SENTIMENTS)].sort_index()
        starts = counts.index.get_level_values("bucket").tz_convert(timezone)
        places = np.rint((starts - starts[0]).total_seconds() / SECONDS[bucket]).to_numpy(int)
        phases = {"hour": starts.hour, "day": starts.weekday, "week": places}[bucket]
        curve = Curve(counts.to_numpy(), places, np.asarray(phases), CYCLES[bucket])
        rows += [_row(target, counts, shift) for shift in (detect_as_paper if as_paper else detect)(curve)]
    rows.sort(key=lambda row: (-row["points"], row["variation"]))
    return pa.Table.from_pylist(rows, VARIATIONS)


def near_variations(variations: Iterable[dict[str, Any]]) -> Callable[[pa.RecordBatch], pa.RecordBatch]:
    """A filter for the posts from the start of any variation's `before` to its end, whatever their target."""
    spans = np.array([(own["before"][0].timestamp(), own["end"].timestamp()) for own in variations]).reshape(-1, 2)
    starts, ends = np.sort(spans, axis=0).T * 1e6

    def choose(posts: pa.RecordBatch) -> pa.RecordBatch:
        times = posts["time"].cast(pa.int64()).to_numpy()
        return posts.filter(np.searchsorted(starts, times, "right") > np.searchsorted(ends, times, "right"))

    return choose


def _row(target: str, counts: pd.DataFrame, shift: Shift) -> dict[str, Any]:
    sentiment = SENTIMENTS[shift.sentiment]
    before, during = counts.iloc[shift.before], counts.iloc[shift.during]
    posts_before, posts_during = int(before.to_numpy().sum()), int(during.to_numpy().sum())
    share_before, share_during = before[sentiment].sum() / posts_before, during[sentiment].sum() / posts_during
    start, points = during.index[0][0], 100 * (share_during - share_before)
    return {
        "variation": hashlib.sha256(f"{target}\n{sentiment}\n{start.timestamp():.0f}".encode()).hexdigest()[:12],
        "target": target,
        "sentiment": sentiment,
        "start": start,
        "end": during.index[-1][1],
        "share_before": share_before,
        "share_during": share_during,
        "points": points,
        "points_low": None if shift.margin is None else points - 100 * shift.margin,
        "points_high": None if shift.margin is None else points + 100 * shift.margin,
        "sure": shift.is_sure,
        "posts_before": posts_before,
        "posts_during": posts_during,
        "before": list(before.index.get_level_values("bucket")),
        "during": list(during.index.get_level_values("bucket")),
    }
