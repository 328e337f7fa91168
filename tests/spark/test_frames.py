from datetime import UTC, datetime

import pyarrow as pa
import pytest
from chispa import assert_df_equality

from sentivar_spark.spark import frames
from sentivar_spark.store.storage import Location, files_under

SCHEMA = pa.schema({"number": pa.int64()})


def test_small_items_share_a_task_and_large_ones_get_their_own():
    assert len(frames.share_out(range(1000), [100] * 1000)) == 1
    assert frames.share_out("abc", [2**30, 2**32, 2**31]) == [["b"], ["c"], ["a"]]


def test_what_goes_by_is_written_and_can_be_read_back(spark, tmp_path):
    numbers, folder = spark.range(5, numPartitions=7).toDF("number"), Location.of(str(tmp_path))
    passed = frames.tee(numbers, [frames.Sink(folder / "a", SCHEMA, lambda batch: batch)], ["number"], folder / "b")
    for frame in (passed, passed):  # Written twice, as when tasks are run again
        assert_df_equality(frame, numbers, ignore_row_order=True, ignore_nullable=True)
    saved = frames.load(spark, files_under(folder / "a"), Location.read_parquet, SCHEMA)
    assert_df_equality(saved, numbers, ignore_row_order=True, ignore_nullable=True)


def test_a_small_table_travels_to_spark_and_back_unchanged(spark):
    times = pa.array([[datetime(1901, 1, 1, 5, 30, tzinfo=UTC)], []], pa.list_(pa.timestamp("us", "UTC")))
    table = pa.table(
        {"text": ["'\"\\ ${a} 💔\n", None], "number": [0.1 + 0.2, 1e-300], "id": [2**62 + 1, None], "at": times}
    )
    assert frames.collect(frames.distribute(spark, table), table.schema) == table


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("file:///a b/c?[1]*.csv", "/a b/c?[1]*.csv"),
        ("s3://key:secret@bucket/a b/*.gz?region=eu-west-1", "s3://bucket/a b/*.gz"),
        ("gs://anonymous@bucket/a", "gs://bucket/a"),
    ],
)
def test_a_uri_keeps_its_path_and_shows_no_secret(uri, shown, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    assert str(Location.of(uri)) == shown


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    file = Location.of(str(tmp_path / "summary.json"))
    file.write_bytes(b"old")
    with pytest.raises(OSError, match="full"), file.replace() as stream:
        stream.write(b"new")
        raise OSError("The disk is full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("summary.json", "old")]
