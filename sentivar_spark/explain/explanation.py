"""The work on one variation: fit its models, assign every post of its windows by them, and size what they found."""

import hashlib
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivar_spark import tables
from sentivar_spark.explain.groups import Outcome, Rows, Window
from sentivar_spark.explain.quotes import Quote, find_quotes
from sentivar_spark.facets.fit import Facet, Facets, fit_facets
from sentivar_spark.facets.sizes import dynamics, merge_facets, sized_facets, tally_facets
from sentivar_spark.reasons.finding import NOTHING, Account, Finding, find_stories
from sentivar_spark.reasons.method import Method
from sentivar_spark.reasons.sizes import Counts, faded_subjects, is_confirmed, sized_reasons
from sentivar_spark.reasons.tallies import merge_tallies, merge_voices, tally_posts, tally_voices
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.store.packing import pack, unpack
from sentivar_spark.store.storage import Location
from sentivar_spark.text.content import copy_keys

SAMPLE = 20_000  # Posts fitted, for each window, of the variation's sentiment and again of the other two.
FACET_SAMPLE, POSTS_PER_FACET, MOST_FACETS = 5_000, 50, 8  # The sample is of each window.


class Fit(NamedTuple):
    reasons: Finding
    faded: Finding
    facets: Facets
    quotes: list[Quote]


class Counted(NamedTuple):
    """One part of a variation's posts."""

    part: int
    accounts: tuple[Account, Account, list[Facet], list[Quote]]
    tallies: pd.DataFrame
    voices: pd.DataFrame
    facets: pd.DataFrame | None


class Assignments(NamedTuple):
    """Where the posts of the reasons go. They wait in `scratch` until the reasons have their places."""

    folder: Location
    schema: pa.Schema
    scratch: Location


class Explainer(NamedTuple):
    variations: dict[str, dict[str, Any]]
    method: Method
    labeller: Labeller | None = None  # None for no facets
    assignments: Assignments | None = None

    def windows(self) -> list[Window]:
        windows = []
        for id, variation in self.variations.items():
            for name in ("before", "during"):
                posts, buckets = variation[f"posts_{name}"], [int(start.timestamp()) for start in variation[name]]
                own = round(posts * variation[f"share_{name}"])
                share, own_share = (SAMPLE / max(count, 1) for count in (posts - own, own))
                windows.append(
                    Window(id, name, variation["target"], buckets, posts, share, variation["sentiment"], own_share)
                )
        return windows

    def fit(self, group: str, sample: pd.DataFrame) -> bytes:
        """It depends on nothing but the variation's own posts and the seed."""
        method = self.method
        method = method._replace(seed=int.from_bytes(hashlib.sha256(f"{method.seed} {group}".encode()).digest()[:8]))
        own, during = sample["sentiment"] == self.variations[group]["sentiment"], sample["window"] == "during"
        foreground, background = sample[own & during], sample[own & ~during]
        if method.as_paper and not method.is_comparison:  # Section 4.1: twice as many posts, from just before.
            background = background.sort_values(["seconds", "text"]).tail(2 * len(foreground))
        reasons = find_stories(foreground, background, method)
        # The same search, backwards in time and among the other sentiments, finds what is no longer said.
        faded = NOTHING if method.as_paper else find_stories(sample[~own & ~during], sample[~own & during], method)
        facets = Facets([], None)
        if self.labeller:
            posts = sample.groupby("window").head(FACET_SAMPLE)
            count = int(np.clip(len(posts) // POSTS_PER_FACET, 1, MOST_FACETS))
            facets = fit_facets(posts, self.labeller, (), count, method.seed, examples=1)
        of_facets = (example.post for facet in facets.facets for example in facet.examples)
        quotes = find_quotes(foreground, reasons.account.texts()) + find_quotes(
            sample[~own & ~during], faded.account.texts()
        )
        quotes += find_quotes(sample, set(of_facets) - {quote.text for quote in quotes})
        return pack(Fit(reasons, faded, facets, quotes))

    def tally(self, group: str, part: int, posts: pd.DataFrame, fit: bytes) -> Counted:
        reasons, faded, facets, quotes = unpack(fit, Fit)
        of_facets = tally_facets(posts, facets.scorer, self.labeller)
        tokens = pa.array(posts["tokens"], pa.large_string())
        posts = posts.assign(story=-1, angle=-1, subject=-1, faded=-1)
        if faded.scorer and len(posts):
            posts["faded"] = faded.scorer.assign(tokens)["story"].to_numpy()
        if reasons.scorer and len(posts):
            found = reasons.scorer.assign(tokens)
            posts = posts.iloc[found.index].assign(**{name: column.to_numpy() for name, column in found.items()})
        told = posts[(posts["sentiment"] == self.variations[group]["sentiment"]) & (posts["story"] >= 0)]
        if self.assignments:
            during = pa.RecordBatch.from_pandas(told[told["window"] == "during"], _WAITING, preserve_index=False)
            (self.assignments.scratch / f"{group}-{part}.parquet").write_parquet(_WAITING, [during])
        voices = tally_voices(told.assign(copy=copy_keys(pa.array(told["tokens"], pa.large_string()))))
        accounts = reasons.account, faded.account, facets.facets, quotes
        return Counted(part, accounts, tally_posts(posts), voices, of_facets)

    def size(self, group: str, counts: list[Counted]) -> Rows:
        """The variation's rows of each small table, or none if it isn't confirmed."""
        variation, (account, faded, facets, quotes) = pd.Series(self.variations[group]), counts[0].accounts
        tallies, voices = merge_tallies([own.tallies for own in counts]), merge_voices([own.voices for own in counts])
        counted = Counts(variation, tallies, voices)
        reasons = sized_reasons(account, counted, self.method)
        if not is_confirmed(variation, reasons):
            return {}
        places = {reason["story"]: reason["reason"] for reason in reasons}
        of_facets = merge_facets([own.facets for own in counts])
        sized = sized_facets(facets, of_facets, variation["posts_during"], variation["posts_before"])
        rows = {
            "variations": [self.variations[group]],
            "reasons": reasons,
            "faded": faded_subjects(faded, counted),
            "topics": [topic._asdict() | {"reason": places.get(topic.story)} for topic in account.topics],
            "facets": sized,
            "dynamics": dynamics(sized, of_facets),
            "quotes": [quote.row() for quote in quotes],
        }
        names = {"variation": group, "target": variation["target"]}
        if self.assignments and places:
            _publish(self.assignments, names, sorted(own.part for own in counts), places)
        return {table: [row | names for row in own] for table, own in rows.items()}

    def rows(self, outcome: Outcome) -> Rows:
        """All variations' rows, in their order. One whose fit failed has only its own, if it is sure."""
        rows: Rows = defaultdict(list)
        for id, variation in self.variations.items():
            for table, own in outcome.sized.get(id, {"variations": [variation] * variation["sure"]}).items():
                rows[table] += own
        return rows


def _publish(assignments: Assignments, names: dict[str, str], parts: list[int], places: dict[int, int]) -> None:
    stories, reasons, variation = pa.array(list(places)), pa.array(list(places.values())), names["variation"]
    with (assignments.folder / f"part-{variation:0>5}.parquet").parquet_writer(assignments.schema) as write:
        for part in parts:
            for batch in (assignments.scratch / f"{variation}-{part}.parquet").read_parquet():
                columns = {name: batch[name] for name in batch.schema.names}
                columns |= {name: pa.repeat(value, len(batch)) for name, value in names.items()}
                columns["time"] = batch["seconds"].cast(pa.timestamp("s", "UTC"))
                columns["reason"] = reasons.take(pc.index_in(batch["story"], stories))
                write(pa.record_batch(columns).filter(columns["reason"].is_valid()))


_WAITING = pa.schema(
    [("story", pa.int64()), ("seconds", pa.int64()), *map(tables.QUOTES.field, ("text", "id", "author", "link"))]
)
