"""DataFrames to and from storage, and small ones to and from the driver."""

import heapq
import json
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import NamedTuple, TypeVar

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import ArrayType

from sentivar_spark.progress import Gauge
from sentivar_spark.store.storage import File, Location

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
SMALLEST_TASK, USUAL_TASK = 2**21, 2**27  # Bytes

Item = TypeVar("Item")
Batches = Iterator[pa.RecordBatch]
Choice = Callable[[pa.RecordBatch], pa.RecordBatch]


class Sink(NamedTuple):
    """A table that is written from a DataFrame's rows as they go by."""

    folder: Location
    schema: pa.Schema
    choose: Choice


def share_out(items: Sequence[Item], sizes: Sequence[int]) -> list[list[Item]]:
    """Items in tasks of about equal size, largest first. Small ones share a task, and each core gets as many tasks."""
    wanted = min(CORES * math.ceil(sum(sizes) / USUAL_TASK / CORES), sum(sizes) // SMALLEST_TASK)
    tasks: list[list[Item]] = [[] for _ in range(max(1, min(wanted, len(items))))]
    loads = [(0, task) for task in range(len(tasks))]
    for index in sorted(range(len(items)), key=lambda index: -sizes[index]):
        load, task = loads[0]
        tasks[task].append(items[index])
        heapq.heapreplace(loads, (load + sizes[index], task))
    return tasks


def run_tasks(spark: SparkSession, tasks: list[list[Item]], work: Callable[[int, list[Item]], int]) -> int:
    """Call `work` with each task's number and items, in a pandas UDF. Gives the sum of what it returns."""

    @F.pandas_udf("long")  # type: ignore[call-overload]
    def run(numbers: pd.Series) -> pd.Series:
        return numbers.map(lambda number: work(number, tasks[number]))

    return sum(done for (done,) in spark.range(len(tasks), numPartitions=len(tasks)).select(run("id")).collect())


def fan_out(
    spark: SparkSession, tasks: list[list[Item]], read: Callable[[Item], Batches], schema: pa.Schema
) -> DataFrame:
    """The rows of all the tasks' items."""

    def run(batches: Batches) -> Iterator[pa.RecordBatch]:
        for task in chain.from_iterable(batch["id"].to_pylist() for batch in batches):
            for item in tasks[task]:
                yield from read(item)

    return spark.range(len(tasks), numPartitions=len(tasks)).mapInArrow(run, from_arrow_schema(schema))


def load(spark: SparkSession, files: list[File], schema: pa.Schema, choose: Choice = lambda batch: batch) -> DataFrame:
    """The schema's columns of some Parquet files. Rows that `choose` leaves out never cross into the JVM."""
    tasks = share_out([file.location for file in files], [4 * file.size for file in files])
    return fan_out(spark, tasks, lambda file: map(choose, file.read_parquet(schema.names)), schema)


def tee(frame: DataFrame, sinks: list[Sink], passed: list[str], gauges: Location) -> DataFrame:
    """The `passed` columns. Computing them writes a file of each sink for each partition, the same if it runs twice."""

    def write(batches: Batches) -> Batches:
        if (first := next(batches, None)) is None:
            return
        name = f"part-{first['part'][0].as_py():05}.parquet"
        gauge = Gauge(gauges / name)
        with ExitStack() as files:
            writers = [files.enter_context((sink.folder / name).parquet_writer(sink.schema)) for sink in sinks]
            for batch in chain([first], batches):
                for sink, writer in zip(sinks, writers, strict=True):
                    writer(sink.choose(batch))
                gauge.advance(len(batch))
                yield batch.select(passed)
        gauge.note()

    return frame.withColumn("part", F.spark_partition_id()).mapInArrow(write, frame.select(passed).schema)


def collect(frame: DataFrame, schema: pa.Schema) -> pa.Table:
    """A small DataFrame on the driver. Times travel as numbers, since Spark hands them over without their zone."""
    columns = [_as_numbers(field) for field in schema]
    values = list(zip(*frame.select(*columns).collect(), strict=True)) or [()] * len(schema)
    return pa.table(list(map(list, values)), schema=schema)


def distribute(spark: SparkSession, table: pa.Table) -> DataFrame:
    """A small table as a DataFrame. It travels as JSON inside the plan, so reading it needs no Python worker."""
    rows = F.lit(json.dumps(table.to_pylist(), default=lambda time: time.isoformat()))
    return spark.range(1, numPartitions=1).select(
        F.inline(F.from_json(rows, ArrayType(from_arrow_schema(table.schema))))
    )


def _as_numbers(field: pa.Field) -> Column:
    if pa.types.is_list(field.type) and pa.types.is_timestamp(field.type.value_type):
        return F.transform(field.name, lambda time: F.unix_micros(time))
    return F.unix_micros(field.name) if pa.types.is_timestamp(field.type) else F.col(field.name)
