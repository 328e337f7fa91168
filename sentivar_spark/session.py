"""The Spark session that a command runs on."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sentivar_spark.errors import SentivarError

_JAVA_CURE = "Install Java 17 or 21, and put it on the PATH or set JAVA_HOME."
_LOCAL = {
    "spark.master": "local[*]",
    "spark.driver.memory": "2g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": str(4 * (os.cpu_count() or 1)),
}


@contextmanager
def spark_session() -> Iterator[SparkSession]:
    """The session that `spark-submit`, Spark Connect or the caller gives, left as it is, or else a local one.

    A `SentivarError` in a task comes out as itself.
    """
    is_given = SparkSession.getActiveSession() or {"PYSPARK_GATEWAY_PORT", "SPARK_REMOTE"} & os.environ.keys()
    spark = SparkSession.builder.getOrCreate() if is_given else _start_local()
    try:
        yield spark
    except PySparkException as error:
        if raised := re.search(rf"^{SentivarError.__module__}\.SentivarError: (.*)", str(error), re.MULTILINE):
            raise SentivarError(raised[1]) from None
        if re.search("INVALID_TIMEZONE|ZoneRulesException", str(error)):
            raise SentivarError("This Java is older than that --timezone. Use another name for the zone.") from None
        raise


def _start_local() -> SparkSession:
    java = Path(home, "bin", "java") if (home := os.environ.get("JAVA_HOME")) else "java"
    if not shutil.which(java):
        raise SentivarError(
            f"Spark needs Java, and there is none {f'at {java}' if home else 'on the PATH'}. {_JAVA_CURE}"
        )
    os.environ["PYSPARK_PYTHON"] = sys.executable
    with tempfile.TemporaryFile() as log:
        try:
            with _standard_error_to(log):  # The JVM inherits it, and so its log stays out of the terminal.
                return SparkSession.builder.appName("sentivar").config(map=dict(_LOCAL)).getOrCreate()
        except PySparkException:
            log.seek(0)
            said = " ".join(log.read().decode(errors="replace").split())[-400:]
            raise SentivarError(f"Spark didn't start. It said: {said or 'nothing.'} {_JAVA_CURE}") from None


@contextmanager
def _standard_error_to(file: IO[bytes]) -> Iterator[None]:
    sys.stderr.flush()
    terminal = os.dup(2)
    os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)
