"""A score for how well a text would serve as a quoted example."""

import re

_CLUTTER = re.compile(r"[#@$]\w+|https?://|pic\.twitter|…")


def readability(text: str) -> float:
    """Return 1 for a text of 10 to 25 plain words, and less if it is shorter or longer or has tags or links."""
    length, clutter = len(text.split()), len(_CLUTTER.findall(text))
    return min((length - clutter) / 10, 1, (25 / max(length, 1)) ** 0.5) / (1 + 0.15 * clutter)
