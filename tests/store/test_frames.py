import pyarrow as pa
import pytest
from chispa import assert_df_equality

from sentivar_spark.store import frames
from sentivar_spark.store.storage import Location

SCHEMA = pa.schema({"number": pa.int64()})


def test_small_items_share_a_task_and_large_ones_get_their_own(spark):
    def read(number):
        yield pa.record_batch({"number": [number]})

    def tasks(sizes):
        numbers = frames.fan_out(spark, range(len(sizes)), sizes, read, SCHEMA)
        return numbers.selectExpr("number", "spark_partition_id()").toPandas().nunique().tolist()

    assert tasks([100] * 1000) == [1000, 1]
    assert tasks([2**30] * 3) == [3, 3]


@pytest.mark.parametrize("rows", [0, 5])
def test_what_is_saved_is_read_back(spark, tmp_path, rows):
    numbers = spark.range(rows).toDF("number")
    saved = frames.save(numbers, Location.of(str(tmp_path)), SCHEMA)
    assert_df_equality(saved, numbers, ignore_row_order=True, ignore_nullable=True)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    file = Location.of(str(tmp_path / "summary.json"))
    file.write_bytes(b"old")
    with pytest.raises(OSError, match="full"), file.replace() as stream:
        stream.write(b"new")
        raise OSError("The disk is full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("summary.json", "old")]
