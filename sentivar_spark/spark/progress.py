"""Reporting the progress of each stage.

Tasks reach the driver only through storage, so each keeps its count in a file.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from sentivar_spark.store.storage import Location, files_under
from sentivar_spark.text.printable import plural

log = logging.getLogger("sentivar")
PAUSE = 1.0  # The seconds between two reports.


@dataclass
class Gauge:
    """One task's count of the work that it has done, which it writes to a file now and then."""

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
    """The driver's side of the gauges. It also records how long each stage took."""

    folder: Location
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str, message: str, unit: str = "") -> Iterator[Location]:
        """Yield the folder for a stage's gauges, and log their sum as it grows. Those lines are marked `passing`."""
        log.info(message)
        start, finished, gauges = time.perf_counter(), threading.Event(), self.folder / name
        counts: dict[str, tuple[int, int]] = {}  # Each gauge's time of change, and its count

        def done() -> str:
            with suppress(OSError):
                for gauge, _, modified in files_under(gauges):
                    if counts.get(gauge.name, (None,))[0] != modified or finished.is_set():
                        counts[gauge.name] = modified, int(gauge.read_bytes())
            return f"  {plural(sum(count for _, count in counts.values()), unit)}" if unit else "  Done"

        def watch() -> None:
            while unit and not finished.wait(PAUSE):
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
