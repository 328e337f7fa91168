"""Which facets a target is criticised for more, or less, than the other targets are."""

from typing import Literal

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.special import ndtri

from sentivar_spark.schema.facets import Facet

P_VALUE = 0.01  # For the whole table of facet by target.
SMALLEST_RATIO = 1.25  # With many posts, any difference would pass the test.


def with_rivals(facets: list[Facet], criticisms: pd.Series, readable: pd.DataFrame) -> list[Facet]:
    """Set each target's facets beside the same facets of all the other targets together.

    A target that is worse overall is criticised more for everything. So a facet is also measured against the target's
    own negative posts, which shows what its complaints are mostly about.

    `readable` has each target's number of posts with each sentiment, and `criticisms` the number that are negative
    toward each facet. Both leave out foreign posts, or a target with many of those would seem little criticised.
    """
    if len(readable) < 2 or not facets:
        return facets
    limit = -ndtri(P_VALUE / 4 / len(facets))  # Each cell has two tests, and each has two sides.
    posts = readable.sum(axis=1).to_dict()
    complaints = readable.reindex(columns=["negative"], fill_value=0)["negative"].to_dict()
    by_cell = criticisms.to_dict()
    compared = []
    for facet in facets:
        others = [name for name in readable.index if name != facet.target]
        counts = by_cell.get((facet.target, facet.name), 0), sum(by_cell.get((name, facet.name), 0) for name in others)
        of_posts, of_complaints = (
            (whole[facet.target], sum(whole[name] for name in others)) for whole in (posts, complaints)
        )
        compared.append(
            replace(
                facet,
                criticism=counts[0] / max(of_posts[0], 1),
                criticism_elsewhere=counts[1] / max(of_posts[1], 1),
                criticised=_verdict(counts, of_posts, limit),
                among_complaints=_verdict(counts, of_complaints, limit),
            )
        )
    return compared


def _verdict(counts: tuple[int, int], wholes: tuple[int, int], limit: float) -> Literal["more", "less"] | None:
    """Tell whether the first of two shares is clearly the larger or the smaller, by a likelihood-ratio test."""
    if not min(wholes):
        return None
    some = np.minimum(counts, wholes)
    table = np.array([some, np.array(wholes) - some])
    expected = np.outer(table.sum(axis=1), wholes) / sum(wholes)
    statistic = 2 * table[table > 0] @ np.log(table[table > 0] / expected[table > 0])
    own, elsewhere = some / wholes
    if statistic <= limit**2 or max(own, elsewhere) < SMALLEST_RATIO * min(own, elsewhere):
        return None
    return "more" if own > elsewhere else "less"
