"""The grouped fit of each target's facets: fit them on a sample, decode every post, and size them."""

from typing import NamedTuple

import pandas as pd

from sentivar_spark.facets.fit import FacetFit, FittedFacet, fit_facets
from sentivar_spark.facets.seeds import Seed
from sentivar_spark.facets.sizes import FacetTallies, tally_facets
from sentivar_spark.schema.posts import Quote
from sentivar_spark.schema.tables import Findings
from sentivar_spark.schema.windows import Window
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.store.packing import pack, unpack
from sentivar_spark.text.quotes import find_quotes

SAMPLE = 50_000  # The most posts that are fitted.
LONGEST_SAMPLE = 30_000_000  # The most characters that are fitted.
EXAMPLES = 3  # The sentences that a facet shows for each sentiment.


class FacetOptions(NamedTuple):
    """The facets that the user named, how many more to discover, and the random seed."""

    seeds: tuple[Seed, ...]
    discover: int
    random_seed: int


class _Fit(NamedTuple):
    model: FacetFit
    quotes: list[Quote]


class _Counted(NamedTuple):
    facets: list[FittedFacet]
    quotes: list[Quote]
    tallies: pd.DataFrame | None


class FacetAnalysis(NamedTuple):
    """A `spark.fits.Analysis` with a group for each target."""

    posts: dict[str, int]
    """Each target's number of posts."""
    labeller: Labeller
    options: FacetOptions

    def windows(self) -> list[Window]:
        return [Window(name, "during", name, [], posts, SAMPLE / posts) for name, posts in self.posts.items()]

    def fit(self, group: str, sample: pd.DataFrame) -> bytes:
        sample = sample[sample["text"].str.len().cumsum().shift(fill_value=0) < LONGEST_SAMPLE]
        seeds, discover, random_seed = self.options
        model = fit_facets(sample, self.labeller, seeds, discover, random_seed, EXAMPLES)
        return pack(_Fit(model, find_quotes(sample, model.quoted())))

    def tally(self, group: str, part: int, posts: pd.DataFrame, fit: bytes) -> _Counted:
        model, quotes = unpack(fit, _Fit)
        return _Counted(model.facets, quotes, tally_facets(posts, model.scorer, self.labeller))

    def size(self, group: str, counts: list[_Counted]) -> Findings:
        tallies = FacetTallies(counts[0].facets, [part.tallies for part in counts])
        facets = tallies.sized(group, self.posts[group])
        return Findings({"target": group}, facets=facets, dynamics=tallies.dynamics(), quotes=counts[0].quotes)
