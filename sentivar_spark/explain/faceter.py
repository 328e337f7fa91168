"""The work on one target's facets: fit them on a sample, decode every post, and size them."""

from typing import NamedTuple

import pandas as pd

from sentivar_spark.explain.groups import Outcome, Rows, Window
from sentivar_spark.explain.quotes import Quote, find_quotes
from sentivar_spark.facets.fit import Facet, Facets, fit_facets
from sentivar_spark.facets.seeds import Seed
from sentivar_spark.facets.sizes import dynamics, merge_facets, sized_facets, tally_facets
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.store.packing import pack, unpack
from sentivar_spark.tables import FACETED

SAMPLE = 50_000  # Posts
LONGEST_SAMPLE = 30_000_000  # Characters


class Fit(NamedTuple):
    facets: Facets
    quotes: list[Quote]


class Counted(NamedTuple):
    facets: list[Facet]
    quotes: list[Quote]
    tallies: pd.DataFrame | None


class Faceter(NamedTuple):
    posts: dict[str, int]  # By target
    labeller: Labeller
    seeds: tuple[Seed, ...]
    discover: int
    seed: int

    def windows(self) -> list[Window]:
        return [Window(name, "during", name, [], posts, SAMPLE / posts) for name, posts in self.posts.items()]

    def fit(self, group: str, sample: pd.DataFrame) -> bytes:
        sample = sample[sample["text"].str.len().cumsum().shift(fill_value=0) < LONGEST_SAMPLE]
        facets = fit_facets(sample, self.labeller, self.seeds, self.discover, self.seed, examples=3)
        return pack(Fit(facets, find_quotes(sample, (one.post for facet in facets.facets for one in facet.examples))))

    def tally(self, group: str, part: int, posts: pd.DataFrame, fit: bytes) -> Counted:
        (facets, scorer), quotes = unpack(fit, Fit)
        return Counted(facets, quotes, tally_facets(posts, scorer, self.labeller))

    def size(self, group: str, counts: list[Counted]) -> Rows:
        tallies = merge_facets([own.tallies for own in counts])
        facets = sized_facets(counts[0].facets, tallies, self.posts[group])
        rows = {
            "facets": facets,
            "dynamics": dynamics(facets, tallies),
            "quotes": [quote.row() for quote in counts[0].quotes],
        }
        return {table: [row | {"target": group} for row in own] for table, own in rows.items()}

    def rows(self, outcome: Outcome) -> Rows:
        found = [outcome.sized[name] for name in self.posts if name in outcome.sized]
        return {table: [row for own in found for row in own[table]] for table in FACETED}
