"""Measurement of whole commands, each run in a process of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent


class Usage(NamedTuple):
    """This records the time and the resources that one command used."""

    seconds: float
    memory: float  # The peak memory of all its processes together, in GB
    worker_memory: float  # The peak memory of any one Python worker, in GB
    busy: float  # The share of all cores' time that was used


def execute(*command: object, fresh: Path | None = None, watch: bool = False, **environment: str) -> Usage:
    """Run a command, and return what it used.

    `fresh` is an output folder to remove first. Memory is measured only with `watch`, since polling takes time too.
    """
    if fresh:
        shutil.rmtree(fresh, ignore_errors=True)
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | environment
    start, memory, worker_memory = time.perf_counter(), 0, 0
    psutil.cpu_percent()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(list(map(str, command)), env=environment, stdout=log, stderr=subprocess.STDOUT)
        while watch and process.poll() is None:
            with suppress(psutil.Error):
                children = {child: child.memory_info().rss for child in process.children(recursive=True)}
                memory = max(memory, process.memory_info().rss + sum(children.values()))
                worker_memory = max([worker_memory, *(size for one, size in children.items() if one.name() != "java")])
            time.sleep(0.5)
        if process.wait():
            log.seek(0)
            raise RuntimeError(log.read().decode(errors="replace")[-3000:])
    return Usage(time.perf_counter() - start, memory / 1e9, worker_memory / 1e9, psutil.cpu_percent() / 100)


def study(corpus: Path, output: Path, *more: object) -> list[object]:
    """Return the command that runs the main job on a generated corpus."""
    return [
        "sentivar",
        "run",
        "--input",
        corpus,
        "--target",
        "obama=obama,barack",
        "--target",
        "apple",
        "--output",
        output,
        *more,
    ]
