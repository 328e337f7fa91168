"""Mapping the labels that users already have, such as stars, to sentiments."""

import re
from collections.abc import Iterable

from sentivar_spark.errors import SentivarError, UsageError
from sentivar_spark.schema.records import SENTIMENTS
from sentivar_spark.settings import named_lists, nearest

WORDS = {spelling: sentiment for sentiment in SENTIMENTS for spelling in (sentiment, sentiment[:3])}
SIGNS = {"-1": "negative", "0": "neutral", "1": "positive"}
STARS = {"1": "negative", "2": "negative", "3": "neutral", "4": "positive", "5": "positive"}


def plain_label(value: str) -> str:
    """Return a label in one spelling, so that `4.0`, `4 stars` and `+4` are all `4`."""
    return re.sub(r"^\+|(?<=\d)(\.0+)?( ?stars?)?$", "", value.strip().lower())


def star_ratings(mapping: dict[str, str]) -> dict[str, int]:
    """Return the number of stars that each label stands for. It is empty unless the labels are ratings from 1 to 5."""
    numbers = mapping.keys() - WORDS.keys()
    return {label: int(label) for label in numbers} if numbers <= STARS.keys() and numbers & {"4", "5"} else {}


def label_mapping(values: Iterable[str], entries: Iterable[str]) -> dict[str, str]:
    """Map each label to its sentiment, by the `--label-map` entries or else by the usual scale that fits the values."""
    if own := named_lists(entries):
        for name, given in own.items():
            if name not in SENTIMENTS:
                raise UsageError(f"--label-map names {name!r}, which is not a sentiment. {nearest(name, SENTIMENTS)}")
            if not given:
                raise UsageError(f"--label-map gives {name} no label. Write it as {name}=VALUE.")
        return {plain_label(value): sentiment for sentiment, labels in own.items() for value in labels}
    labels = set(map(plain_label, values))
    numbers = {label for label in labels if label.lstrip("-").isdigit()}
    if labels & WORDS.keys() and not numbers:
        return WORDS
    if "-1" in numbers and numbers <= SIGNS.keys():
        return WORDS | SIGNS
    if numbers & {"4", "5"} and numbers <= STARS.keys():
        return WORDS | STARS
    raise SentivarError(
        f"the labels {', '.join(repr(label[:20]) for label in sorted(labels)[:8])} don't say what they mean. "
        "Say it with --label-map, as in --label-map negative=0 --label-map positive=1."
    )
