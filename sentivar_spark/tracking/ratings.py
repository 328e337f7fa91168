"""Mean ratings, from the `stars` of a `series` table."""

from datetime import datetime

import pandas as pd
import pyarrow as pa
from msgspec.structs import replace

from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.schema.variations import Variation


def mean_stars(rows: pd.DataFrame) -> float | None:
    """Return the mean rating of some rows that have `stars` and `rated`, or None if no post has any."""
    return float((rows["stars"] * rows["rated"]).sum() / rows["rated"].sum()) if rows["rated"].any() else None


def stars_and_cost(stars: float, rated: int, all_stars: float, all_rated: int) -> tuple[float | None, float | None]:
    """Return some posts' mean rating, and how much higher that of all the posts would be without them.

    The arguments are the sum of the stars and the number of rated posts: those posts' own, and then those of all.
    """
    if not rated:
        return None, None
    others = (all_stars - stars) / (all_rated - rated) if all_rated > rated else stars / rated
    return float(stars / rated), float(others - all_stars / all_rated)


def with_stars(variations: list[Variation], series: pa.Table) -> list[Variation]:
    """Give each variation the mean rating before and during it."""
    table = series.to_pandas()
    rated = table[(table["sentiment"] == SENTIMENTS[0]) & (table["rated"] > 0)]

    def stars(target: str, buckets: list[datetime]) -> float | None:
        return mean_stars(rated[(rated["target"] == target) & rated["bucket"].isin(buckets)]) if len(rated) else None

    return [
        replace(own, stars_before=stars(own.target, own.before), stars_during=stars(own.target, own.during))
        for own in variations
    ]
