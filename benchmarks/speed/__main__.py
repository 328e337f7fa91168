"""Print the speed table of docs/figures.md."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.printing import print_table
from benchmarks.speed import labels, models, snap
from benchmarks.speed.processes import execute, study
from benchmarks.speed.race import Race
from benchmarks.speed.scans import scans
from sentivar_spark import open_run

RECORDS = 20_000_000  # The size of the corpus for the whole job


def whole_job(data: Path, work: Path) -> Iterator[Race]:
    """Yield the race of a whole `sentivar run`, with an empty cache, against the job in `usual_job.py`."""
    corpus, output = snap.write(data, work / "snap-20M", RECORDS, files=8), work / "output"
    ours = partial(execute, *study(corpus, output), fresh=output)
    theirs = partial(execute, sys.executable, Path(__file__).with_name("usual_job.py"), corpus, len(snap.EVENTS))
    ours()  # So that the kernels are compiled, and the files in memory for both sides.
    yield Race("The whole job", "Spark, a VADER UDF and MLlib's LDA", RECORDS, "records", ours, theirs, warm_ups=0)
    print("The whole job found", snap.events_found(open_run(str(output)).findings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("only", nargs="*", help="some of samplers, facets, labelling, training, job and scans, or all")
    parser.add_argument("--work", type=Path, default=Path("build/bench"), help="where generated inputs are kept")
    options = parser.parse_args()
    groups: dict[str, Callable[[Path], Iterator[Race]]] = {
        "samplers": models.samplers,
        "facets": models.facets,
        "labelling": labels.labelling,
        "training": labels.training,
        "job": partial(whole_job, work=options.work),
        "scans": partial(scans, work=options.work),  # It is last because its Spark session stays alive.
    }
    with threadpool_limits(1):
        rows = {race.work: race.run() for name in options.only or groups for race in groups[name](options.data)}
    print_table("speed", pd.DataFrame(rows).T)


if __name__ == "__main__":
    main()
