"""The subjects that one collection has more of than another."""

from typing import NamedTuple

import pandas as pd
from msgspec.structs import replace

from sentivar_spark.schema.tables import Findings
from sentivar_spark.schema.windows import Window
from sentivar_spark.store.packing import pack, unpack
from sentivar_spark.stories.assignments import Assignments
from sentivar_spark.stories.fitted import FittedTopic, Profile, SubjectFit
from sentivar_spark.stories.search import Contrast, Search
from sentivar_spark.stories.sightings import group_seed
from sentivar_spark.stories.sizes import as_difference, size_of
from sentivar_spark.stories.tallies import Tally, members_of
from sentivar_spark.stories.tuning import TUNING
from sentivar_spark.stories.wording import put_in_words
from sentivar_spark.text.quotes import find_quotes

GROUP = ""  # The id of a comparison's only group.


class _Counted(NamedTuple):
    part: int
    subjects: Tally
    profiles: list[Profile]
    topics: list[FittedTopic]


class ComparisonAnalysis(NamedTuple):
    """A `spark.fits.Analysis` of the posts of the targets `background` and `foreground`, whose numbers it is given."""

    background: int
    foreground: int
    search: Search
    seed: int
    assignments: Assignments

    def windows(self) -> list[Window]:
        sides = (("before", "background", self.background), ("during", "foreground", self.foreground))
        return [
            Window(GROUP, window, side, [], posts, TUNING.variation_sample / posts) for window, side, posts in sides
        ]

    def fit(self, group: str, sample: pd.DataFrame) -> bytes:
        contrast = Contrast.of(sample[sample["window"] == "during"], sample[sample["window"] == "before"])
        return pack(self.search.find(contrast, group_seed(self.seed, GROUP), TUNING.reading_sweeps))

    def tally(self, group: str, part: int, posts: pd.DataFrame, fit: bytes) -> _Counted:
        subjects, topics = unpack(fit, SubjectFit)
        members = members_of(posts.assign(is_own=True), [[subject.rule] for subject in subjects], self.search)
        self.assignments.set_aside(group, part, members[members["window"] == "during"])
        return _Counted(part, Tally.of(members), [subject.profile for subject in subjects], topics)

    def size(self, group: str, counts: list[_Counted]) -> Findings:
        tally, profiles = Tally.merge([part.subjects for part in counts]), counts[0].profiles
        tallies, totals = list(map(tally.subject, range(len(profiles)))), (self.background, self.foreground)
        chosen = self.search.choose([size_of(number, own, totals, 0) for number, own in enumerate(tallies)], 0)
        reasons, quoted = [], set()
        for place, size in enumerate(chosen, 1):
            own = tallies[size.subject]
            wording = put_in_words(own.select("during").sample, profiles[size.subject], size.posts)
            reasons.append(as_difference(place, size, own, wording))
            quoted |= wording.quoted()
        places = {size.subject: place for place, size in enumerate(chosen, 1)}
        self.assignments.publish(group, [part.part for part in counts], places, {})
        topics = [replace(topic, reason=places.get(subject)) for topic, subject in counts[0].topics]
        return Findings({}, reasons=reasons, topics=topics, quotes=find_quotes(tally.select("during").sample, quoted))
