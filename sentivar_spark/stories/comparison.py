"""The grouped fit of a comparison, which has one group."""

from typing import NamedTuple

import pandas as pd

from sentivar_spark.facets.fit import FacetFit
from sentivar_spark.schema.tables import Findings
from sentivar_spark.schema.windows import Window
from sentivar_spark.store.packing import pack
from sentivar_spark.stories import reasons
from sentivar_spark.stories.assignments import Assignments
from sentivar_spark.stories.finding import NOTHING, find_stories
from sentivar_spark.stories.method import Method
from sentivar_spark.stories.search import Search
from sentivar_spark.stories.sizes import Counts, sized_reasons
from sentivar_spark.stories.tallies import merge_tallies, merge_voices
from sentivar_spark.text.quotes import find_quotes

GROUP = ""


class ComparisonAnalysis(NamedTuple):
    background: int
    foreground: int
    search: Search
    seed: int
    assignments: Assignments

    def windows(self) -> list[Window]:
        return [
            Window(GROUP, "before", "background", [], self.background, reasons.SAMPLE / self.background),
            Window(GROUP, "during", "foreground", [], self.foreground, reasons.SAMPLE / self.foreground),
        ]

    def _method(self) -> Method:
        candidates = getattr(self.search, "candidates", ())
        return Method(reasons.group_seed(self.seed, GROUP), self.search.as_paper, True, candidates)

    def fit(self, group: str, sample: pd.DataFrame) -> bytes:
        foreground, background = sample[sample["window"] == "during"], sample[sample["window"] == "before"]
        found = find_stories(foreground, background, self._method())
        return pack(reasons.Fit(found, NOTHING, FacetFit([], None), find_quotes(foreground, found.account.texts())))

    def tally(self, group: str, part: int, posts: pd.DataFrame, fit: bytes) -> reasons.Counted:
        return reasons.count_part(group, part, posts.assign(sentiment="", bucket=0), fit, None, "", self.assignments)

    def size(self, group: str, counts: list[reasons.Counted]) -> Findings:
        account, _, _, quotes = counts[0].accounts
        tallies, voices = merge_tallies([own.tallies for own in counts]), merge_voices([own.voices for own in counts])
        found = sized_reasons(
            account, Counts("", (self.background, self.foreground), tallies, voices), None, self._method()
        )
        places = {story: reason.reason for story, reason in found.items()}
        self.assignments.publish(group, [own.part for own in counts], places, {})
        return Findings({}, reasons=list(found.values()), topics=reasons.topics_of(account, places), quotes=quotes)
