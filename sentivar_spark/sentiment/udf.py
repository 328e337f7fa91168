"""Preparing and labelling as a pandas UDF (Tan et al. 2014, sections 3.1 and 3.2)."""

from collections.abc import Iterable

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sentivar_spark.ingest.targets import parse_targets
from sentivar_spark.sentiment.labeller import Labeller


def label_records(records: DataFrame, labeller: Labeller) -> DataFrame:
    """Records with their `tokens` and `sentiment`, and with those that aren't English marked as `dropped`."""

    @F.pandas_udf("tokens string, sentiment string")  # type: ignore[call-overload]
    def label(texts: pd.Series, targets: pd.Series, given: pd.Series) -> pd.DataFrame:
        return labeller.label(texts, targets, given)

    is_foreign = F.col("target").isNotNull() & F.col("label.sentiment").isNull()
    return records.withColumn("label", label("text", "target", "sentiment")).select(
        *(name for name in records.columns if name not in ("sentiment", "dropped", "tokens")),
        "label.tokens",
        "label.sentiment",
        F.when(is_foreign, "not_english").otherwise(F.col("dropped")).alias("dropped"),
    )


def label_posts(posts: DataFrame, targets: Iterable[str], method: str = "default") -> DataFrame:
    """The English ones among posts with `text` and `target`, with their `tokens` and `sentiment`."""
    nothing = F.lit(None).cast("string")
    records = posts.withColumns({"sentiment": nothing, "dropped": nothing})
    labelled = label_records(records, Labeller(tuple(parse_targets(targets)), method == "paper"))
    return labelled.where(F.col("dropped").isNull()).drop("dropped")
