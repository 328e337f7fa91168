"""The typed results that describe facets."""

from datetime import datetime
from typing import ClassVar, Literal

from sentivar_spark.schema.records import Record


class Example(Record, kw_only=True):
    """A sentence that speaks of a facet."""

    sentiment: str
    """Its sentiment."""
    text: str
    """The sentence."""
    post: str
    """The whole post that it is from."""


class Facet(Record, kw_only=True):
    """An aspect that people speak of, such as a phone's battery."""

    sheet_columns: ClassVar[tuple[str, ...]] = (
        "target",
        "facet",
        "name",
        "seeded",
        "words",
        "posts",
        "share",
        "negative",
        "neutral",
        "positive",
        "points",
        "stars",
        "cost",
        "criticism",
        "criticism_elsewhere",
        "criticised",
        "among_complaints",
    )

    target: str = ""
    """The target whose posts it was found in."""
    facet: int
    """Its place in the list, from 1."""
    name: str
    """The name that the user gave it, or else its first words."""
    seeded: bool = False
    """Whether the user asked for it."""
    words: list[str]
    """Its words, strongest first."""
    examples: list[Example] = []
    """Its best sentences of each sentiment."""
    share: float | None = None
    """Its share of the target's posts."""
    posts: int
    """The number of posts that speak of it."""
    negative: float | None
    """The share of those posts that are negative toward it. The three shares are null if it has no posts."""
    neutral: float | None
    """The share that are neutral."""
    positive: float | None
    """The share that are positive."""
    positive_coverage: float
    """TSM's own measure of praise, S(j, P)."""
    negative_coverage: float
    """TSM's own measure of blame, S(j, N)."""
    points: float = 0
    """What it adds to net sentiment: its positive posts less its negative ones, in percent of the target's posts."""
    stars: float | None = None
    """The mean rating of its posts, if they have stars."""
    cost: float | None = None
    """How many stars higher the target's mean rating would be without its posts."""
    criticism: float | None = None
    """The share of the target's posts that are negative toward it. Beside rivals, foreign posts are left out."""
    criticism_elsewhere: float | None = None
    """The same share for all the other targets together, if there are any."""
    criticised: Literal["more", "less"] | None = None
    """How those two shares differ, if that is beyond chance."""
    among_complaints: Literal["more", "less"] | None = None
    """The same for its share of each side's negative posts, which allows for one being worse overall."""


class FacetChange(Facet, kw_only=True):
    """A facet during a variation, with its figures before the variation too."""

    share_before: float | None = None
    """Its share of the target's posts before."""
    posts_before: int
    """The number of posts that spoke of it before."""
    negative_before: float | None
    """The share of those posts that were negative toward it."""
    neutral_before: float | None
    """The share that were neutral."""
    positive_before: float | None
    """The share that were positive."""


class FacetDynamics(Record, kw_only=True):
    """What was said of a facet in one bucket and with one sentiment (Mei et al. 2007, figure 6)."""

    facet: int
    """The facet's place in its list."""
    bucket: datetime
    """The start of the bucket."""
    sentiment: str
    """The sentiment. A facet's neutral words are its life cycle."""
    posts: int
    """The number of posts with this sentiment toward the facet."""
    words: int
    """The number of words that the HMM tagged with this facet and sentiment."""
    strength: float | None
    """Those words over the opposite sentiment's. For neutral, they are over all facets' neutral words."""
