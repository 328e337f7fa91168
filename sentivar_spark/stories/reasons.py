"""The grouped fit of each variation: fit its models, assign every post of its windows, and size what they found."""

import hashlib
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sentivar_spark.facets.fit import FacetFit, FittedFacet, fit_facets
from sentivar_spark.facets.sizes import FacetTallies, tally_facets
from sentivar_spark.schema.posts import Quote
from sentivar_spark.schema.reasons import Topic
from sentivar_spark.schema.tables import Findings
from sentivar_spark.schema.variations import Variation
from sentivar_spark.schema.windows import Window
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.store.packing import pack, unpack
from sentivar_spark.stories.assignments import Assignments
from sentivar_spark.stories.finding import NOTHING, Account, Finding, find_stories
from sentivar_spark.stories.method import Method
from sentivar_spark.stories.search import Search
from sentivar_spark.stories.sizes import Counts, faded_subjects, is_confirmed, sized_reasons
from sentivar_spark.stories.tallies import merge_tallies, merge_voices, tally_posts, tally_voices
from sentivar_spark.text.content import copy_keys
from sentivar_spark.text.quotes import find_quotes

SAMPLE = 20_000  # Posts fitted, for each window, of the variation's sentiment and again of the other two.
FACET_SAMPLE, POSTS_PER_FACET, MOST_FACETS = 5_000, 50, 8  # The sample is of each window.


class Fit(NamedTuple):
    reasons: Finding
    faded: Finding
    facets: FacetFit
    quotes: list[Quote]


class Counted(NamedTuple):
    """The counts of one part of a group's posts."""

    part: int
    accounts: tuple[Account, Account, list[FittedFacet], list[Quote]]
    tallies: pd.DataFrame
    voices: pd.DataFrame
    facets: pd.DataFrame | None


def group_seed(seed: int, group: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {group}".encode()).digest()[:8])


def count_part(
    group: str,
    part: int,
    posts: pd.DataFrame,
    fit: bytes,
    labeller: Labeller | None,
    sentiment: str,
    assignments: Assignments | None,
) -> Counted:
    reasons, faded, facets, quotes = unpack(fit, Fit)
    of_facets = tally_facets(posts, facets.scorer, labeller)
    tokens = pa.array(posts["tokens"], pa.large_string())
    posts = posts.assign(story=-1, angle=-1, subject=-1, faded=-1)
    if faded.scorer and len(posts):
        posts["faded"] = faded.scorer.assign(tokens)["story"].to_numpy()
    if reasons.scorer and len(posts):
        found = reasons.scorer.assign(tokens)
        posts = posts.iloc[found.index].assign(**{name: column.to_numpy() for name, column in found.items()})
    told = posts[(posts["sentiment"] == sentiment) & (posts["story"] >= 0)]
    if assignments:
        assignments.set_aside(group, part, told[told["window"] == "during"])
    voices = tally_voices(told.assign(copy=copy_keys(pa.array(told["tokens"], pa.large_string()))))
    accounts = reasons.account, faded.account, facets.facets, quotes
    return Counted(part, accounts, tally_posts(posts), voices, of_facets)


def topics_of(account: Account, places: dict[int, int]) -> list[Topic]:
    return [
        Topic(
            words=own.words,
            tokens=own.tokens,
            entropy=own.entropy,
            candidate=own.candidate,
            reason=places.get(own.story),
        )
        for own in account.topics
    ]


class ReasonAnalysis(NamedTuple):
    variations: dict[str, Variation]
    search: Search
    seed: int
    labeller: Labeller | None = None  # None for no facets
    assignments: Assignments | None = None

    def windows(self) -> list[Window]:
        windows = []
        for id, variation in self.variations.items():
            for name in ("before", "during"):
                posts = getattr(variation, f"posts_{name}")
                buckets = [int(start.timestamp()) for start in getattr(variation, name)]
                own = round(posts * getattr(variation, f"share_{name}"))
                rate, own_rate = (SAMPLE / max(count, 1) for count in (posts - own, own))
                windows.append(Window(id, name, variation.target, buckets, posts, rate, variation.sentiment, own_rate))
        return windows

    def fit(self, group: str, sample: pd.DataFrame) -> bytes:
        method = Method(group_seed(self.seed, group), self.search.as_paper)
        own, during = sample["sentiment"] == self.variations[group].sentiment, sample["window"] == "during"
        foreground, background = sample[own & during], sample[own & ~during]
        if method.as_paper:  # Section 4.1: twice as many posts, from just before.
            background = background.sort_values(["seconds", "text"]).tail(2 * len(foreground))
        reasons = find_stories(foreground, background, method)
        # The same search, backwards in time and among the other sentiments, finds what is no longer said.
        faded = NOTHING if method.as_paper else find_stories(sample[~own & ~during], sample[~own & during], method)
        facets = FacetFit([], None)
        if self.labeller:
            posts = sample.groupby("window").head(FACET_SAMPLE)
            count = int(np.clip(len(posts) // POSTS_PER_FACET, 1, MOST_FACETS))
            facets = fit_facets(posts, self.labeller, (), count, method.seed, examples=1)
        quotes = find_quotes(foreground, reasons.account.texts())
        quotes += find_quotes(sample[~own & ~during], faded.account.texts())
        quotes += find_quotes(sample, facets.quoted() - {quote.text for quote in quotes})
        return pack(Fit(reasons, faded, facets, quotes))

    def tally(self, group: str, part: int, posts: pd.DataFrame, fit: bytes) -> Counted:
        return count_part(group, part, posts, fit, self.labeller, self.variations[group].sentiment, self.assignments)

    def size(self, group: str, counts: list[Counted]) -> Findings:
        variation, (account, faded, facets, quotes) = self.variations[group], counts[0].accounts
        tallies, voices = merge_tallies([own.tallies for own in counts]), merge_voices([own.voices for own in counts])
        counted = Counts(variation.sentiment, (variation.posts_before, variation.posts_during), tallies, voices)
        reasons = sized_reasons(account, counted, variation, Method(as_paper=self.search.as_paper))
        keys = {"variation": group, "target": variation.target}
        if not is_confirmed(variation, list(reasons.values())):
            return Findings(keys)
        places = {story: reason.reason for story, reason in reasons.items()}
        if self.assignments:
            self.assignments.publish(group, [own.part for own in counts], places, keys)
        of_facets = FacetTallies(facets, [own.facets for own in counts])
        return Findings(
            keys,
            variations=[variation],
            reasons=list(reasons.values()),
            faded=faded_subjects(faded, counted, variation),
            topics=topics_of(account, places),
            facets=of_facets.changes(variation.target, *counted.totals),
            dynamics=of_facets.dynamics(),
            quotes=quotes,
        )

    def in_order(self, findings: dict[str, Findings]) -> list[Findings]:
        """Return the findings of all variations. One whose fit failed is still listed, if it is sure."""
        return [
            findings.get(id) or Findings({}, variations=[variation] if variation.sure else [])
            for id, variation in self.variations.items()
        ]
