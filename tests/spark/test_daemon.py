import os

import pytest
from chispa import assert_df_equality
from pyspark.sql import functions as F


@pytest.mark.skipif("SPARK_HOME" in os.environ, reason="A Spark that is installed apart keeps its own daemon.")
def test_the_daemons_workers_give_what_spark_gives_and_stay_light(spark):
    """Spark's internals may change. `test_run.py` also compares a whole job with one on Spark's own daemon."""

    @F.udf("square long, frozen long, zips long")
    def inspect(number):
        import gc
        import sys

        return number * number, gc.get_freeze_count(), sum(entry.endswith(".zip") for entry in sys.path)

    numbers = spark.range(12, numPartitions=12)
    found = numbers.select(inspect("id").alias("found")).select("found.*").persist()
    assert_df_equality(found.select("square"), numbers.selectExpr("id * id square"), ignore_nullable=True)
    assert found.agg(F.max("frozen") > 0, F.max("zips")).first() == (True, 0)
