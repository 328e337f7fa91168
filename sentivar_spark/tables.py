"""The schema of every table. docs/outputs.md says what the published columns mean."""

import pyarrow as pa

_TEXT, _COUNT, _NUMBER, _TIME = pa.string(), pa.int64(), pa.float64(), pa.timestamp("us", "UTC")


def _schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(list(columns.items()))


# `records` is how many records read a row stands for: many for a tally, and none for a post's second target.
RECORDS = _schema(
    file=_TEXT,
    position=_COUNT,
    dropped=_TEXT,
    records=_COUNT,
    target=_TEXT,
    id=_TEXT,
    author=_TEXT,
    link=_TEXT,
    text=_TEXT,
    seconds=_COUNT,
    sentiment=_TEXT,
)
LABELLED = RECORDS.append(pa.field("tokens", _TEXT))

POSTS = _schema(
    target=_TEXT,
    time=_TIME,
    sentiment=_TEXT,
    text=_TEXT,
    id=_TEXT,
    author=_TEXT,
    link=_TEXT,
    tokens=_TEXT,
    key=_COUNT,
    file=_TEXT,
    position=_COUNT,
)
SIFTED = pa.schema([*POSTS, ("dropped", _TEXT), ("records", _COUNT)])
REJECTS = _schema(file=_TEXT, position=_COUNT, reason=_TEXT, text=_TEXT)
SERIES = _schema(target=_TEXT, bucket=_TIME, end=_TIME, sentiment=_TEXT, posts=_COUNT, share=_NUMBER)

TALLIES = pa.schema([*SERIES, ("dropped", _TEXT), ("records", _COUNT), ("newest", _TIME), ("digest", _COUNT)])

_WORDS = pa.list_(_TEXT)
_OF_VARIATION = {"variation": _TEXT, "target": _TEXT}
_WORDING = {"text": _TEXT, "words": _WORDS, "phrases": _WORDS, "examples": _WORDS}
_POINTS = {"points": _NUMBER, "points_low": _NUMBER, "points_high": _NUMBER}

VARIATIONS = _schema(
    **_OF_VARIATION,
    sentiment=_TEXT,
    start=_TIME,
    end=_TIME,
    share_before=_NUMBER,
    share_during=_NUMBER,
    **_POINTS,
    sure=pa.bool_(),
    posts_before=_COUNT,
    posts_during=_COUNT,
    before=pa.list_(_TIME),
    during=pa.list_(_TIME),
)
REASONS = _schema(
    **_OF_VARIATION,
    reason=_COUNT,
    **_WORDING,
    posts=_COUNT,
    posts_before=_COUNT,
    **_POINTS,
    kind=_TEXT,
    volume_before=_NUMBER,
    volume_during=_NUMBER,
    tone_before=_NUMBER,
    tone_during=_NUMBER,
    authors=_COUNT,
    top_author_share=_NUMBER,
    few_authors=pa.bool_(),
    top_text_share=_NUMBER,
    copies=pa.bool_(),
    began=_TIME,
    peak=_TIME,
    timeline=pa.list_(pa.struct(_schema(bucket=_TIME, posts=_COUNT))),
    angles=pa.list_(pa.struct(_schema(text=_TEXT, words=_WORDS, posts=_COUNT))),
)
FADED = _schema(**_OF_VARIATION, **_WORDING, posts=_COUNT, posts_before=_COUNT, points=_NUMBER)
QUOTES = _schema(**_OF_VARIATION, time=_TIME, text=_TEXT, id=_TEXT, author=_TEXT, link=_TEXT)
ASSIGNMENTS = QUOTES.insert(2, pa.field("reason", _COUNT))
TOPICS = _schema(**_OF_VARIATION, words=_WORDS, tokens=_COUNT, entropy=_NUMBER, candidate=_TEXT, reason=_COUNT)
FACETS = _schema(
    **_OF_VARIATION,
    facet=_COUNT,
    name=_TEXT,
    seeded=pa.bool_(),
    words=_WORDS,
    examples=pa.list_(pa.struct(_schema(sentiment=_TEXT, text=_TEXT, post=_TEXT))),
    share=_NUMBER,
    share_before=_NUMBER,
    posts=_COUNT,
    negative=_NUMBER,
    neutral=_NUMBER,
    positive=_NUMBER,
    posts_before=_COUNT,
    negative_before=_NUMBER,
    neutral_before=_NUMBER,
    positive_before=_NUMBER,
    positive_coverage=_NUMBER,
    negative_coverage=_NUMBER,
)
DYNAMICS = _schema(
    **_OF_VARIATION, facet=_COUNT, bucket=_TIME, sentiment=_TEXT, posts=_COUNT, words=_COUNT, strength=_NUMBER
)


def _without(names: set[str], **schemas: pa.Schema) -> dict[str, pa.Schema]:
    return {name: pa.schema(field for field in schema if field.name not in names) for name, schema in schemas.items()}


# The small tables that each command publishes.
EXPLAINED = _without(
    set(),
    variations=VARIATIONS,
    reasons=REASONS,
    faded=FADED,
    topics=TOPICS,
    facets=FACETS,
    dynamics=DYNAMICS,
    quotes=QUOTES,
)
_OF_TONE = {"kind", "volume_before", "volume_during", "tone_before", "tone_during"}
_OF_TIME = {*_OF_VARIATION, *_OF_TONE, "time", "began", "peak", "timeline"}
COMPARED = _without(_OF_TIME, reasons=REASONS, topics=TOPICS, quotes=QUOTES)
(COMPARED_ASSIGNMENTS,) = _without(_OF_TIME, assignments=ASSIGNMENTS).values()
_OF_CHANGE = {"variation", *(name for name in FACETS.names if name.endswith("_before"))}
FACETED = _without(_OF_CHANGE, facets=FACETS, dynamics=DYNAMICS, quotes=QUOTES)
