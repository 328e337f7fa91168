"""The labelled records of each input split, kept so that a file is scanned and labelled only once."""

import re
from collections import defaultdict
from typing import NamedTuple

from sentivar_spark.store.storage import File, Location, files_under

_NAME = re.compile(r"(\w+)-(\w+)-(\d+)-(\d+)\.parquet")


class Shards(NamedTuple):
    """Those of one way of reading, which names the folder, and one way of labelling."""

    folder: Location
    labels: str

    def location(self, file: str, split: int, splits: int) -> Location:
        """`file` is the input file's key."""
        return self.folder / f"{file}-{self.labels}-{split}-{splits}.parquet"

    def entry(self, file: str) -> str:
        return f"{self.folder.name}/{file}-{self.labels}"

    def stored(self) -> dict[str, list[File | None]]:
        """By input file's key and by split: the shard with these labels, or else one with others, or else None."""
        found: dict[str, list[File | None]] = defaultdict(list)
        for shard in files_under(self.folder):
            if shard.size and (name := _NAME.fullmatch(shard.location.name)):  # A power cut can leave an empty file.
                own = found[name[1]] = found[name[1]] or [None] * int(name[4])
                if name[2] == self.labels or not own[int(name[3])]:
                    own[int(name[3])] = shard
        return found


def entry_of(shard: Location) -> str:
    return f"{shard.parent.name}/{shard.name.rsplit('-', 2)[0]}"
