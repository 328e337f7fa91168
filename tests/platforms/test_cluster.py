"""A standalone master and two workers, whose Python has nothing installed and nowhere of its own to write."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pyspark
import pytest

from tests.outputs import contents, summary_of
from tests.platforms.running import ROOT, free_port, is_listening, kill, options, started, wait_for

SPARK = Path(pyspark.__file__).parent
# Root may write anywhere, unless it gives that up.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def cluster(tmp_path):
    """Gives a function that submits the main job, and the workers."""
    python, home, port = tmp_path / "python" / "bin" / "python", tmp_path / "home", free_port()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "python"], check=True)
    home.mkdir()
    subprocess.run(["chmod", "-R", "a-w", home, tmp_path / "python"], check=True)
    environment = {name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ}
    environment |= {
        "HOME": str(home),
        "SPARK_HOME": str(SPARK),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": str(python),
    }
    for code in ("import sentivar_spark", "import numpy", "import pathlib; (pathlib.Path.home() / 'a').touch()"):
        assert subprocess.run(
            [*UNPRIVILEGED, python, "-I", "-c", code], env=environment, capture_output=True
        ).returncode

    with ExitStack() as stack:

        def start(name, *command, **more):
            log = tmp_path / f"{name}.log"
            return stack.enter_context(
                started(*UNPRIVILEGED, *command, log=log, environment=environment | more, cwd=ROOT)
            )

        def daemon(name, kind, *arguments):
            own = "--host", "127.0.0.1", "--webui-port", free_port()
            return start(name, SPARK / "bin" / "spark-class", f"org.apache.spark.deploy.{kind}", *own, *arguments)

        def submit(properties, *arguments):
            small = ["--executor-cores", "1", "--executor-memory", "1g", "--conf", "spark.sql.shuffle.partitions=8"]
            spark = SPARK / "bin" / "spark-submit", "--properties-file", properties, "--master", master, *small
            return start("driver", *spark, "jobs/run.py", *arguments, PYTHONPATH=str(ROOT / "dist" / "sentivar"))

        daemon("master", "master.Master", "--port", port)
        wait_for(lambda: is_listening(port))
        master, size = f"spark://127.0.0.1:{port}", ("--cores", "1", "--memory", "1g")
        workers = [daemon(name, "worker.Worker", *size, "--work-dir", tmp_path / name, master) for name in ("a", "b")]
        wait_for(lambda: (tmp_path / "master.log").read_text().count("Registering worker") == 2)
        yield submit, workers
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def test_the_submitted_job_gives_local_modes_tables_though_it_can_cache_no_kernel(cluster, corpus, expected, tmp_path):
    """The executors get a copy of what `make dist` packs, with nothing writable in it, and numba is given no folder."""
    shipped = shutil.copytree(
        ROOT / "dist" / "sentivar", tmp_path / "shipped", ignore=shutil.ignore_patterns("*.nb[ic]")
    )
    subprocess.run(["chmod", "-R", "a-w", shipped], check=True)
    (tmp_path / "bare.properties").write_text(f"spark.executorEnv.PYTHONPATH {shipped}\n")
    job = cluster[0](tmp_path / "bare.properties", *options(corpus, tmp_path / "out"))
    assert job.wait(900) == 0, (tmp_path / "driver.log").read_text()[-5000:]
    assert contents(tmp_path / "out") == contents(expected)
    assert not list(tmp_path.rglob("*.nbi"))


def test_so_it_does_as_the_manual_submits_it_when_a_worker_is_killed_among_the_fits(
    cluster, corpus, expected, tmp_path
):
    submit, workers = cluster
    job = submit("conf/cluster.properties", *options(corpus, tmp_path / "out"))
    wait_for(lambda: list(tmp_path.glob("out/cache/*/*.fit")) or job.poll() is not None)
    assert job.poll() is None, (tmp_path / "driver.log").read_text()[-5000:]
    kill(workers[0])
    assert job.wait(900) == 0, (tmp_path / "driver.log").read_text()[-5000:]
    assert "Lost executor" in (tmp_path / "driver.log").read_text()
    assert contents(tmp_path / "out") == contents(expected)
    assert summary_of(tmp_path / "out")["fits"]["failed"] == []
