"""Progress by stage. Tasks have no way to the driver but storage, so each keeps its count in a small file."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from sentivar_spark.report.sentences import plural
from sentivar_spark.store.storage import Location, files_under

log = logging.getLogger("sentivar")
PAUSE = 1.0  # Seconds


@dataclass
class Gauge:
    """One task's count."""

    file: Location
    done: int = 0
    noted: float = field(default_factory=time.monotonic)

    def advance(self, amount: int) -> None:
        self.done += amount
        if time.monotonic() - self.noted > PAUSE:
            self.note()

    def note(self) -> None:
        self.noted = time.monotonic()
        with suppress(OSError):
            self.file.write_bytes(str(self.done).encode())


@dataclass
class Progress:
    folder: Location
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str, message: str, unit: str) -> Iterator[Location]:
        """Gives the folder for the stage's gauges. Their sum is logged as it grows, marked as `passing`."""
        log.info(message)
        start, finished, gauges = time.perf_counter(), threading.Event(), self.folder / name
        counts: dict[str, tuple[int, int]] = {}  # Each gauge's time of change, and its count

        def done() -> str:
            with suppress(OSError):
                for gauge, _, modified in files_under(gauges):
                    if counts.get(gauge.name, (None,))[0] != modified or finished.is_set():
                        counts[gauge.name] = modified, int(gauge.read_bytes())
            return f"  {plural(sum(count for _, count in counts.values()), unit)}"

        def watch() -> None:
            while not finished.wait(PAUSE):
                log.info(done(), extra={"passing": True})

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield gauges
        finally:
            finished.set()
            watcher.join()
        self.seconds[name] = round(time.perf_counter() - start, 2)
        log.info(f"{done()} in {self.seconds[name]:.1f} s")
