"""Detection of the columns that hold a table's text, time and other fields, from their names and their values."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sentivar_spark.errors import SentivarError
from sentivar_spark.ingest.sources import TWEET_TEXT, value_at
from sentivar_spark.ingest.times import has_time_of_day, is_time, is_time_of_day

SAMPLE = 50  # At most this many of a column's values are checked against a role.
_THINGS = "tweet post review comment status message"  # What column names call a post


class NoPostsError(SentivarError):
    """The file has nothing that looks like posts."""


class Role(NamedTuple):
    """A role is a field that a column can hold, such as the text or the time, with the signs that identify it."""

    tiers: tuple[str, ...]  # Groups of words that name the role, with the most reliable group first
    fillers: str  # Words that may also be in the name without counting against it
    fits: Callable[[str], bool] = bool  # Whether a value suits the role

    def rank(self, name: str) -> tuple[int, int, int] | None:
        """Return a sort key that is lower the better a column's name fits this role, or None if it doesn't fit.

        The key is the number of unrelated words in the name, then the tier of its best word, then its number of words.
        """
        parts = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        known = " ".join([*self.tiers, self.fillers]).split()
        if len(parts) == 1 and parts[0] not in known:  # createdat, POSTDATE
            parts = next(([a, b] for a in known for b in known if a + b == parts[0]), parts)
        parts = [part if part in known else part.removesuffix("s") for part in parts]
        tier = next((at for at, words in enumerate(self.tiers) if set(words.split()) & set(parts)), None)
        return (
            None if tier is None else (sum(part not in known for part in parts), tier - ("full" in parts), len(parts))
        )

    def is_plain(self, name: str) -> bool:
        """Return whether a column's name names this role and has no unrelated words."""
        return (self.rank(name) or (1,))[0] == 0


def _is_text(value: str) -> bool:
    return (
        bool(re.search(r"[^\d\s.,:/+Ee-]", value)) and not re.fullmatch(r"https?://\S+", value) and not is_time(value)
    )


TEXT = Role(("text body content", f"{_THINGS} caption feedback sentence", "title headline"), "full raw", _is_text)
TIME = Role(("created timestamp datetime published posted", "date time day"), f"{_THINGS} at on utc", is_time)
TIME_OF_DAY = Role(("time hour",), f"{_THINGS} created of day utc", is_time_of_day)
LABEL = Role(("label sentiment polarity", "rating star class"), "true gold")
ID = Role(("id",), f"{_THINGS} str")
LINK = Role(("permalink", "url link"), _THINGS, lambda value: value.startswith(("http://", "https://")))
AUTHOR = Role(("author username user screen handle reviewer",), "name id")


class Columns:
    """This class finds the column for each role in a sample of documents. Nested columns have dotted names."""

    def __init__(self, documents: list[Any]) -> None:
        self.documents = documents
        self.names = list(dict.fromkeys(name for document in documents for name in _paths(document)))

    def named(self, wanted: str, option: str) -> str:
        """Return the column that the user asked for, in any letter case. An error refers the user to `option`."""
        found = [name for name in self.names if name == wanted]
        found += [name for name in self.names if name.strip().lower() == wanted.strip().lower()]
        if not found:
            raise NoPostsError(f"it has no column {wanted!r}. Set {option} to one of: {self.listed()}.")
        return found[0]

    def text(self) -> tuple[str, ...]:
        """Return the columns to read the text from, in order of preference.

        There are several only for tweets, which keep their text under one of several names even in a stripped-down
        export.
        """
        found = self._plainest(TEXT)
        if not found and not self._times():
            raise NoPostsError(f"it has no text or time column. Set --text-column and --time-column: {self.listed()}.")
        name = self._single(found, "text")
        return tuple(path for path in TWEET_TEXT if path in self.names) if name in TWEET_TEXT else (name,)

    def time(self) -> str:
        """Return the time column. It is an error if there is none, or if several fit equally well."""
        return self._single(self._times(), "time")

    def has_time(self) -> bool:
        return bool(self._times())

    def label(self) -> str:
        """Return the label column. It is an error if there is none, or if several fit equally well."""
        return self._single(self._plainest(LABEL), "label")

    def time_of_day(self, date: str) -> tuple[str, ...]:
        """Return the time-of-day column in a tuple, which is empty if there is none or column `date` includes times."""
        return () if any(map(has_time_of_day, self.values(date))) else tuple(self._plainest(TIME_OF_DAY)[:1])

    def optional(self, role: Role) -> tuple[str, ...]:
        """Return an optional role's column in a tuple, which is empty unless a name fits with no unrelated words."""
        return tuple(name for name in self._plainest(role)[:1] if role.is_plain(name))

    def values(self, name: str) -> list[str]:
        """Return a column's non-empty values in the sample."""
        return [value for document in self.documents if (value := value_at(document, (name,)).strip())]

    def listed(self, names: Iterable[str] | None = None) -> str:
        """Return these columns' names, or all of them, as a shortened list for an error message."""
        shown = [repr(name[:40]) for name in names or self.names]
        return ", ".join(shown[:40]) + (", …" if len(shown) > 40 else "")

    def _times(self) -> list[str]:
        """Return the best-named time columns or, failing that, the columns whose values are written-out times."""
        return self._plainest(TIME) or [name for name in self.names if self._fits(name, _is_spelt_out_time)]

    def _plainest(self, role: Role) -> list[str]:
        """Return the columns with the best name for a role, among those whose values suit it."""
        ranks = {name: rank for name in self.names if (rank := role.rank(name)) and self._fits(name, role.fits)}
        return [name for name, rank in ranks.items() if rank == min(ranks.values())]

    def _fits(self, name: str, fits: Callable[[str], bool]) -> bool:
        """Return whether at least half of a sample of the column's values pass `fits`."""
        values = self.values(name)
        values = values[:: len(values) // SAMPLE + 1]
        return bool(values) and 2 * sum(map(fits, values)) >= len(values)

    def _single(self, found: list[str], role: str) -> str:
        if len(found) != 1:
            trouble = f"several columns could be its {role}" if found else f"it has no {role} column that can be read"
            raise (SentivarError if found else NoPostsError)(
                f"{trouble}. Set --{role}-column to one of: {self.listed(found)}."
            )
        return found[0]


def _is_spelt_out_time(value: str) -> bool:
    return not value.replace(".", "").isdigit() and is_time(value)


def _paths(document: Any, depth: int = 3) -> Iterable[str]:
    """Yield the dotted names of a document's fields, down to `depth` levels."""
    for key, value in document.items() if isinstance(document, dict) else ():
        if not isinstance(value, dict):
            yield key
        elif depth > 1:
            yield from (f"{key}.{path}" for path in _paths(value, depth - 1))
