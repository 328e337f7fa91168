"""Facets and their counts over all posts → each one's volume and sentiment, before and during a variation."""

from typing import Any

import pandas as pd

from sentivar_spark.facets.fit import Facet
from sentivar_spark.reasons.sizes import Counts
from sentivar_spark.sentiment import SENTIMENTS


def sized_facets(facets: list[Facet], counts: Counts) -> list[dict[str, Any]]:
    """Largest first, each with its `dynamics`. A facet with no post during the variation is left out."""
    rows = []
    for number, facet in enumerate(facets):
        tallies = counts.of("facet", number)
        before, during = counts.posts("facet", number)
        if during:
            rows.append(
                {
                    "name": " ".join(facet.words[:3]),
                    **facet._asdict(),
                    "posts": during,
                    "posts_before": before,
                    **_shares(tallies[tallies["window"] == "during"], ""),
                    **_shares(tallies[tallies["window"] == "before"], "_before"),
                    "dynamics": tallies.sort_values(["bucket", "sentiment"]).to_dict("records"),
                }
            )
    rows.sort(key=lambda row: -row["posts"])
    return [row | {"facet": place} for place, row in enumerate(rows, 1)]


def _shares(tallies: pd.DataFrame, suffix: str) -> dict[str, float | None]:
    posts = tallies.groupby("sentiment")["posts"].sum()
    return {name + suffix: posts.get(name, 0) / posts.sum() if len(posts) else None for name in SENTIMENTS}
