"""The plan of how each input file will be read. A file that can't be read fails here, before Spark starts."""

import logging
from collections import Counter
from typing import NamedTuple

from sentivar_spark.ingest.layout import Layout
from sentivar_spark.ingest.survey import Skipped, survey
from sentivar_spark.settings import InputSettings
from sentivar_spark.store.storage import File

log = logging.getLogger("sentivar")


class Plan(NamedTuple):
    """A plan lists the layouts of each readable file, and the files that are skipped."""

    layouts: list[tuple[File, list[Layout]]]
    skipped: dict[str, str]  # Maps each skipped file's name to the reason


def plan(files: list[File], settings: InputSettings, alone: bool) -> Plan:
    """Survey the files, log how they will be read, and return the plan. `alone` says that the input is one file."""
    made = Plan([], {})
    for file in files:
        if isinstance(layouts := survey(file.location, settings, alone), Skipped):
            made.skipped[str(file.location)] = layouts.why
        else:
            made.layouts.append((file, layouts))
    for reading, count in Counter(layout.describe() for _, layouts in made.layouts for layout in layouts).items():
        log.info(f"Reading {count:,} {'file' if count == 1 else 'files'} as {reading}")
    for name, why in made.skipped.items():
        log.info(f"Skipping {name}: {why}")
    return made
