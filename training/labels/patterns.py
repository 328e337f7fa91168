"""Writing labelled sentences from the patterns in `patterns.toml`."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random

import pandas as pd

NAME = "Tarvex"  # The target. Models never see a target's name, so any rare word would do.
UNTARGETED, CAPITALISED = 0.4, 0.7  # The shares of the sentences that have no target, and that start with a capital
CONTRASTS_A_ROUND = 2  # How often a round uses each contrast, which is the hardest kind to learn


def sentences(count: int, seed: int) -> pd.DataFrame:
    """Return `count` different sentences, with the columns `label`, `topic` and `text`."""
    patterns, random = _patterns(), Random(seed)
    rows: dict[str, tuple[str, str]] = {}
    while len(rows) < count:
        for label, pattern, needs_target in _round(patterns):
            topic = NAME if needs_target or random.random() > UNTARGETED else ""
            text = _fill(pattern, patterns["parts"] | {"X": [topic or "<other>"]}, random)
            rows[text[0].upper() + text[1:] if random.random() < CAPITALISED else text] = label, topic
    return pd.DataFrame([(*row, text) for text, row in rows.items()], columns=["label", "topic", "text"]).head(count)


def with_irony(complaints: pd.Series, seed: int) -> pd.Series:
    """Return each complaint with thanks or praise after it, which makes it no less a complaint."""
    parts, random = _patterns()["parts"], Random(seed)
    return complaints.map(lambda text: f"{text.rstrip('.!? ')}. {_fill('<irony>{!|.|}', parts, random)}")


def _patterns() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _round(patterns: dict[str, dict[str, list[str]]]) -> Iterator[tuple[str, str, bool]]:
    """Yield each pattern with its label, and whether that holds only toward the target. A contrast comes both ways."""
    for label, entries in patterns["sentences"].items():
        yield from ((label, pattern, label == "neutral") for pattern in entries)
    for kind, other in [("names", "<other>"), ("anyone", "<body>")] * CONTRASTS_A_ROUND:
        for pattern in patterns["contrasts"][kind]:
            yield "positive", pattern.replace("<winner>", "<X>").replace("<loser>", other), True
            yield "negative", pattern.replace("<loser>", "<X>").replace("<winner>", other), True


def _fill(pattern: str, parts: dict[str, list[str]], random: Random) -> str:
    """Make each of a pattern's choices, innermost first."""

    def choose(found: re.Match[str]) -> str:
        name, choices = found.groups()
        return random.choice(parts[name] if name else choices.split("|"))

    found = 1
    while found:
        pattern, found = re.subn(r"<(\w+)>|\{([^{}]*)\}", choose, pattern)
    return " ".join(pattern.split())
