"""Each segment's tone as a whole, and whether that differs from the rest of its target's posts."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import ndtri

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.segments import Segment

P_VALUE = 0.01  # For all the segments of one column together.
SMALLEST_GAP = 0.05  # The net sentiment by which a segment must differ. With many posts, any gap would pass the test.
COUNTS = [f"{sentiment}_posts" for sentiment in SENTIMENTS]
_SIGNS = np.array([-1, 0, 1])


def segments_of(cells: pa.Table) -> list[Segment]:
    """Return the segments of a `segment_series` table, the largest first within each target and column."""
    table = cells.to_pandas().assign(all_stars=lambda table: table["stars"] * table["rated"])
    sums = table.groupby(["target", "column", "value"])[[*COUNTS, "rated", "all_stars"]].sum()
    tests = sums.groupby("column").size()
    return [
        segment
        for (target, column), own in sums.groupby(["target", "column"])
        for segment in sorted(_segments(target, column, own, tests[column]), key=lambda segment: -segment.posts)
    ]


def _segments(target: str, column: str, sums: pd.DataFrame, tests: int) -> list[Segment]:
    counts = sums[COUNTS].to_numpy()
    posts, shares = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    # If the column were random, a segment's net count would be that of a sample drawn without replacement.
    excess, outside = counts @ _SIGNS - posts * (shares @ _SIGNS), 1 - posts / posts.sum()
    deviation = np.sqrt(posts * outside * (shares @ _SIGNS**2 - (shares @ _SIGNS) ** 2))
    is_clear = (np.abs(excess) - 1 > -ndtri(P_VALUE / 2 / tests) * deviation) & (
        np.abs(excess) >= SMALLEST_GAP * posts * outside
    )
    return [
        Segment(
            target=target,
            column=column,
            value=value,
            posts=int(posts[at]),
            **dict(zip(SENTIMENTS, (counts[at] / posts[at]).tolist(), strict=True)),
            stars=all_stars / rated if rated else None,
            leans=None if not is_clear[at] else "positive" if excess[at] > 0 else "negative",
        )
        for at, ((_, _, value), rated, all_stars) in enumerate(sums[["rated", "all_stars"]].itertuples())
    ]
