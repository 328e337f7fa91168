"""Shards are the cached, labelled records of each input split, so that a file is scanned and labelled only once."""

import re
from collections import defaultdict
from typing import NamedTuple

from sentivar_spark.store.storage import File, Location, files_under

_NAME = re.compile(r"(\w+)-(\w+)-(\d+)-(\d+)\.parquet")


class Shards(NamedTuple):
    """This class names and finds the shards for one way of reading the input and one way of labelling it."""

    folder: Location  # Named after a hash of the code, the input settings and the targets
    labels: str  # A hash of the labeller

    def location(self, file: str, split: int, splits: int) -> Location:
        """Return where the shard of split number `split` out of `splits` is kept. `file` is the input file's key."""
        return self.folder / f"{file}-{self.labels}-{split}-{splits}.parquet"

    def entry(self, file: str) -> str:
        """Return the name of the cache entry that covers all shards of the input file with key `file`."""
        return f"{self.folder.name}/{file}-{self.labels}"

    def stored(self) -> dict[str, list[File | None]]:
        """Return a mapping from each input file's key to a list with the stored shard of each of its splits.

        A shard with these labels is preferred to one with other labels. A split that has no shard gets None.
        """
        found: dict[str, list[File | None]] = defaultdict(list)
        for shard in files_under(self.folder):
            if shard.size and (name := _NAME.fullmatch(shard.location.name)):  # A power cut can leave an empty file.
                own = found[name[1]] = found[name[1]] or [None] * int(name[4])
                if name[2] == self.labels or not own[int(name[3])]:
                    own[int(name[3])] = shard
        return found


def entry_of(shard: Location) -> str:
    """Return the name of the cache entry that a shard belongs to."""
    return f"{shard.parent.name}/{shard.name.rsplit('-', 2)[0]}"
