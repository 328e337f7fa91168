"""Parsing of times, in the many forms that people and programs write, into seconds since 1970."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache

from dateutil import parser

from sentivar_spark.errors import SentivarError

_EPOCH = re.compile(r"(\d{9,10})(?:\d{3}){0,2}(?:\.\d*)?")  # Unix time in seconds, milliseconds or microseconds
# A time such as 2020030412. Read as Unix time, it would lie in 1976 or the 2030s.
_COMPACT = re.compile(r"(20[012]\d[01]\d[0-3]\d)((?:\d\d){1,3})")
MIDNIGHT = re.compile(r"[ T]00:00(:00(\.0+)?)?$")  # What programs append to a bare date
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_TWITTER = re.compile(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d [+-]\d{4} \d{4}")
_TIME_OF_DAY = re.compile(r"(?i)(?<!\d)\d{1,2}(:\d\d|\s*[ap]m\b)")
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC) ?(?=[+-]\d)| ?\([A-Za-z ]+\)$")
# The offset from UTC, in hours, of each zone abbreviation that is understood
_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "z": 0, "BST": 1, "CET": 1, "CEST": 2, "JST": 9, "AEST": 10, "AEDT": 11}
_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
YEARS = range(1900, 2200)  # A value outside these years is not taken for a time.


class AmbiguousDateError(SentivarError):
    """A date such as 03/04/2020 can be read in more than one order, and nothing says which is meant."""

    def __init__(self, value: str) -> None:
        super().__init__(
            f"its date {value!r} can be read in more than one way. Say which with --date-order day-first, "
            "month-first or year-first."
        )


def parse_time(value: str, zone: tzinfo, order: str | None) -> int | None:
    """Return a value as seconds since 1970, or None if it is not a time.

    A time without a zone is taken as local time in `zone`. `order` is `day-first`, `month-first` or `year-first`. If it
    is None, a date that depends on the order raises `AmbiguousDateError`.
    """
    value = value.strip()
    if value[:9].isdigit():
        if compact := _COMPACT.fullmatch(value):
            value = f"{compact[1]}T{compact[2]}"
        elif epoch := _EPOCH.fullmatch(value):
            return int(epoch[1])
    try:
        moment: datetime | None = datetime.fromisoformat(value)
    except ValueError:
        moment = _parse_spelt_out(value, order) if 5 < len(value) < 80 else None
    if moment is None or moment.year not in YEARS:
        return None
    return int((moment if moment.tzinfo else datetime.combine(moment, moment.time(), zone)).timestamp() // 1)


def is_time(value: str) -> bool:
    """Return whether a value can be read as a date or a timestamp, in any date order."""
    return any(parse_time(value, UTC, order) is not None for order in ("day-first", "month-first", "year-first"))


def has_time_of_day(value: str) -> bool:
    """Return whether a value is a Unix time or includes a time of day. A trailing 00:00 doesn't count."""
    return bool(_TIME_OF_DAY.search(MIDNIGHT.sub("", value)) or _EPOCH.fullmatch(value))


def is_time_of_day(value: str) -> bool:
    """Return whether a value is a time of day without a date, such as `14:30` or `2 pm`."""
    return bool(_TIME_OF_DAY.match(value.strip())) and not is_time(value)


def infer_date_order(values: Iterable[str], patience: int) -> str | None:
    """Return the order of dates such as 03/04/2020, taken from the first one that is valid in only one order.

    Return None if the first `patience` values have no date that depends on the order. Raise `AmbiguousDateError` if
    there are such dates and none settles it.
    """
    doubtful = None
    for seen, value in enumerate(values):
        if date := _NUMERIC_DATE.search(value):
            readings = _readings(date)
            if len(readings) == 1:
                return next(iter(readings))
            doubtful = doubtful or (value if len(set(readings.values())) > 1 else None)
        elif seen >= patience and not doubtful:
            return None
    if doubtful:
        raise AmbiguousDateError(doubtful)
    return None


def _readings(date: re.Match[str], order: str | None = None) -> dict[str, str]:
    """Return a numeric date in ISO form for each order in which it is valid, or only for `order` if that is given.

    Unless it is asked for, year-first is considered only for dates written like 21-03-04.
    """
    first, second, third = int(date[1]), int(date[3]), int(date[4])
    parts = {"day-first": (third, second, first), "month-first": (third, first, second)}
    if len(date[4]) == 2 and (order == "year-first" or (date[2] == "-" and len(date[1]) == 2)):
        parts["year-first"] = (first, second, third)
    return {
        name: f"{year + (0 if year > 99 else 2000 if year < 70 else 1900)}-{month:02}-{day:02}"
        for name, (year, month, day) in parts.items()
        if order in (None, name) and 1 <= month <= 12 and 1 <= day <= 31
    }


@lru_cache(maxsize=4096)
def _parse_spelt_out(value: str, order: str | None) -> datetime | None:
    """Parse a time that isn't in ISO form. Return None if it is invalid or lacks a year, month or day."""
    if date := _NUMERIC_DATE.search(value):
        readings = set(_readings(date, order).values())
        if len(readings) > 1:
            raise AmbiguousDateError(value)
        if not readings:
            return None
        value = f"{value[: date.start()]}{readings.pop()}{value[date.end() :]}"
    with suppress(ValueError, OverflowError, KeyError, ArithmeticError):
        if _TWITTER.fullmatch(value):
            return datetime.strptime(value, "%a %b %d %H:%M:%S %z %Y")
        value = _NAMED_OFFSET.sub("", value)  # dateutil takes GMT+1 to be behind Greenwich.
        # dateutil fills missing parts from the default, so two defaults give one result only for a complete date.
        one, other = (parser.parse(value, default=datetime(n, n, n), tzinfos=_offset) for n in (1, 3))
        return one if one == other else None
    return None


def _offset(name: str | None, seconds: int | None) -> int | None:
    """Return a zone's offset in seconds, for dateutil. An unknown abbreviation raises `KeyError`."""
    return seconds if seconds is not None or name is None else 3600 * _HOURS[name]
