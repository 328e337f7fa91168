"""Finding the variations of a series, each with the one pair of windows that its shares, fits and sizes all use."""

import hashlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.variations import Variation
from sentivar_spark.schema.windows import Clock
from sentivar_spark.tracking.baseline import Curve
from sentivar_spark.tracking.detection import Shift

CYCLES = {"hour": 24, "day": 7, "week": 8}  # The number of buckets in a baseline.

Detector = Callable[[Curve], Iterator[Shift]]


def variations_in(series: pa.Table, clock: Clock, detector: Detector) -> list[Variation]:
    """Return the variations of a `series` table, largest first. One that isn't `sure` needs a reason to confirm it."""
    variations = []
    for target, own in series.to_pandas().groupby("target"):
        counts = own.pivot(index=["bucket", "end"], columns="sentiment", values="posts")[list(SENTIMENTS)].sort_index()
        starts = counts.index.get_level_values("bucket").tz_convert(clock.timezone)
        places = np.rint((starts - starts[0]).total_seconds() / clock.step).to_numpy(int)
        phases = {"hour": starts.hour, "day": starts.weekday, "week": places}[clock.bucket]
        curve = Curve(counts.to_numpy(), places, np.asarray(phases), CYCLES[clock.bucket])
        variations += [_variation(target, counts, shift) for shift in detector(curve)]
    return sorted(variations, key=lambda variation: (-variation.points, variation.variation))


def _variation(target: str, counts: pd.DataFrame, shift: Shift) -> Variation:
    """Describe a shift of the curve whose posts `counts` has, by bucket and sentiment."""
    sentiment = SENTIMENTS[shift.sentiment]
    before, during = counts.iloc[shift.before], counts.iloc[shift.during]
    posts_before, posts_during = int(before.to_numpy().sum()), int(during.to_numpy().sum())
    share_before, share_during = (
        int(before[sentiment].sum()) / posts_before,
        int(during[sentiment].sum()) / posts_during,
    )
    starts, points = _times(during, "bucket"), 100 * (share_during - share_before)
    return Variation(
        variation=hashlib.sha256(f"{target}\n{sentiment}\n{starts[0].timestamp():.0f}".encode()).hexdigest()[:12],
        target=target,
        sentiment=sentiment,
        start=starts[0],
        end=_times(during, "end")[-1],
        share_before=share_before,
        share_during=share_during,
        points=points,
        points_low=None if shift.margin is None else points - 100 * shift.margin,
        points_high=None if shift.margin is None else points + 100 * shift.margin,
        sure=shift.is_sure,
        posts_before=posts_before,
        posts_during=posts_during,
        before=_times(before, "bucket"),
        during=starts,
    )


def _times(counts: pd.DataFrame, level: str) -> list[datetime]:
    return [time.astimezone(UTC) for time in counts.index.get_level_values(level).to_pydatetime()]
