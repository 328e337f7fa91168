"""Which columns of a table hold the text and the time, told by the parts of their names and by their values."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sentivar_spark.errors import SentivarError
from sentivar_spark.ingest.sources import TWEET_TEXT, value_at
from sentivar_spark.ingest.times import has_time_of_day, is_time, is_time_of_day

SAMPLE = 50
_THINGS = "tweet post review comment status message"


class NoPostsError(SentivarError):
    """The file has nothing that looks like posts."""


class Role(NamedTuple):
    tiers: tuple[str, ...]  # Words that name the role, the surest first.
    fillers: str  # Words that don't make a name less plain.
    fits: Callable[[str], bool] = bool

    def rank(self, name: str) -> tuple[int, int, int] | None:
        """Lower for a plainer name, and None for one that doesn't name the role."""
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
        """Whether the name says the role and nothing else."""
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
    """The columns of some sample documents. Nested ones have dotted names."""

    def __init__(self, documents: list[Any]) -> None:
        self.documents = documents
        self.names = list(dict.fromkeys(name for document in documents for name in _paths(document)))

    def named(self, wanted: str, option: str) -> str:
        """The column that the user asked for, in any letter case."""
        found = [name for name in self.names if name == wanted]
        found += [name for name in self.names if name.strip().lower() == wanted.strip().lower()]
        if not found:
            raise NoPostsError(f"it has no column {wanted!r}. Set {option} to one of: {self.listed()}.")
        return found[0]

    def text(self) -> tuple[str, ...]:
        """Tweets have their text under one of several names, whatever else they have lost on the way."""
        found = self._plainest(TEXT)
        if not found and not self._times():
            raise NoPostsError(f"it has no text or time column. Set --text-column and --time-column: {self.listed()}.")
        name = self._single(found, "text")
        return tuple(path for path in TWEET_TEXT if path in self.names) if name in TWEET_TEXT else (name,)

    def time(self) -> str:
        return self._single(self._times(), "time")

    def has_time(self) -> bool:
        return bool(self._times())

    def label(self) -> str:
        return self._single(self._plainest(LABEL), "label")

    def time_of_day(self, date: str) -> tuple[str, ...]:
        """The column that goes with one of bare dates, if there is one."""
        return () if any(map(has_time_of_day, self.values(date))) else tuple(self._plainest(TIME_OF_DAY)[:1])

    def optional(self, role: Role) -> tuple[str, ...]:
        """The column of a role that can be done without. Only a wholly plain name will do."""
        return tuple(name for name in self._plainest(role)[:1] if role.is_plain(name))

    def values(self, name: str) -> list[str]:
        return [value for document in self.documents if (value := value_at(document, (name,)).strip())]

    def listed(self, names: Iterable[str] | None = None) -> str:
        shown = [repr(name[:40]) for name in names or self.names]
        return ", ".join(shown[:40]) + (", …" if len(shown) > 40 else "")

    def _times(self) -> list[str]:
        return self._plainest(TIME) or [name for name in self.names if self._fits(name, _is_spelt_out_time)]

    def _plainest(self, role: Role) -> list[str]:
        ranks = {name: rank for name in self.names if (rank := role.rank(name)) and self._fits(name, role.fits)}
        return [name for name, rank in ranks.items() if rank == min(ranks.values())]

    def _fits(self, name: str, fits: Callable[[str], bool]) -> bool:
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
    for key, value in document.items() if isinstance(document, dict) else ():
        if not isinstance(value, dict):
            yield key
        elif depth > 1:
            yield from (f"{key}.{path}" for path in _paths(value, depth - 1))
