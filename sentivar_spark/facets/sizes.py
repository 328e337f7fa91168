"""Facets and their counts over all posts → each one's share of the talk, its sentiment and its dynamics."""

from typing import Any

import numpy as np
import pandas as pd

from sentivar_spark.facets.fit import Facet
from sentivar_spark.facets.scorer import FacetScorer
from sentivar_spark.sentiment import SENTIMENTS
from sentivar_spark.sentiment.labeller import Labeller

_DYNAMIC = ["facet", "bucket", "sentiment"]
_CELL = ["window", "bucket", "facet", "sentiment"]


def tally_facets(posts: pd.DataFrame, scorer: FacetScorer | None, labeller: Labeller | None) -> pd.DataFrame | None:
    """`posts` and tagged `words` by window, bucket, facet and sentiment."""
    if not (scorer and labeller and len(posts)):
        return None
    counts = scorer.tally(posts, labeller)
    counts = counts.assign(**{name: posts[name].to_numpy()[counts["post"]] for name in ("window", "bucket")})
    return counts.groupby(_CELL, as_index=False, dropna=False)[["posts", "words"]].sum()


def merge_facets(parts: list[pd.DataFrame | None]) -> pd.DataFrame:
    found = [part for part in parts if part is not None and len(part)]
    return pd.concat(found) if found else pd.DataFrame(columns=[*_CELL, "posts", "words"])


def sized_facets(facets: list[Facet], tallies: pd.DataFrame, posts: int, posts_before: int = 1) -> list[dict[str, Any]]:
    """The user's own first, and then the largest. One that was discovered and has no posts is left out."""
    counts = tallies.groupby(["facet", "window", "sentiment"])["posts"].sum().to_dict()
    rows: list[dict[str, Any]] = []
    for number, facet in enumerate(facets):
        row: dict[str, Any] = facet._asdict() | {
            "number": number,
            "examples": [example._asdict() for example in facet.examples],
        }
        for window, suffix, total in (("during", "", posts), ("before", "_before", posts_before)):
            own = {name + suffix: counts.get((number, window, name), 0) for name in SENTIMENTS}
            found = sum(own.values())
            row |= {name: count / found if found else None for name, count in own.items()}
            row |= {f"posts{suffix}": found, f"share{suffix}": found / total}
        rows += [row] if row["posts"] or facet.seeded else []
    rows.sort(key=lambda row: -np.inf if row["seeded"] else -row["posts"])
    return [row | {"facet": place} for place, row in enumerate(rows, 1)]


def dynamics(sized: list[dict[str, Any]], tallies: pd.DataFrame) -> list[dict[str, Any]]:
    """Figure 6, by facet, bucket and sentiment. A facet's neutral words are its life cycle.

    The `strength` of a sentiment is its words over the opposite one's, and that of the life cycle is its share of all
    facets' neutral words.
    """
    tallies = tallies.assign(facet=tallies["facet"].map({row["number"]: row["facet"] for row in sized})).dropna()
    if tallies.empty:
        return []
    cells = pd.MultiIndex.from_product(
        [sorted(set(tallies["facet"].astype(int))), sorted(set(tallies["bucket"])), SENTIMENTS], names=_DYNAMIC
    )
    counts = tallies.groupby(_DYNAMIC)[["posts", "words"]].sum().reindex(cells, fill_value=0).reset_index()
    words = counts["words"].to_numpy(float).reshape(cells.levshape)
    others = words[:, :, ::-1].copy()
    others[:, :, 1] = words[:, :, 1].sum(axis=0)
    strengths = [own / other if other else None for own, other in zip(words.flat, others.flat, strict=True)]
    counts["bucket"] = pd.to_datetime(counts["bucket"], unit="s", utc=True)
    return [row | {"strength": strength} for row, strength in zip(counts.to_dict("records"), strengths, strict=True)]
