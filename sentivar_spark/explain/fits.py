"""The two grouped-map functions: one fits a variation's models, and one assigns posts by the frozen fit."""

import hashlib
import pickle
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from sentivar_spark.facets.fit import Facet, fit_facets
from sentivar_spark.reasons.finding import NOTHING, Account, find_stories
from sentivar_spark.reasons.method import Method
from sentivar_spark.tables import ASSIGNED
from sentivar_spark.text.content import copy_keys


class Accounts(NamedTuple):
    reasons: Account
    faded: Account
    facets: list[Facet]


def fit_variation(posts: pd.DataFrame, method: Method) -> pd.DataFrame:
    """A row of `FITS`, which depends on nothing else. `own` marks the posts with the variation's sentiment."""
    variation = posts["variation"].iloc[0]
    method = method._replace(seed=int.from_bytes(hashlib.sha256(f"{method.seed} {variation}".encode()).digest()[:8]))
    own, during = posts["own"], posts["window"] == "during"
    foreground, background = posts[own & during], posts[own & ~during]
    if method.as_paper and not method.is_comparison:  # Section 4.1: twice as many posts, from just before.
        background = background.sort_values(["seconds", "text"]).tail(2 * len(foreground))
    reasons = find_stories(foreground, background, method)
    # The same search, backwards in time and among the other sentiments, finds what is no longer said.
    faded = NOTHING if method.as_paper else find_stories(posts[~own & ~during], posts[~own & during], method)
    facets, facet_scorer = (
        ([], None) if method.is_comparison else fit_facets(posts[during], posts[~during], method.seed)
    )
    account, scorers = Accounts(reasons.account, faded.account, facets), (reasons.scorer, faded.scorer, facet_scorer)
    return pd.DataFrame(
        {"variation": [variation], "account": [pickle.dumps(account)], "scorers": [pickle.dumps(scorers)]}
    )


def assign_posts(posts: pd.DataFrame, fit: pd.DataFrame) -> pd.DataFrame:
    """Rows of `ASSIGNED` for some of a variation's posts."""
    tokens = pa.array(posts["tokens"], pa.large_string())
    posts = posts.assign(copy=copy_keys(tokens), story=-1, angle=-1, subject=-1, faded=-1, facet=-1)
    reasons, faded, facets = pickle.loads(fit["scorers"].iloc[0]) if len(posts) else (None, None, None)
    if faded:
        posts["faded"] = faded.assign(tokens)["story"].to_numpy()
    if facets:
        posts["facet"] = facets.assign(tokens)
    if reasons:
        found = reasons.assign(tokens)
        posts = posts.iloc[found.index].assign(**{name: column.to_numpy() for name, column in found.items()})
    # Only posts that will be published need to go back whole.
    posts["text"] = posts["text"].where(posts["own"] & (posts["story"] >= 0), None)
    return posts[ASSIGNED.names]
