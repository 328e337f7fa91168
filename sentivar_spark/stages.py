"""The stages whose results are small tables, as functions from DataFrame to DataFrame. Each runs when it is called."""

from collections.abc import Iterable

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sentivar_spark import tables
from sentivar_spark.errors import RunError
from sentivar_spark.explain.explanation import Explainer
from sentivar_spark.explain.faceter import Faceter
from sentivar_spark.explain.groups import Rows, fit_and_count
from sentivar_spark.facets.seeds import parse_seeds
from sentivar_spark.ingest.posts import with_keys
from sentivar_spark.ingest.targets import parse_targets
from sentivar_spark.reasons.method import Method
from sentivar_spark.sentiment.labeller import Labeller
from sentivar_spark.settings import DISCOVERED
from sentivar_spark.store.frames import collect, distribute
from sentivar_spark.tracking.variations import variations_in


def find_variations(
    series: DataFrame, bucket: str = "day", timezone: str = "UTC", method: str = "default", doubtful: bool = False
) -> DataFrame:
    """The `variations` table of a `series` table with this bucket and zone: the `sure` ones, unless `doubtful`."""
    variations = variations_in(collect(series, tables.SERIES), bucket, timezone, method == "paper")
    return distribute(series.sparkSession, variations if doubtful else variations.filter(variations["sure"]))


def find_reasons(
    posts: DataFrame,
    variations: DataFrame,
    bucket: str = "day",
    timezone: str = "UTC",
    method: str = "default",
    seed: int = 0,
) -> DataFrame:
    """The `reasons` table, from labelled posts and their variations. The posts are read twice."""
    found = {row["variation"]: row for row in collect(variations, tables.VARIATIONS).to_pylist()}
    rows = _explain(posts, Explainer(found, Method(seed, method == "paper")), bucket, timezone)
    return distribute(posts.sparkSession, pa.Table.from_pylist(rows["reasons"], tables.REASONS))


def find_facets(
    posts: DataFrame, targets: Iterable[str], facets: Iterable[str] = (), discover: int = DISCOVERED, seed: int = 0
) -> DataFrame:
    """The `facets` table of each target's labelled posts, which need no `time`. They are read three times."""
    sizes = dict(sorted(map(tuple, posts.groupBy("target").count().collect())))
    faceter = Faceter(sizes, Labeller(tuple(parse_targets(targets))), parse_seeds(facets), discover, seed)
    rows = _explain(posts, faceter, "day", "UTC")
    return distribute(posts.sparkSession, pa.Table.from_pylist(rows["facets"], tables.FACETED["facets"]))


def _explain(posts: DataFrame, work: Explainer | Faceter, bucket: str, timezone: str) -> Rows:
    optional = {"id": "string", "author": "string", "link": "string", "time": "timestamp"}
    posts = posts.withColumns(
        {name: (F.col(name) if name in posts.columns else F.lit(None)).cast(kind) for name, kind in optional.items()}
    )
    keyed = with_keys(posts.withColumn("seconds", F.unix_seconds("time")))
    outcome = fit_and_count(keyed, work.windows(), work, bucket, timezone)
    for group, error in outcome.errors.items():
        raise RunError(f"The fit of {group} failed: {error}")
    return work.rows(outcome)
