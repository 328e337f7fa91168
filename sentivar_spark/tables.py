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
    tokens=_TEXT,
    file=_TEXT,
    position=_COUNT,
)
SIFTED = pa.schema([*POSTS, ("dropped", _TEXT), ("records", _COUNT)])
REJECTS = _schema(file=_TEXT, position=_COUNT, reason=_TEXT, text=_TEXT)
SERIES = _schema(target=_TEXT, bucket=_TIME, end=_TIME, sentiment=_TEXT, posts=_COUNT, share=_NUMBER)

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
ASSIGNMENTS = _schema(**_OF_VARIATION, reason=_COUNT, time=_TIME, text=_TEXT, id=_TEXT, author=_TEXT)
TOPICS = _schema(**_OF_VARIATION, words=_WORDS, tokens=_COUNT, entropy=_NUMBER, candidate=_TEXT, reason=_COUNT)
FACETS = _schema(
    **_OF_VARIATION,
    facet=_COUNT,
    name=_TEXT,
    words=_WORDS,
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
DYNAMICS = _schema(**_OF_VARIATION, facet=_COUNT, bucket=_TIME, sentiment=_TEXT, posts=_COUNT)

# Between the stages of an explanation. Accounts and scorers are pickled, and never outlive the run that made them.
FITS = _schema(variation=_TEXT, account=pa.binary(), scorers=pa.binary())
ASSIGNED = _schema(
    variation=_TEXT,
    window=_TEXT,
    bucket=_COUNT,
    sentiment=_TEXT,
    own=pa.bool_(),
    seconds=_COUNT,
    text=_TEXT,
    id=_TEXT,
    author=_TEXT,
    copy=_COUNT,
    story=_COUNT,
    angle=_COUNT,
    subject=_COUNT,
    faded=_COUNT,
    facet=_COUNT,
)

_OF_TIME = {
    *_OF_VARIATION,
    "time",
    "kind",
    "volume_before",
    "volume_during",
    "tone_before",
    "tone_during",
    "began",
    "peak",
    "timeline",
}
COMPARED = {
    name: pa.schema(field for field in schema if field.name not in _OF_TIME)
    for name, schema in {"reasons": REASONS, "topics": TOPICS, "assignments": ASSIGNMENTS}.items()
}
