"""The stages of the job as functions from DataFrame to DataFrame, for use on the caller's own Spark session.

They check their arguments, and then call the same transforms as the commands do. Those whose result is a small table
run as soon as they are called.
"""

import os
from collections.abc import Iterable

import msgspec
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sentivar_spark.api import checks
from sentivar_spark.errors import RunError
from sentivar_spark.facets.analysis import FacetAnalysis, FacetOptions
from sentivar_spark.facets.seeds import parse_seeds
from sentivar_spark.schema import tables
from sentivar_spark.schema.posts import Details, PostColumns
from sentivar_spark.schema.records import from_table, to_table
from sentivar_spark.schema.variations import Variation
from sentivar_spark.schema.windows import Clock
from sentivar_spark.settings import DISCOVERED
from sentivar_spark.spark import fits, frames
from sentivar_spark.spark.posts import copy_number, is_duplicate, labels, with_keys, with_targets
from sentivar_spark.spark.series import sentiment_shares
from sentivar_spark.stories.reasons import ReasonAnalysis
from sentivar_spark.text.targets import Target, parse_targets
from sentivar_spark.tracking.variations import variations_in
from sentivar_spark.workflows.choices import Labelling, choose_method, given_labeller

# `label_posts` notes how it labelled in the metadata of the `sentiment` column, so that facets are labelled alike.
_LABELLING = "sentivar.labelling"
_VARIATIONS = tables.RUN_TABLES["variations"]


def find_posts(rows: DataFrame, targets: Iterable[str], exclude: Iterable[str] = ()) -> DataFrame:
    """Return the rows whose `text` mentions a target, once for each, with its name as `target`, less duplicates."""
    found = with_targets(rows, parse_targets(targets, exclude))
    id, author, link = (checks.optional(found, name) for name in ("id", "author", "link"))
    seconds = F.unix_seconds(checks.times(found, Clock()))
    numbered = found.withColumn("_copy", copy_number(id, author, seconds, link))
    return numbered.where(~is_duplicate(F.col("_copy"), id, author, seconds)).drop("_copy")


def label_posts(
    posts: DataFrame,
    targets: Iterable[str],
    method: str = "default",
    *,
    model: str | os.PathLike[str] | None = None,
    hf_model: str | os.PathLike[str] | None = None,
    label_column: str | None = None,
    label_map: Iterable[str] = (),
    language: str = "english",
) -> DataFrame:
    """Give posts that have a `text` and a `target` their `tokens` and `sentiment`. Foreign posts are left out."""
    labelling = Labelling(
        method=method,
        model=os.fspath(model) if model else None,
        hf_model=os.fspath(hf_model) if hf_model else None,
        label_column=label_column,
        label_map=tuple(label_map),
        language=language,
    )
    labeller = labelling.labeller(parse_targets(targets))
    given = checks.given_sentiments(posts, label_column, labelling.label_map)
    labelled = posts.where(F.col("target").isNotNull()).withColumn("_labels", labels(labeller, given))
    metadata = {_LABELLING: msgspec.json.encode(labelling).decode()}
    return (
        labelled.where(F.col("_labels.sentiment").isNotNull())
        .drop("tokens", "sentiment")
        .withColumn("tokens", F.col("_labels.tokens"))
        .select("*", F.col("_labels.sentiment").alias("sentiment", metadata=metadata))
        .drop("_labels")
    )


def sentiment_series(posts: DataFrame, bucket: str = "day", timezone: str = "UTC") -> DataFrame:
    """Return the `series` table of posts that have a `target`, a `time` and a `sentiment`."""
    clock = checks.clock(bucket, timezone)
    return sentiment_shares(posts.select("target", checks.times(posts, clock).alias("time"), "sentiment"), clock)


def find_variations(
    series: DataFrame, bucket: str = "day", timezone: str = "UTC", method: str = "default", doubtful: bool = False
) -> DataFrame:
    """Return the `variations` table of a `series` table. It has only the `sure` ones, unless `doubtful` is set."""
    clock, detector = checks.clock(bucket, timezone), choose_method(method).detector
    shares = frames.collect(series, tables.SERIES).drop_null()
    checks.check_series(shares, clock)
    variations = [found for found in variations_in(shares, clock, detector) if found.sure or doubtful]
    return frames.distribute(series.sparkSession, to_table(variations, _VARIATIONS))


def find_reasons(
    posts: DataFrame,
    variations: DataFrame,
    bucket: str = "day",
    timezone: str = "UTC",
    method: str = "default",
    seed: int = 0,
) -> DataFrame:
    """Return the `reasons` table of labelled posts and their variations. The posts are read twice."""
    clock, search = checks.clock(bucket, timezone), choose_method(method).search
    found = from_table(frames.collect(variations, _VARIATIONS), Variation)
    latest = [(max(own.before + own.during), own.compared_until or own.end) for own in found]
    checks.check_buckets(latest, clock, "variations")
    analysis = ReasonAnalysis({variation.variation: variation for variation in found}, search, seed)
    targets = parse_targets(sorted({variation.target for variation in found}))
    findings = _analyse(_analysed(posts, targets, clock), analysis, clock)
    return _table(posts, analysis.in_order(findings), "reasons", tables.RUN_TABLES["reasons"])


def find_facets(
    posts: DataFrame, targets: Iterable[str], facets: Iterable[str] = (), discover: int = DISCOVERED, seed: int = 0
) -> DataFrame:
    """Return the `facets` table of labelled posts, which need no `time`. The posts are read three times.

    Sentences are labelled as `label_posts` labelled the posts. If the `sentiment` column is the caller's own, each
    sentence has the label of its post.
    """
    parsed, noted = parse_targets(targets), posts.schema["sentiment"].metadata.get(_LABELLING)
    labeller = msgspec.json.decode(noted, type=Labelling).labeller(parsed) if noted else given_labeller(parsed)
    sizes = dict(sorted(map(tuple, posts.groupBy("target").count().collect())))
    analysis = FacetAnalysis(sizes, labeller, FacetOptions(parse_seeds(facets), discover, seed))
    findings = _analyse(_analysed(posts, parsed, Clock()), analysis, Clock())
    return _table(posts, [findings[target] for target in sizes], "facets", tables.FACET_TABLES["facets"])


def _analysed(posts: DataFrame, targets: tuple[Target, ...], clock: Clock) -> DataFrame:
    """Give the caller's posts the columns that the commands' posts have.

    Those that skipped `label_posts` lack tokens.
    """
    tokens = (
        F.col("tokens") if "tokens" in posts.columns else labels(given_labeller(targets), F.col("sentiment")).tokens
    )
    details = [checks.optional(posts, name).alias(name) for name in Details._fields]
    seconds = F.unix_seconds(checks.times(posts, clock))
    plain = posts.select("target", "sentiment", "text", *details, tokens.alias("tokens"), seconds.alias("seconds"))
    return with_keys(plain).withColumn("time", F.timestamp_seconds("seconds")).select(*PostColumns().analysed.names)


def _analyse(posts: DataFrame, analysis: fits.Analysis, clock: Clock) -> dict[str, tables.Findings]:
    outcome = fits.analyse(posts, analysis, clock)
    if outcome.errors:
        group, error = min(outcome.errors.items())
        raise RunError(f"The fit of {group} failed: {error}")
    return outcome.findings


def _table(posts: DataFrame, findings: list[tables.Findings], name: str, schema: pa.Schema) -> DataFrame:
    return frames.distribute(posts.sparkSession, tables.tabulate(findings, {name: schema})[name])
