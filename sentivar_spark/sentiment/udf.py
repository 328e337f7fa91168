"""Preparing and labelling a caller's posts, as a pandas UDF (Tan et al. 2014, sections 3.1 and 3.2)."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sentivar_spark.ingest.targets import parse_targets
from sentivar_spark.sentiment.labeller import Labeller


def label_posts(posts: DataFrame, targets: Iterable[str], method: str = "default") -> DataFrame:
    """The English ones among posts with `text` and `target`, with their `tokens` and `sentiment`."""
    labeller = Labeller(tuple(parse_targets(targets)), method == "paper")

    @F.pandas_udf("tokens string, sentiment string")  # type: ignore[call-overload]
    def label(texts: pd.Series, names: pd.Series) -> pd.DataFrame:
        tokens, sentiments = labeller.label(*(pa.array(column, pa.large_string()) for column in (texts, names)))
        return pd.DataFrame({"tokens": tokens.to_pandas(), "sentiment": sentiments})

    # Spark would run a deterministic UDF once for the filter and again for the columns.
    labelled = posts.where(F.col("target").isNotNull()).withColumn(
        "_labelled", label.asNondeterministic()("text", "target")
    )
    return labelled.where(F.col("_labelled.sentiment").isNotNull()).select(
        *(posts[name] for name in posts.columns if name not in ("sentiment", "tokens")),
        "_labelled.tokens",
        "_labelled.sentiment",
    )
