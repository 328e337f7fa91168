"""DataFrames to and from storage, and small ones to and from the driver."""

import heapq
import math
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sentivar_spark.store.storage import File, Location, files_under

SMALLEST_TASK, USUAL_TASK = 2**21, 2**27  # Bytes
BATCH = 10_000

Item = TypeVar("Item")
Batches = Iterator[pa.RecordBatch]


def fan_out(
    spark: SparkSession, items: Sequence[Item], sizes: Sequence[int], read: Callable[[Item], Batches], schema: pa.Schema
) -> DataFrame:
    """Read the items in parallel, largest first. Small ones share a task."""
    wanted = max(math.ceil(sum(sizes) / USUAL_TASK), min(os.cpu_count() or 1, sum(sizes) // SMALLEST_TASK))
    tasks: list[list[Item]] = [[] for _ in range(max(1, min(wanted, len(items))))]
    loads = [(0, task) for task in range(len(tasks))]
    for index in sorted(range(len(items)), key=lambda index: -sizes[index]):
        load, task = loads[0]
        tasks[task].append(items[index])
        heapq.heapreplace(loads, (load + sizes[index], task))

    def run(batches: Batches) -> Iterator[pa.RecordBatch]:
        for task in chain.from_iterable(batch["id"].to_pylist() for batch in batches):
            for item in tasks[task]:
                yield from read(item)

    return spark.range(len(tasks), numPartitions=len(tasks)).mapInArrow(run, from_arrow_schema(schema))


def load(spark: SparkSession, files: list[File], schema: pa.Schema) -> DataFrame:
    """The schema's columns of some Parquet files."""

    def read(file: File) -> Iterator[pa.RecordBatch]:
        with file.location.open() as raw:
            yield from pq.ParquetFile(raw).iter_batches(BATCH, columns=schema.names, use_threads=False)

    return fan_out(spark, files, [4 * file.size for file in files], read, schema)


def save(frame: DataFrame, folder: Location, schema: pa.Schema) -> DataFrame:
    """Write a file for each partition, and give a DataFrame that reads them. A task that runs twice writes one file."""

    def write(batches: Batches) -> Batches:
        if (first := next(batches, None)) is not None:
            (folder / f"part-{first['part'][0].as_py():05}.parquet").write_parquet(schema, chain([first], batches))
        return iter(())

    frame.select(*schema.names, F.spark_partition_id().alias("part")).mapInArrow(write, "part int").collect()
    if not folder.children():
        save_small(schema.empty_table(), folder)
    return load(frame.sparkSession, files_under(folder), schema)


def save_small(table: pa.Table, folder: Location) -> None:
    (folder / "part-00000.parquet").write_parquet(table.schema, table.to_batches())


def collect(frame: DataFrame, schema: pa.Schema) -> pa.Table:
    """A small DataFrame on the driver. Times travel as numbers, since Spark hands them over without their zone."""
    columns = [_as_numbers(field) for field in schema]
    values = list(zip(*frame.select(*columns).collect(), strict=True)) or [()] * len(schema)
    return pa.table(list(map(list, values)), schema=schema)


def distribute(spark: SparkSession, table: pa.Table) -> DataFrame:
    """A small table as a DataFrame."""
    return spark.createDataFrame(table.to_pylist(), from_arrow_schema(table.schema))


def _as_numbers(field: pa.Field) -> Column:
    if pa.types.is_list(field.type) and pa.types.is_timestamp(field.type.value_type):
        return F.transform(field.name, lambda time: F.unix_micros(time))
    return F.unix_micros(field.name) if pa.types.is_timestamp(field.type) else F.col(field.name)
