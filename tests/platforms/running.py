"""Commands and servers, each in a process of its own and on loopback only."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.outputs import BIN

ROOT = Path(__file__).parents[2]
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "SPARK_LOCAL_IP": "127.0.0.1"}


def options(corpus, output, *more):
    return ["--input", corpus, "--target", "Nimbo", "--target", "Zephyrail", "--output", output, *more]


def sentivar(*arguments, status=0, program=BIN / "sentivar", **environment):
    done = subprocess.run([program, "run", *arguments], env=ENVIRONMENT | environment, capture_output=True, text=True)
    assert done.returncode == status, done.stderr[-3000:]
    return done


@contextmanager
def started(*command, log, environment=ENVIRONMENT, **more):
    with log.open("a") as file:
        process = psutil.Popen(list(map(str, command)), env=environment, stdout=file, stderr=subprocess.STDOUT, **more)
    try:
        yield process
    finally:
        kill(process)


def kill(process):
    """`kill -9` to it and all below it, as when its machine fails."""
    with suppress(psutil.NoSuchProcess):
        for one in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                one.kill()
    process.wait()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It didn't happen in time."
        time.sleep(0.05)
