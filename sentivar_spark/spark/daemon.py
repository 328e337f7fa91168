"""The daemon that starts the Python workers of a local session. It is Spark's own, with less overhead for each task."""

import gc
import sys
from typing import Any


def main() -> None:
    # Spark puts zips in front of the installed PySpark. They hold no bytecode, and are read anew before each task.
    sys.path[:] = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    sys.path_importer_cache.clear()
    gc.set_threshold(200_000)  # A scan makes many small objects, and hardly any cycles.
    from pyspark import daemon

    work, modules = daemon.worker, 0

    def worker(*arguments: Any) -> int:
        """Freeze the objects that imports created, so that the collector stops rescanning them after every task."""
        nonlocal modules
        status = work(*arguments)
        if modules < len(sys.modules):
            modules = len(sys.modules)
            gc.collect()
            gc.freeze()
        return status

    daemon.worker = worker  # type: ignore[assignment]
    daemon.manager()


if __name__ == "__main__":
    main()
